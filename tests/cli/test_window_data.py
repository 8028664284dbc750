"""Measured files in the real window: opening them, laying them beside the theory, and fitting them."""

import json

import numpy as np
import pytest
from PIL import Image
from window_fixtures import cell_centres, extent, parameter

pytest_plugins = ["window_fixtures"]

GATE, LENGTH = np.linspace(-413, -412, 15), np.linspace(4, 60, 15)
TRUTH = {"delta": 0.041, "lever": 0.2, "gate0": -412.4}
NOISE = 0.02


def chevron(delta, lever, gate0):
    rabi = np.hypot(delta, lever * (GATE - gate0))
    return (delta / rabi * np.sin(np.pi * rabi * LENGTH[:, None])) ** 2


SIGNAL = 5 - 2 * chevron(**TRUTH) + np.random.default_rng(1).normal(0, NOISE, (LENGTH.size, GATE.size))


def write_table(path, header, *columns):
    path.parent.mkdir(exist_ok=True)
    rows = np.column_stack([np.ravel(column) for column in columns])
    np.savetxt(path, rows, delimiter=",", header=header, comments="")
    return path


@pytest.fixture
def measured(tmp_path):
    header = "gate (mV),duration (ns),current (pA),other"
    return write_table(tmp_path / "lab" / 'run "7".csv', header, *np.meshgrid(GATE, LENGTH), SIGNAL, -SIGNAL)


def free(state):
    return {item["parameter"]: (item["from"], item["to"]) for item in state["scene"]["fit"]["free"]}


def residual_of(state):
    """By NumPy alone, from the values in the window's scene."""
    theory = chevron(*(parameter(state, name) for name in TRUTH))
    return SIGNAL - np.polyval(np.polyfit(theory.ravel(), SIGNAL.ravel(), 1), theory)


def assert_residual_follows(state):
    residual = residual_of(state)
    assert state["residual_map"]["extent"] == pytest.approx([residual.min(), residual.max()], abs=5e-3)
    assert state["residual_map"]["rms"] == pytest.approx(residual.std(), rel=0.02)


def type_into(window, field, text):
    window.click(field)
    window.enter(text)


def write(window, key, name):
    window.key(key)
    window.enter(name)
    window.wait(lambda state: name in state["message"] and not state["exports"])


def test_from_a_dropped_file_to_the_figure_of_a_fit(view, qfringe, measured, tmp_path):
    window = view()
    window.drop(measured)
    assert "other choices" in window.wait(lambda state: state["name"] == measured.name)["message"]
    first = window.settle()
    assert parameter(first, "epsilon") == "lever*(gate - gate0)" and parameter(first, "time") == "duration"
    assert first["data_map"]["extent"] == extent(SIGNAL)
    assert all(free(first)[name][0] < value < free(first)[name][1] for name, value in TRUTH.items())
    assert_residual_follows(first)

    window.click("Run fit")
    fitted = window.settle(lambda state: "fit" in state)
    for name, true in {**TRUTH, "fit.gain": -2}.items():
        value, error = fitted["fit"][name]
        assert abs(value - true) < 4 * error and error < 0.02 * abs(true)
    assert_residual_follows(fitted)
    assert "The correlation of lever and delta" in fitted["targets"]
    window.key("ctrl+z")
    assert window.settle(lambda state: "fit" not in state)["scene"] == first["scene"]
    window.key("ctrl+y")
    window.settle(lambda state: "fit" in state)

    write(window, "ctrl+e", str(tmp_path / "fit.npz"))
    result = np.load(tmp_path / "fit.npz")
    assert np.sqrt(np.diag(result["covariance"])) == pytest.approx(
        [fitted["fit"][name][1] for name in free(fitted)]
    )
    assert np.array_equal(result["data"], SIGNAL)
    write(window, "ctrl+e", "fit.png")
    qfringe("render", "fit.npz", "-o", "again.png")
    assert np.array_equal(Image.open(measured.with_name("fit.png")), Image.open(tmp_path / "again.png"))
    window.key("ctrl+e")
    window.enter(measured.name)
    window.click("Replace")
    window.wait(lambda state: "picker problem" in state["targets"])
    window.key("Escape")
    write(window, "ctrl+s", str(tmp_path / "best.json"))
    qfringe("run", "best.json", "--quiet", "--device", "cpu", "-o", "best.npz")
    assert np.array_equal(np.load(tmp_path / "best.npz")["residual"], result["residual"])

    type_into(window, "delta to", "35 MHz")
    window.wait(lambda state: free(state)["delta"][1] == 0.035 and "fit" not in state)
    window.key("ctrl+f")
    worse = window.settle(lambda state: "fit" in state)
    assert worse["residual_map"]["rms"] > 3 * NOISE and "fit warning" in worse["targets"]
    window.click("fits")
    rival = window.wait(lambda state: any(name.startswith("fits:") for name in state["targets"]))
    window.click(next(name for name in rival["targets"] if name.startswith("fits:Fit 1")))
    assert window.settle(lambda state: state["fit"] != worse["fit"])["fit"] == fitted["fit"]
    window.drop(measured.with_name("fit.png"))
    assert window.settle(lambda state: state["name"] == "fit.png")["residual_map"] == fitted["residual_map"]


