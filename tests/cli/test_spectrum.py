"""`spectrum`: every Floquet mode along x, against a plain solver."""

import json

import launching
import numpy as np
import pytest
from PIL import Image
from results import axis, listed, table, view
from scipy.integrate import solve_ivp
from scipy.optimize import linear_sum_assignment

X, Z = np.array([[0, 1], [1, 0]]), np.diag([1, -1])
MAP = {
    "parameters": {"delta": 0.4, "amplitude": 2},
    "sweep": {"x": axis("epsilon", -1.3, 2.1, 15), "y": axis("amplitude", 0, 4, 3)},
    "solver": {"tolerance": 1e-6},
}
# Two bare levels at ∓epsilon/2, of which |0⟩ holds the start. Both cross the zone's edge at epsilon = 1.
BARE = {"parameters": {"delta": 0}, "sweep": {"x": axis("epsilon", 0.1, 1.9, 4)}}


def plain_modes(hamiltonian, observable, period):
    """Quasienergies (angular), the modes at time 0 as columns, and their mean values and energies."""
    levels = len(observable)
    times = np.linspace(0, period, 129)

    def change(time, flat):
        return (-1j * hamiltonian(2 * np.pi * time / period) @ flat.reshape(levels, levels)).ravel()

    start = np.eye(levels, dtype=complex).ravel()
    solved = solve_ivp(change, (0, period), start, "DOP853", times, rtol=1e-10, atol=1e-11)
    propagators = solved.y.T.reshape(-1, levels, levels)
    phases, modes = np.linalg.eig(propagators[-1])
    moving = propagators[:-1] @ modes
    energies = np.array([hamiltonian(2 * np.pi * time / period) for time in times[:-1]])
    means = [
        np.sum(moving.conj() * (operator @ moving), axis=1).real.mean(axis=0)
        for operator in (observable, energies)
    ]
    return -np.angle(phases) / period, modes, *means


def plain_branches(points):
    """Also counts the steps at which each branch could not simply take its own best match."""
    rows, last, contested = [], None, 0
    for quasienergies, modes, values, energies in points:
        order = np.argsort(energies)
        if last is not None:
            overlaps = np.abs(last.conj().T @ modes) ** 2
            order = linear_sum_assignment(overlaps, maximize=True)[1]
            contested += list(order) != list(overlaps.argmax(axis=1))
        last = modes[:, order]
        rows.append((quasienergies[order], values[order], np.abs(last[0]) ** 2))
    return dict(zip(("quasienergies", "values", "overlaps"), np.swapaxes(rows, 0, 1), strict=True)), contested


@pytest.fixture
def spectrum(qfringe, tmp_path):
    def run(scene, *edits, device="cpu"):
        settings = [f"--set={edit}" for edit in edits]
        qfringe("spectrum", "-", "--device", device, *settings, "-o", "modes.npz", scene=scene)
        return dict(np.load(tmp_path / "modes.npz"))

    return run


def assert_branches(found, expected, tolerance):
    for name in ("quasienergies", "values", "overlaps"):
        assert np.all(np.abs(found[name] - expected[name]) <= tolerance), name


def test_the_qubits_branches_are_those_of_a_plain_solver(spectrum, device):
    found = spectrum(MAP, device=device)
    points = [
        plain_modes(
            lambda theta, e=e: -((e + 2 * np.cos(theta)) * Z + 0.4 * X) / 2, np.diag([0, 1]), 2 * np.pi
        )
        for e in np.linspace(-1.3, 2.1, 15)
    ]
    assert_branches(found, plain_branches(points)[0], 1e-6)


