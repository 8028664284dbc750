"""Warnings that the equations do not suit a scene, on each way to the user."""

import json

import numpy as np
import pytest
from launching import mpirun

TOP_LEVEL = "top level is populated"


def driven(couplings, amplitude, **changes):
    """Equally spaced levels, driven on resonance from the lowest, with the drive off at the first point."""
    hamiltonian = [{"operator": (np.diag(couplings, 1) + np.diag(couplings, -1)).tolist()}]
    hamiltonian[0]["coefficient"] = "amplitude"
    return {
        "model": {"hamiltonian": hamiltonian},
        "parameters": {"time": 1, "amplitude": amplitude},
        "sweep": {"x": {"parameter": "amplitude", "values": [0, amplitude]}},
        **changes,
    }


def oscillator(levels, amplitude, **changes):
    return driven(np.sqrt(np.arange(1, levels)), amplitude, **changes)


def cautions(path):
    return json.loads(str(np.load(path)["info"])).get("cautions")


@pytest.mark.parametrize("mode", ["final", "mean", "steady"])
def test_an_oscillator_that_is_cut_too_low_is_warned_of(qfringe, tmp_path, device, mode):
    scene = oscillator(5, 2, measure={"mode": mode})
    assert qfringe("run", "-", "--device", device, "-o", "a.npz", scene=scene).stderr.count(TOP_LEVEL) == 1
    assert cautions(tmp_path / "a.npz") == ["top_level"]


# A coherent state of amplitude a has the population exp(−a²)·a⁸/24 in level 4: 0.3% at 0.8 and 3% at 1.1.
@pytest.mark.parametrize("command", ["run", "trace"])
@pytest.mark.parametrize(
    "scene, warns",
    [
        (oscillator(5, 1.1), True),
        (oscillator(5, 0.7), False),
        (oscillator(3, 2), False),
        (oscillator(9, 2), True),
        (oscillator(9, 1.1), False),
        (oscillator(5, 1.1, initial={"density": {"diagonal": [1, 0, 0, 0, 0]}}), True),
        ({"model": {"hamiltonian": [{"operator": "XXXX"}]}, "parameters": {"time": 1}}, False),
        (driven([1] * 7, 5), False),
        (driven(np.sqrt([7, 12, 15, 16, 15, 12, 7]), np.pi / 2), False),
    ],
    ids=["strong", "weak", "qutrit", "large", "large-weak", "density", "qubits", "chain", "spin"],
)
def test_only_a_ladder_whose_top_is_reached_is_warned_of(qfringe, tmp_path, command, scene, warns):
    assert (TOP_LEVEL in qfringe(command, "-", "-o", "a.npz", scene=scene).stderr) == warns
    assert cautions(tmp_path / "a.npz") == (["top_level"] if warns else None)


def test_a_checkpoint_and_a_result_keep_the_warning(qfringe):
    for _ in range(2):
        done = qfringe("run", "-", "--checkpoint", "state", "-o", "a.npz", scene=oscillator(5, 2))
        assert TOP_LEVEL in done.stderr
    assert TOP_LEVEL in qfringe("render", "a.npz", "-o", "a.svg").stderr


def test_ranks_give_the_warning_once(qfringe, tmp_path):
    (tmp_path / "scene.json").write_text(json.dumps(oscillator(5, 2)))
    done = qfringe("run", "scene.json", "--device", "cpu", "--threads", 1, launcher=mpirun(2))
    assert done.stderr.count(TOP_LEVEL) == 1


@pytest.mark.parametrize("strength", [3, 0.003])
@pytest.mark.parametrize(
    "name, words", [("unphysical", "too strong for Redfield"), ("not_secular", "exceed the gaps")]
)
def test_a_strong_bath_is_warned_of(qfringe, tmp_path, strength, name, words):
    scene = {
        "parameters": {"amplitude": 2, "epsilon": 1},
        "bath": {"spectra": [{"operator": "Z", "spectrum": f"{strength}*ohmic(w)"}]},
        "initial": "excited",
        "measure": {"observable": "ground"},
        "sweep": {"x": {"parameter": "periods", "from": 0.02, "to": 1, "points": 30}},
    }
    if name == "not_secular":
        scene["bath"]["approximation"], scene["measure"]["mode"] = "secular", "steady"
    assert (words in qfringe("run", "-", "-o", "a.npz", scene=scene).stderr) == (strength > 1)
    assert cautions(tmp_path / "a.npz") == ([name] if strength > 1 else None)


def test_a_fit_warns_of_its_fitted_values(qfringe, tmp_path):
    times = np.linspace(0.1, 2, 12)
    rows = np.column_stack([times, times**2 * np.exp(-(times**2))])  # p1 of the whole ladder
    np.savetxt(tmp_path / "data.csv", rows, delimiter=",", header="time,value", comments="")
    fit = {"free": [{"parameter": "amplitude", "from": 0.9, "to": 1.1}]}
    scene = oscillator(5, 1, sweep={"x": {"parameter": "time"}}, data={"file": "data.csv"}, fit=fit)
    assert qfringe("fit", "-", scene=scene).stderr.count(TOP_LEVEL) == 1
