"""The propagator's solvers through the program. test_random_floquet.py holds their usual values."""

import numpy as np
import pytest
from launching import bits, fringes, mpirun
from plain_floquet import CORNER_PLACES, System
from results import axis, table

OHMIC = {"bath": {"spectra": [{"operator": "Z", "spectrum": "0.01*ohmic(w)"}]}}
LOWERING = np.diag(np.sqrt(np.arange(1, 9)), 1)
LADDER = {
    "parameters": {"periods": 1.5, "frequency": 4},
    "sweep": {"x": axis("epsilon", 0.5, 1, 9), "y": axis("amplitude", 0, 0.3, 2)},
    "model": {
        "hamiltonian": [
            {"operator": {"diagonal": list(range(9))}, "coefficient": "epsilon"},
            {"operator": (LOWERING + LOWERING.T).tolist(), "coefficient": "amplitude*cos(theta)"},
        ],
        "jumps": [{"operator": LOWERING.tolist(), "rate": 0.1}],
    },
    "initial": "1",
}
SCENES = {
    "redfield": {**fringes(37, 3), **OHMIC, "measure": {"mode": "steady"}},
    "a timetable for each point": {
        **OHMIC,
        "sweep": {"x": axis("periods", 0, 3, 37)},
        "drive": {"shape": "square"},
        "parameters": {"amplitude": 2, "phase": 1},
    },
    "loss": {**LADDER, "measure": {"mode": "floquet", "quantity": "loss"}},
    "jumps": {**LADDER, "solver": {"method": "jumps", "trajectories": 600}},
}


@pytest.mark.parametrize("name", SCENES)
def test_threads_ranks_and_checkpoints_keep_the_bits(qfringe, tmp_path, name):
    scene, run = SCENES[name], ["run", "-", "--device", "cpu"]
    qfringe(*run, "--threads", 1, "-o", "alone.npz", scene=scene)
    saving = [*run, "--threads", 3, "--checkpoint", "state", "-o", "out.npz"]
    qfringe(*saving, *(["--set", "solver.trajectories=100"] if name == "jumps" else []), scene=scene)
    qfringe(*saving, scene=scene)
    assert bits(tmp_path / "out.npz") == bits(tmp_path / "alone.npz")
    if name == "redfield":
        qfringe(*run, "-o", "ranks.npz", scene=scene, launcher=mpirun(2))
        assert bits(tmp_path / "ranks.npz") == bits(tmp_path / "alone.npz")


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("redfield", "frequency=1e-6", "harmonics of the drive where epsilon ="),
        ("redfield", "bath.spectra.0.spectrum=3 - abs(w)", "spectrum is negative where"),
        ("redfield", "bath.spectra.0.spectrum=1/abs(w)", "1/f noise belongs in bath.slow"),
        ("loss", "frequency=1e-7", "steps a period where epsilon ="),
        ("loss", "model.jumps.0.rate=cos(theta)", "model.jumps[0].rate turns negative"),
        ("jumps", "periods=1e8", "lower periods"),
    ],
)
def test_what_cannot_be_solved_is_refused(qfringe, device, name, edit, message):
    assert (
        message in qfringe("run", "-", "--device", device, "--set", edit, scene=SCENES[name], status=2).stderr
    )


def solved(qfringe, device, scene, *edits, status=0):
    edits = [word for edit in edits for word in ("--set", edit)]
    return table(qfringe("run", "-", "--device", device, *edits, scene=scene, status=status).stdout)["value"]


def two_wells(barrier):
    """Only the top level joins the other two, so they relax at about exp(−barrier/T)."""
    return {
        "parameters": {"temperature": 0.1},
        "model": {"hamiltonian": [{"operator": {"diagonal": [0, barrier, 0.1]}}]},
        "bath": {"spectra": [{"operator": [[0, 1, 0], [1, 0, 1], [0, 1, 0]], "spectrum": "0.01*ohmic(w)"}]},
        "measure": {"mode": "steady", "observable": "p0"},
    }


