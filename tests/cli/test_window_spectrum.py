"""The window's quasienergies and its Ohmic bath, under Xvfb."""

import numpy as np
from results import axis
from window_fixtures import SCENE

pytest_plugins = ["window_fixtures"]

SMALL = {**SCENE, "sweep": {"x": axis("epsilon", -2, 2, 41), "y": axis("amplitude", 1, 3, 3)}}


def shows(*names):
    return lambda state: set(names) <= set(state["targets"])


def lines_at_probe(window):
    """The quasienergies that are drawn just beside the probe, which is in the middle. The zone is 1 wide."""
    pixels = window.pixels("quasienergies").astype(int)
    column = pixels[:, pixels.shape[1] // 2 + 3]
    rows = np.nonzero(np.abs(column - np.median(column, axis=0)).max(axis=1) > 90)[0]
    return 0.53 - 1.06 * (rows + 0.5) / len(column)


def drawn_at(window, quasienergy):
    drawn = np.abs(lines_at_probe(window))
    return drawn.size and np.abs(drawn - quasienergy).max() < 0.04


def test_the_branches_lie_under_the_map_and_follow_the_sliders(view):  # noqa: F811
    window = view(scene=SMALL)
    window.key("q")
    targets = window.settle(shows("quasienergies", "close-up"))["targets"]
    assert targets["quasienergies"][::2] == targets["map"][::2]
    window.wait(lambda state: drawn_at(window, 0.056))  # Δ·J₀(A)/2, for Δ = 0.5 and A = 2
    window.click("amplitude value")
    window.enter("1")
    window.wait(lambda state: drawn_at(window, 0.191))
    window.click("quasienergies", across=0.75)
    assert window.settle(lambda state: state["scene"]["view"]["probe"] == [1, 1])
    window.click("Motion")
    assert "quasienergies" not in window.settle(shows("sphere"))["targets"]


def test_setup_offers_floquet_modes_and_an_ohmic_bath(view):  # noqa: F811
    window = view("--set", "solver.method=jumps", "--set", "view.probe=[1, 2]", scene=SMALL)
    window.click("Setup")
    window.choose("measure.mode", "floquet")
    window.choose("measure.quantity", "gap")
    state = window.settle(lambda state: state["scene"]["measure"]["quantity"] == "gap")
    assert "quasienergies" in state["targets"] and not state["message"]
    window.point("measure.mode", across=-0.5)
    window.xdotool("click", "--repeat", 20, "--delay", 10, 5)
    window.wait(lambda state: state["targets"].get("solver.precision", [0, 1e9])[1] < 720)
    window.choose("bath.spectra", "along x")
    bath = window.wait(shows("alpha"))["scene"]["bath"]
    assert bath["spectra"] == [{"operator": "X", "spectrum": "alpha*ohmic(w)"}]
    window.click("alpha")
    window.wait(lambda state: 5e-4 < state["scene"]["parameters"]["alpha"] < 2e-3)
    window.click("Secular rates")
    window.click("Motion")
    state = window.settle(lambda state: "sphere" in state["targets"])
    assert (
        state["scene"]["measure"]["mode"] == "steady" and state["scene"]["bath"]["approximation"] == "secular"
    )
    window.choose("bath.spectra", "none")
    state = window.settle(lambda state: "alpha" not in state["targets"])
    assert "alpha" not in state["scene"]["parameters"] and len(state["scene"]["controls"]) == 1


def test_a_large_model_with_spectra_has_branches_though_no_trace(view):  # noqa: F811
    lower = np.diag(np.sqrt(np.arange(1, 9)), 1)
    position = (lower + lower.T).tolist()
    levels = {"operator": {"diagonal": [n - 0.02 * n * n for n in range(9)]}}
    scene = {
        "parameters": {"amplitude": 0.05},
        "model": {"hamiltonian": [levels, {"operator": position, "coefficient": "amplitude*cos(theta)"}]},
        "bath": {
            "spectra": [{"operator": position, "spectrum": "1e-5*ohmic(w)"}],
            "approximation": "secular",
        },
        "measure": {"mode": "steady"},
        "sweep": {"x": axis("frequency", 1.3, 1.5, 4)},
        "view": {"probe": [1.4]},
    }
    window = view(scene=scene)
    window.settle(shows("quasienergies"))
    window.key("q")
    window.settle(shows("probe problem"))