def test_the_maps_follow_the_sliders_the_divider_and_each_other(view, measured):
    window = view(measured, "--set", "view.colormap=grey", scene=None)
    window.click("message")
    start = window.settle(lambda state: not state["message"])
    window.click("Sliders")
    window.click("gate0", 0.7)
    moved = window.settle(lambda state: state["modified"])
    assert parameter(moved, "gate0") == pytest.approx(-412.3, abs=0.02)
    assert moved["residual_map"]["rms"] != start["residual_map"]["rms"]
    assert_residual_follows(moved)

    window.key("d")
    window.drag(window.place("divider"), window.place("map", 1.01))
    window.settle(lambda state: state["targets"]["divider"][0] > window.place("map", 0.95)[0])
    grey = cell_centres(window.pixels("map"), SIGNAL.shape)[:, :-1, 0]
    assert np.corrcoef(grey.ravel(), SIGNAL[:, :-1].ravel())[0, 1] > 0.995

    window.point("residual map", 0.2, 0.8)
    window.xdotool("click", "--repeat", 3, 4)
    window.wait(lambda state: "Crop to view" in state["targets"])
    window.point("map", 0.9, 0.1)
    readout = window.wait(lambda state: "gate = −412.4" in state["readout"].replace("\xa0", " "))["readout"]
    assert f"data {SIGNAL[8, 8]:.5g}" in readout
    assert window.state["scene"]["sweep"] == start["scene"]["sweep"]
    window.click("Crop to view")
    cropped = window.settle(lambda state: "Uncrop" in state["targets"])
    assert cropped["data_map"]["extent"] == extent(SIGNAL[1:9, 1:9])

    window.key("d", "h", "4")
    assert window.settle(lambda state: "held" in state["map"]["label"])["map"]["extent"] == [0, 0]


def test_a_reload_reads_the_data_in_the_background(view, measured, tmp_path):
    def save(scene):
        (tmp_path / "new").write_text(json.dumps(scene))
        (tmp_path / "new").replace(tmp_path / "scene.json")

    scene = {
        "data": {"file": str(measured), "value": "current"},
        "sweep": {"x": {"parameter": "epsilon"}, "y": {"parameter": "time"}},
    }
    window = view(scene=scene)
    assert window.settle()["data_map"]["extent"] == extent(SIGNAL)
    save({**scene, "data": {**scene["data"], "value": "voltage"}})
    assert window.settle(lambda state: "voltage" in state["message"])["data_map"]["extent"] == extent(SIGNAL)
    save({**scene, "data": {**scene["data"], "value": "other"}})
    state = window.settle(lambda state: "Reloaded" in state["message"])
    assert state["data_map"]["extent"] == extent(-SIGNAL)


def test_saying_what_the_axes_are(view, measured):
    window = view(measured, scene=None)
    first = free(window.state)
    window.choose("y scale", "Linear")
    delayed = window.wait(lambda state: "duration0" in free(state))
    assert free(delayed) == {**first, "duration0": (-5.6, 4)} and parameter(delayed, "duration_slope") == 1
    window.choose("y sets", "Drive amplitude A/h")
    driven = window.wait(lambda state: state["scene"]["measure"]["mode"] == "steady")
    assert parameter(driven, "amplitude") == "reach*(duration - duration0)" and "t2" in free(driven)
    window.choose("y scale", "dBm")
    power = window.wait(lambda state: parameter(state, "amplitude") == "reach*10^(duration/20)")
    assert "duration0" not in power["scene"]["parameters"] and free(power)["reach"][1] < 1
    type_into(window, "drive frequency", "500 MHz")
    slower = window.wait(lambda state: parameter(state, "frequency") == 0.5)
    assert free(slower)["lever"] == pytest.approx(np.array(free(power)["lever"]) / 10)

    type_into(window, "x expression", "sqrt(")
    assert window.wait(lambda state: "epsilon" in state["message"])["scene"] == slower["scene"]
    type_into(window, "x expression", "bend*(gate - top)^2")
    bent = window.wait(lambda state: "bend" in free(state))
    assert free(bent)["top"] == (-413, -412) and "lever" not in bent["scene"]["parameters"]
    window.click("bend free")
    window.click("by row")
    held = window.wait(lambda state: state["scene"]["fit"].get("background") == ["rows"])
    assert "bend" not in free(held)
    window.choose("x sets", "Drive amplitude A/h")
    swapped = window.settle(lambda state: "gate" in parameter(state, "amplitude"))
    assert "duration" in parameter(swapped, "epsilon") and "residual_map" in swapped
    assert free(swapped)["duration0"] == (4, 60) and "top" not in free(swapped)