def test_a_slow_relaxation_ends_in_the_gibbs_state(qfringe, device):
    assert solved(qfringe, device, two_wells(2)) == pytest.approx(1 / (1 + np.exp(-1)), abs=1e-3)
    gibbs = solved(qfringe, device, two_wells(5), "bath.approximation=secular")
    assert gibbs == pytest.approx(1 / (1 + np.exp(-1)), abs=1e-3)


@pytest.mark.parametrize("barrier, precision", [(3, "auto"), (2, "single")])
def test_a_relaxation_too_slow_to_follow_is_reported(qfringe, device, barrier, precision):
    solved(qfringe, device, two_wells(barrier), f"solver.precision={precision}", status=3)


@pytest.mark.parametrize("delta", [0.03, 1e-3, 1e-5])
def test_a_small_gap_relaxes_as_by_the_secular_rates(qfringe, device, delta):
    scene = {
        **OHMIC,
        "parameters": {"delta": delta, "amplitude": 2, "temperature": 0.1},
        "sweep": {"x": {"parameter": "epsilon", "values": [-3.3, -1.4, 2.7]}},
        "measure": {"mode": "steady"},
    }
    wanted = solved(qfringe, device, scene, "bath.approximation=secular")
    assert solved(qfringe, device, scene) == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("amplitude", [0, 1.3])
def test_a_dark_state_is_no_slow_relaxation(qfringe, device, amplitude):
    x, z = np.array([[0, 1], [1, 0]]), np.diag([1, -1])
    both_x, both_z = ((np.kron(one, np.eye(2)) + np.kron(np.eye(2), one)).tolist() for one in (x, z))
    terms = [(both_z, "epsilon + amplitude*cos(theta)"), (both_x, 0.3), ("ZZ", "coupling")]
    singlet = np.array([0, 1, -1, 0])
    scene = {
        "parameters": {"amplitude": amplitude, "temperature": 0.3, "coupling": 0},
        "sweep": {"x": axis("epsilon", 0, 2, 9), "y": axis("coupling", 0, 0.2, 2)},
        "model": {"hamiltonian": [{"operator": matrix, "coefficient": size} for matrix, size in terms]},
        "bath": {"spectra": [{"operator": both_x, "spectrum": "0.002*ohmic(w)"}]},
        "initial": "1",
        "measure": {"mode": "steady", "observable": {"operator": (np.outer(singlet, singlet) / 2).tolist()}},
    }
    assert solved(qfringe, device, scene) == pytest.approx(0.5, abs=1e-3)


def test_a_square_drive_reaches_a_distant_peak_of_the_spectrum(qfringe, device):
    def spectrum(w):
        return 1e-3 / (1 + ((w - 70.3) / 0.01) ** 2)

    x, z = np.array([[0, 1], [1, 0]]), np.diag([1, -1])
    scene = {
        "model": {
            "hamiltonian": [
                {"operator": "Z", "coefficient": "0.35 + sign(sin(theta))"},
                {"operator": "X", "coefficient": 0.25},
            ]
        },
        "bath": {"spectra": [{"operator": "X", "spectrum": "1e-3/(1 + ((w - 70.3)/0.01)^2)"}]},
        "measure": {"mode": "steady"},
    }
    plain = System(
        frequency=1,
        hamiltonian=lambda theta: (0.35 + np.sign(np.sin(theta)))[:, None, None] * z + 0.25 * x,
        observable=lambda theta: np.ones_like(theta)[:, None, None] * np.diag([0, 1]),
        start=np.diag([1, 0]),
        jumps=[],
        spectra=[(x, spectrum)],
        steps=100 * CORNER_PLACES,
    )
    for approximation in "secular", "redfield":
        got = solved(qfringe, device, scene, f"bath.approximation={approximation}")
        assert got == pytest.approx(plain.secular(), abs=1e-3)


def test_a_trace_says_that_it_needs_redfields_equation(qfringe):
    bath = {
        "spectra": [{"operator": {"diagonal": list(range(9))}, "spectrum": 1}],
        "approximation": "secular",
    }
    scene = {**LADDER, "bath": bath, "measure": {"mode": "steady"}}
    assert "a trace with bath.spectra follows Redfield" in qfringe("trace", "-", scene=scene, status=2).stderr
