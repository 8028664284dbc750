"""Slow noise through the program. tests/unit/test_slow_noise.c holds its values."""

import json

import numpy as np
import pytest
from launching import bits, fringes, mpirun
from results import table


def slow(*sources):
    return {"bath": {"slow": [{"parameter": name, "sigma": sigma} for name, sigma in sources]}}


MODEL = {
    "parameters": {"periods": 2},
    "model": {
        "hamiltonian": [
            {"operator": "Z", "coefficient": "epsilon + amplitude*cos(theta)"},
            {"operator": "X"},
        ],
        "jumps": [{"operator": "-", "rate": 0.1}],
    },
}
SCENES = {
    "along x": {**fringes(70, 9, frames=2), **slow(("epsilon", 0.2))},
    "two, not along x": {**fringes(9, 2), **slow(("amplitude", 0.1), ("delta", "amplitude/50"))},
    "model": {**fringes(6, 3), **MODEL, **slow(("epsilon", 0.1))},
    "jumps": {**fringes(3, 2, 400), **slow(("epsilon", 0.2))},
}


@pytest.mark.parametrize("name", SCENES)
def test_threads_ranks_and_checkpoints_keep_the_bits(qfringe, tmp_path, name):
    scene, run = SCENES[name], ["run", "-", "--device", "cpu"]
    qfringe(*run, "--threads", 1, "-o", "alone.npz", scene=scene)
    saving = [*run, "--threads", 3, "--checkpoint", "state", "-o", "out.npz"]
    qfringe(*saving, *(["--set", "solver.trajectories=100"] if name == "jumps" else []), scene=scene)
    assert (
        "another scene" in qfringe(*saving, "--set", "bath.slow.0.sigma=0.15", scene=scene, status=2).stderr
    )
    qfringe(*saving, scene=scene)
    assert bits(tmp_path / "out.npz") == bits(tmp_path / "alone.npz")
    if name in ("along x", "jumps"):
        qfringe(*run, "-o", "ranks.npz", scene=scene, launcher=mpirun(2))
        assert bits(tmp_path / "ranks.npz") == bits(tmp_path / "alone.npz")


def test_a_sigma_of_zero_is_no_noise(qfringe):
    scene = fringes(40, 2)
    assert (
        qfringe("run", "-", scene={**scene, **slow(("epsilon", 0))}).stdout
        == qfringe("run", "-", scene=scene).stdout
    )


def test_a_trace_in_laboratory_units(qfringe):
    scene = {"units": "GHz", "parameters": {"delta": 0, "time": "20 ns"}, "initial": [1, 0, 0]}
    added = ["--set", "bath.slow=[]", "--set", 'bath.slow.0={"parameter": "epsilon", "sigma": "15 MHz"}']
    trace = table(qfringe("trace", "-", "--samples", 9, *added, scene=scene).stdout)
    assert np.abs(trace["sx"] - np.exp(-((2 * np.pi * 0.015 * trace["time"]) ** 2) / 2)).max() <= 1e-3


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ([("relaxation", 0.0021)], "takes relaxation to -0.0005 within 5σ"),
        ([("frequency", 0.3)], "takes frequency to"),
        ([("epsilon", -1)], "bath.slow[0].sigma"),
        ([("epsilon", "amplitude - 1")], "bath.slow[0].sigma is -1"),
        ([("epsilom", 1)], "epsilon"),
        ([("epsilon", 1e9)], "with bath.slow, within 5σ"),
        ([("epsilon", 0.1)] * 4, "at most 3"),
    ],
)
def test_bad_noise_is_refused(qfringe, sources, message):
    assert message in qfringe("run", "-", scene={**fringes(4, 3), **slow(*sources)}, status=2).stderr


def test_the_benchmark_checks_and_reports(qfringe, device):
    (rows,) = json.loads(qfringe("bench", "noise", "--quick", "--json", "--device", device).stdout).values()
    assert len(rows) == 3 and all(row["ms"] > 0 and row["largest error"] <= 1e-3 for row in rows[1:])