def test_a_large_model_is_matched_for_the_largest_sum_of_overlaps(spectrum, device):
    """The points are far apart and in no order, and their zones differ. The units are GHz."""
    random = np.random.default_rng(16)
    static, driven, observed = (
        (matrix + matrix.conj().T) / 8 for matrix in random.normal(size=(3, 10, 10, 2)) @ [1, 1j]
    )
    frequencies = [1.5, 0.7, 1.1, 2.3, 0.9, 1.3]

    def written(matrix):
        return {"operator": np.stack([matrix.real, matrix.imag], axis=-1).tolist()}

    scene = {
        "units": "GHz",
        "model": {"hamiltonian": [written(static), {**written(driven), "coefficient": "sin(theta)"}]},
        "sweep": {"x": listed("frequency", frequencies)},
        "measure": {"observable": written(observed)},
        "solver": {"tolerance": 1e-6},
    }
    expected, contested = plain_branches(
        plain_modes(lambda theta: 2 * np.pi * (static + driven * np.sin(theta)), observed, 1 / frequency)
        for frequency in frequencies
    )
    expected["quasienergies"] /= 2 * np.pi
    assert contested >= 3
    assert_branches(spectrum(scene, device=device), expected, 1e-6)


def test_there_is_a_row_for_each_branch_and_then_the_next_point(qfringe):
    done = qfringe("spectrum", "-", "--quiet", scene=BARE)
    rows = table(done.stdout)
    assert rows.dtype.names == ("epsilon", "branch", "quasienergy", "value") and not done.stderr
    assert list(rows["branch"]) == [0, 1] * 4
    np.testing.assert_allclose(rows["epsilon"], np.repeat([0.1, 0.7, 1.3, 1.9], 2))
    lower = np.array([-0.05, -0.35, 0.35, 0.05])
    np.testing.assert_allclose(rows["quasienergy"], np.ravel([lower, -lower], "F"), atol=1e-3, rtol=0)
    np.testing.assert_allclose(rows["value"], [0, 1] * 4, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("edits", "amplitude"),
    [((), 2), (("view.probe=[0, 3]",), 3), (("amplitude=1",), 1), (("amplitude=1", "view.probe=[0, 3]"), 1)],
)
def test_the_other_axes_are_taken_as_by_a_trace(spectrum, edits, amplitude):
    stack = {**MAP, "sweep": {**MAP["sweep"], "z": axis("delta", 1, 2, 2)}}
    probed = {**stack, "view": {"probe": [0, 3]}} if len(edits) == 2 else stack
    curve = {**MAP, "sweep": {"x": MAP["sweep"]["x"]}}
    assert_branches(spectrum(probed, *edits[:1]), spectrum(curve, f"amplitude={amplitude}"), 0)


@pytest.mark.parametrize(
    "edits",
    [
        ("solver.method=jumps", "relaxation=0.1", "measure.mode=mean", "measure.skip=0.5"),
        ("measure.mode=floquet", "measure.quantity=loss", "dephasing=0.1", "bath.basis=instantaneous"),
        (
            "measure.mode=steady",
            "bath.approximation=secular",
            'bath.spectra=[{"operator":"X","spectrum":"1"}]',
        ),
        ('bath.slow=[{"parameter": "epsilon", "sigma": 0.3}]',),
        ('process=[{"op": "fourier"}]', "view.panels=[map,raw]"),
    ],
)
def test_nothing_but_the_hamiltonian_moves_the_branches(spectrum, edits):
    assert_branches(spectrum(MAP, *edits), spectrum(MAP), 2e-6)


