"""The propagator's solvers through the program. test_random_floquet.py holds their values."""

import numpy as np
import pytest
from launching import bits, fringes, mpirun
from results import axis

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