def test_a_model_keeps_its_data_when_an_axis_gets_a_meaning(view, measured):
    terms = [{"operator": "X", "coefficient": "g"}, {"operator": "Z", "coefficient": "bias/1000"}]
    scene = {
        "parameters": {"g": 0.1},
        "model": {"levels": 2, "hamiltonian": terms},
        "data": {"file": str(measured)},
        "sweep": {"x": {"parameter": "bias"}, "y": {"parameter": "time"}},
    }
    window = view(scene=scene)
    window.click("message")
    window.settle(lambda state: not state["message"])
    before = window.pixels("data map")
    window.choose("x scale", "Linear")
    state = window.settle(lambda state: state["modified"])
    assert parameter(state, "bias") == "gate_slope*(gate - gate0)" and free(state)["gate0"] == (-413, -412)
    assert np.ptp(before) > 100 and np.array_equal(window.pixels("data map"), before)


def test_an_unclear_file_offers_its_choices(view, measured, tmp_path):
    outer, middle, inner = np.meshgrid(range(2), range(3), range(4), indexing="ij")
    value = np.sin(inner + 2.0 * middle) + outer
    loops = write_table(tmp_path / "loops.dat", "a,b,c,v", inner, middle, outer, value)
    window = view(loops, scene=None)
    window.wait(lambda state: "columns problem" in state["targets"])
    window.choose("Along x", "b")
    window.choose("Along y", "a")
    window.wait(lambda state: "columns problem" not in state["targets"] and not state["reading"])
    window.click("Use these")
    opened = window.settle(lambda state: state["name"] == "loops.dat")
    assert opened["data_map"]["points"] == [3, 4] and opened["data_map"]["extent"] == extent(value.mean(0))

    (tmp_path / "letter.txt").write_text("Dear Ettore\n")
    window.drop(tmp_path / "letter.txt")
    assert window.wait(lambda state: "letter.txt" in state["message"])["name"] == "loops.dat"
    window.key("ctrl+o")
    window.enter(str(measured))
    window.settle(lambda state: state["name"] == measured.name)
    type_into(window, "delta value", "13 MHz")
    window.click("Columns…")
    window.choose("Value", "other")
    window.wait(lambda state: not state["reading"] and "Imaginary" in state["targets"])
    window.click("Use these")
    other = window.settle(lambda state: state["scene"]["data"].get("value") == "other")
    assert other["data_map"]["extent"] == extent(-SIGNAL) and parameter(other, "delta") == 0.013


def test_a_fit_can_be_stopped_and_the_window_answers_meanwhile(view, measured):
    endless = {"time": "duration", "amplitude": 1, "frequency": 200, "relaxation": 0.01}
    window = view(measured, *(f"--set={name}={value}" for name, value in endless.items()), scene=None)
    window.click("Run fit")
    window.wait(lambda state: state["fitting"])
    window.click("data map", 0.3, 0.3)
    assert window.wait(lambda state: "probe" in state["scene"]["view"])["fitting"]
    window.click("Stop")
    assert "fit" not in window.wait(lambda state: "Stopped" in state["message"] and not state["fitting"])
    window.key("ctrl+f")
    window.wait(lambda state: state["fitting"])
    type_into(window, "delta value", "20 MHz")
    changed = window.wait(lambda state: "has changed" in state["message"] and not state["fitting"])
    assert parameter(changed, "delta") == 0.02
    window.key("ctrl+f")
    window.wait(lambda state: state["fitting"])


def test_a_curve_too_long_for_a_texture(view, tmp_path):
    time = np.linspace(0, 100, 9001)
    curve = write_table(tmp_path / "rabi.csv", "time (ns),signal", time, np.sin(0.2 * time) ** 2)
    state = view(curve, scene=None).settle()
    assert state["data_map"]["points"] == state["residual_map"]["points"] == [4501, 1]
    assert len(state["scene"]["sweep"]["x"]["values"]) == 9001