@pytest.mark.parametrize(
    "bath",
    [
        {"spectra": [{"operator": "Z", "spectrum": "a*ohmic(w)"}]},
        {"slow": [{"parameter": "delta", "sigma": "a"}]},
    ],
)
def test_the_branches_are_flat_along_a_parameter_of_the_bath(spectrum, bath):
    found = spectrum({"parameters": {"delta": 0.6}, "bath": bath, "sweep": {"x": axis("a", 0.01, 0.02, 3)}})
    np.testing.assert_allclose(found["quasienergies"], [[-0.3, 0.3]] * 3, atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("scene", "arguments", "message"),
    [
        ({}, (), "the scene has no axis"),
        (MAP, ("--set", "epsilon=1"), "epsilon cannot be set, since sweep.x varies epsilon"),
        (MAP, ("-o", "modes.gif"), "a spectrum makes no movie"),
        (MAP, ("-o", "nowhere/modes.csv"), "nowhere"),
        (MAP, ("--device", "abacus"), "abacus"),
        (
            {**BARE, "model": {"hamiltonian": [{"operator": "Z", "coefficient": "epsilon*t"}]}},
            (),
            "with theta",
        ),
    ],
)
def test_refusals(qfringe, scene, arguments, message):
    done = qfringe("spectrum", "-", *arguments, scene=scene, status=2)
    assert message in done.stderr and not done.stdout


def test_a_missed_tolerance_is_still_written(qfringe):
    edits = ["--set", "solver.precision=single", "--set", "solver.tolerance=1e-9"]
    done = qfringe("spectrum", "-", *edits, scene=MAP, status=3)
    assert len(table(done.stdout)) == 30 and "the branches are written" in done.stderr


def test_ranks_and_threads_give_the_same_table_once(qfringe, tmp_path):
    (tmp_path / "map.json").write_text(json.dumps(MAP))
    command = ["spectrum", "map.json", "--device", "cpu", "--set", "sweep.x.points=2100"]
    assert qfringe(*command, launcher=launching.mpirun(2)).stdout == qfringe(*command, "--threads", 3).stdout


def test_its_files_give_the_spectrum_again(qfringe, tmp_path):
    outputs = ["-o", "modes.npz", "-o", "modes.csv", "-o", "modes.svg"]
    qfringe("spectrum", "-", "--set", "amplitude=3", *outputs, scene=MAP)
    written = (tmp_path / "modes.csv").read_text()
    assert qfringe("spectrum", "modes.svg").stdout == written
    assert qfringe("render", "modes.npz", "-o", "-").stdout == written
    assert "holds a spectrum" in qfringe("matrix", "transpose", "modes.npz", status=2).stderr
    stored = dict(np.load(tmp_path / "modes.npz"))
    np.savez(tmp_path / "short.npz", **{**stored, "overlaps": stored["overlaps"][1:]})
    assert "overlaps" in qfringe("render", "short.npz", "-o", "short.png", status=2).stderr


def test_a_maps_labels_and_range_go_but_those_from_set_stay(spectrum):
    styled = {**MAP, "view": {"x_label": "x", "y_label": "y", "value_label": "v", "range": [0, 0.1]}}
    kept = json.loads(str(spectrum(styled)["scene"]))["view"]
    assert kept["x_label"] == "x" and kept["range"] == "auto" and not {"y_label", "value_label"} & set(kept)
    kept = json.loads(str(spectrum(styled, "view.y_label=q", "view.range=[0, 2]")["scene"]))["view"]
    assert kept["y_label"] == "q" and kept["range"] == [0, 2]


def test_the_figure_breaks_a_branch_at_the_zones_edge_and_shows_which_is_populated(qfringe, tmp_path):
    style = view(bare=True, width=360, height=424, font_size=15, colormap="viridis")
    qfringe("spectrum", "-", *style, "-o", "modes.png", scene=BARE)
    top = np.asarray(Image.open(tmp_path / "modes.png").convert("RGB"), int)[:200]
    for colour, sign, least, most in [((68, 1, 84), -1, 4, 12), ((253, 231, 37), 1, 1, 3)]:
        rows, columns = np.nonzero(np.abs(top - colour).max(axis=-1) < 40)
        epsilon = 0.1 + 1.8 * (columns + 0.5) / 360
        drawn = 0.53 - 1.06 * (rows + 0.5) / 207
        assert np.abs((drawn - sign * epsilon / 2 + 0.5) % 1 - 0.5).max() < 0.05
        assert least <= len(rows) / 360 <= most
