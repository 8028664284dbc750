"""The real window under Xvfb, used with the pointer and the keyboard."""

import json
import signal
import time

import launching
import numpy as np
import pytest
from PIL import Image
from results import listed
from window_driver import SIZE
from window_fixtures import JUMPS, SCENE, cell_centres, extent, parameter

pytest_plugins = ["window_fixtures"]
ENDLESS = ["--set", "solver.method=jumps", "--set", "solver.trajectories=1000000000"]


def ends(state, axis):
    return np.array([state["scene"]["sweep"][axis][end] for end in ("from", "to")])


def assert_shows(window, values, solve_picture):
    """The screen's colours are those of a bare figure of the same values."""
    assert window.state["map"]["extent"] == extent(values)
    got, want = cell_centres(window.pixels("map"), values.shape), cell_centres(solve_picture, values.shape)
    assert np.ptp(want) > 50
    assert np.abs(got - want).max() <= 3  # one of the 256 levels, where a value lies on their border


@pytest.fixture
def bare_picture(qfringe, tmp_path):
    def draw(scene):
        qfringe(
            "run", "-", "--quiet", "--device", "cpu", "--set", "view.bare=true", "-o", "bare.png", scene=scene
        )
        return np.asarray(Image.open(tmp_path / "bare.png").convert("RGB"))

    return draw


def test_listed_axes_and_expressions(view, solve, bare_picture):
    scene = {**SCENE, "parameters": {**SCENE["parameters"], "epsilon": "lever*gate", "lever": 2}}
    scene["sweep"] = {"x": listed("gate", [2, -2, 0, 0.5, -0.25]), "y": listed("amplitude", [5, 1, 2])}
    window = view(scene=scene)
    window.settle()
    assert window.state["map"]["extent"] == extent(solve(scene)["values"])
    large = {**scene, "view": {**scene["view"], "width": 800, "height": 600}}
    got, want = (cell_centres(each, (7, 23)) for each in (window.pixels("map"), bare_picture(large)))
    assert np.ptp(want) > 50 and np.abs(got - want).max() <= 3

    window.click("lever value")
    window.enter("3")
    changed = window.settle(lambda state: parameter(state, "lever") == 3)
    assert parameter(changed, "epsilon") == "lever*gate"
    assert changed["map"]["extent"] == extent(solve(changed["scene"])["values"])
    window.drag(window.place("map", 0.4), window.place("map", 0.6))
    assert ends(window.settle(lambda state: "from" in state["scene"]["sweep"]["x"]), "x")[0] < -3
    window.key("Home")
    window.settle(lambda state: state["scene"]["sweep"] == scene["sweep"])


def test_the_map_follows_sliders_and_typing_and_history(view, solve, bare_picture):
    window = view()
    first = window.settle()
    assert_shows(window, solve(SCENE)["values"], bare_picture(SCENE))

    window.drag(window.place("delta", 0.3), window.place("delta", 0.5))
    dragged = window.settle(lambda state: abs(parameter(state, "delta") - 1) < 0.02)
    assert_shows(window, solve(dragged["scene"])["values"], bare_picture(dragged["scene"]))

    window.click("phase value")
    window.enter("90 deg")
    window.settle(lambda state: parameter(state, "phase") == pytest.approx(np.pi / 2))
    window.click("dephasing value")
    window.enter("-1")
    refused = window.wait(lambda state: "dephasing" in state["message"])
    assert parameter(refused, "dephasing") == 0.1

    window.key("ctrl+z")
    window.settle(lambda state: state["scene"] == dragged["scene"])
    window.key("ctrl+z")  # the whole drag is one step
    window.settle(lambda state: state["scene"] == first["scene"] and not state["modified"])
    window.key("ctrl+y")
    window.settle(lambda state: state["scene"] == dragged["scene"] and state["modified"])
    window.click("Reset")
    window.settle(lambda state: state["scene"] == first["scene"])

    window.key("c", "c", "l")
    coloured = window.settle(lambda state: state["scene"]["view"]["scale"] == "log")
    assert_shows(window, solve(SCENE)["values"], bare_picture(coloured["scene"]))


def test_pan_and_zoom_compute_afresh_at_the_screens_resolution(view):
    window = view()
    window.settle()
    width, height = window.state["targets"]["map"][2:]
    x, y = window.place("map")
    window.drag((x, y), (x + 100, y - 50))
    panned = window.settle(lambda state: state["modified"])
    assert panned["map"]["points"] == [width, height]
    assert "probe" not in panned["scene"]["view"]
    assert ends(panned, "x").mean() == pytest.approx(-100 * 8.2 / width, abs=1e-3)
    assert ends(panned, "y").mean() == pytest.approx(3 - 50 * 4.2 / height, abs=1e-3)

    window.click("map", 0.25, 0.5, button=4)
    zoomed = window.settle(lambda state: state["scene"] != panned["scene"])
    assert np.ptp(ends(zoomed, "x")) == pytest.approx(np.ptp(ends(panned, "x")) / 1.25, rel=1e-3)
    assert ends(zoomed, "x") @ [0.75, 0.25] == pytest.approx(ends(panned, "x") @ [0.75, 0.25], abs=0.01)

    window.key("Home")
    window.settle(lambda state: not state["modified"])


def test_the_old_picture_stays_in_place_while_a_pan_is_computed(view):
    window = view("--set", "solver.method=jumps", "--set", "solver.trajectories=2000")
    window.settle()
    before = window.pixels("map")
    x, y = window.place("map")
    window.drag((x, y), (x + 100, y))
    window.xdotool("mousemove", 0, 0)
    window.wait(lambda state: "old_map" in state and not state["readout"])
    moved = window.pixels("map")[:, 100:].astype(int)
    assert np.abs(moved - before[:, :-100]).mean() < 3 < np.abs(moved - before[:, 100:]).mean()


def test_the_pointer_reads_out_and_a_click_pins_the_probe(view, solve):
    window = view(*JUMPS)
    solved = solve(window.settle()["scene"])
    window.click("map", 25.5 / 41, 1 - 10.5 / 21)
    pinned = window.settle(lambda state: "sphere" in state["targets"])
    assert pinned["scene"]["view"]["probe"] == [1, 3]
    assert {"cut x", "cut y", "levels", "history"} <= set(pinned["targets"])
    assert not pinned["modified"]
    assert float(pinned["probe_readout"].split()[-3]) == pytest.approx(solved["values"][10, 25], abs=0.0051)

    window.point("map", 30.5 / 41, 1 - 15.5 / 21)
    place, value = window.settle(lambda state: "2.0," in state["readout"])["readout"].split("\n")
    assert [float(part.split("=")[1]) for part in place.split(",")] == [2, 4]
    shown = [float(number) for number in value.split("±")]
    assert shown == pytest.approx([solved["values"][15, 30], solved["stderr"][15, 30]], abs=0.0051)

    x, y, width, _ = window.state["targets"]["map"]
    # The first pixel whose middle is in a column, of those columns that begin inside that pixel.
    column = next(n for n in range(3, 20) if 0.1 < n * width / 41 % 1 < 0.4)
    window.xdotool("mousemove", int(x + column * width / 41), int(y + 20), "click", 1)
    moved = window.settle(lambda state: state["scene"]["view"]["probe"][0] < 0)
    assert moved["scene"]["view"]["probe"][0] == pytest.approx(column / 5 - 4)
    assert moved["probe_readout"].split(":")[0] == moved["readout"].split("\n")[0]

    window.click("history", 0.5)
    window.wait(lambda state: abs(state["moment"] - 0.5) < 0.01)
    sphere = window.pixels("sphere")
    window.drag(window.place("sphere", 0.3), window.place("sphere", 0.6))
    window.wait(lambda state: (window.pixels("sphere") != sphere).mean() > 0.02)
    window.key("k")
    window.wait(lambda state: state["moment"] > 0.52)
    window.key("Escape")
    window.settle(lambda state: "sphere" not in state["targets"] and not state["modified"])

    window.key("2")
    few = window.settle(lambda state: "error" in state["map"]["label"])["map"]["extent"]
    window.click("solver.trajectories value")
    window.enter("400")
    many = window.settle(lambda state: state["map"]["trajectories"] == 400)
    assert many["coloured_extent"] == few and many["map"]["extent"][1] < few[1] / 2

    window.key("1", "f")
    window.settle(lambda state: "side_map" in state)
    window.click("side map")
    assert "probe" not in window.settle(lambda state: "cut x" in state["targets"])["scene"]["view"]
    window.key("Escape")
    window.wait(lambda state: "cut x" not in state["targets"])


def test_each_view_holds_what_it_says(view, solve):
    window = view(*JUMPS)
    held = solve(window.settle()["scene"])

    def shown(key, label):
        window.key(key)
        return window.settle(lambda state: label in state["map"]["label"])["map"]["extent"]

    assert shown("2", "error") == extent(held["stderr"])
    assert shown("3", "master") == extent(held["values"] - solve(SCENE)["values"])
    window.key("h")
    window.click("delta", 0.75)
    live = solve(window.settle(lambda state: state["modified"])["scene"])["values"]
    assert shown("4", "−") == extent(live - held["values"])
    assert shown("5", "×") == extent(live * held["values"])
    assert shown("6", "threshold") == extent(live * ((live > 0.5) | (held["values"] > 0.5)))

    window.key("f")
    state = window.settle(lambda state: "side_map" in state)
    spectrum = solve(state["scene"], "--set", 'process=[{"op": "window"}, {"op": "fourier"}]')["values"]
    assert state["side_map"]["extent"][1] == pytest.approx(spectrum.max(), rel=1e-5)


def test_slow_noise_is_switched_on_dragged_and_switched_off(view, solve):
    def noises(state):
        return state["scene"]["bath"].get("slow", [])

    window = view()
    quiet = window.settle()["map"]["extent"]
    window.click("Setup")
    window.point("measure.mode", -0.3)
    window.xdotool("click", "--repeat", 30, "--delay", 1, 5)
    window.settle(lambda state: state["targets"].get("solver.precision", [0, 1e3])[1] < 720)
    window.choose("bath.slow.0", "Detuning ε")
    (first,) = noises(window.settle(noises))
    assert first["parameter"] == "epsilon" and first["sigma"] > 0
    window.click("bath.slow.0.sigma", 0.9)
    state = window.settle(lambda state: noises(state)[0]["sigma"] > 3 * first["sigma"])
    assert state["map"]["extent"] == extent(solve(state["scene"])["values"]) != quiet
    window.choose("bath.slow.0", "None")
    assert window.settle(lambda state: not noises(state))["map"]["extent"] == quiet


def test_menus_change_the_axes_and_the_processing(view, solve):
    window = view("--set", "view.x_label=Detuning")
    window.click("Setup")
    window.choose("sweep.x", "Gap Δ")
    window.choose("measure.observable", "sz")
    state = window.settle(lambda state: state["scene"]["measure"]["observable"] == "sz")
    assert state["scene"]["sweep"]["x"]["parameter"] == "delta" and "x_label" not in state["scene"]["view"]
    assert state["map"]["extent"] == extent(solve(state["scene"])["values"])

    window.click("Display")
    window.choose("process", "Blur")
    window.click("process.0.x", 0.9)
    state = window.settle(lambda state: state["scene"]["process"][0]["x"] > 0.08)
    assert state["map"]["extent"] == extent(solve(state["scene"])["values"])

    window.key("f")
    steps = json.dumps([*state["scene"]["process"], {"op": "window"}, {"op": "fourier"}])
    spectrum = solve(state["scene"], "--set", f"process={steps}")["values"]
    side = window.settle(lambda state: "side_map" in state)["side_map"]
    assert side["extent"][1] == pytest.approx(spectrum.max(), rel=1e-5)
    window.key("f")

    window.choose("process", "Fourier transform")
    window.settle(lambda state: state["scene"]["view"]["scale"] == "log")
    window.click("process.1 remove")
    window.settle(lambda now: now["scene"] == state["scene"])

    window.click("Setup")
    window.choose("sweep.z", "Drive periods N")
    window.key("bracketright", "bracketright")
    state = window.settle(lambda state: state["frame"] == 2)
    assert state["map"]["extent"] == extent(solve(state["scene"])["values"][2])

    window.choose("sweep.z", "None")
    window.choose("sweep.y", "None")
    state = window.settle(lambda state: state["map"]["points"] == [41, 1])
    assert state["map"]["extent"] == extent(solve(state["scene"])["values"])


def test_it_resizes_and_then_rests(view):
    window = view()
    before = window.settle()["targets"]["map"]
    window.xdotool("windowsize", window.id, SIZE[0] - 200, SIZE[1] - 150)
    after = window.settle(lambda state: state["size"] == [SIZE[0] - 200, SIZE[1] - 150])["targets"]["map"]
    assert before[2] - after[2] > 150 and before[3] - after[3] > 100

    def processor_ticks():
        with open(f"/proc/{window.process.pid}/stat") as status:
            return sum(map(int, status.read().rpartition(")")[2].split()[11:13]))

    for _ in range(20):  # until the events of the resize have all come
        frames, ticks = window.frames, processor_ticks()
        time.sleep(1)
        window.read()
        if window.frames == frames and processor_ticks() <= ticks + 1:
            return
    pytest.fail("the window never came to rest")


def test_it_answers_and_quits_while_busy(view, tmp_path):
    window = view(*ENDLESS)
    window.click("delta", 0.99)
    busy = window.wait(lambda state: parameter(state, "delta") == 2 and "map" in state)
    assert not busy["settled"]
    window.key("p", "ctrl+q")
    window.wait(lambda state: state["dialog"] == "quit" and state["exports"] == 1)
    window.click("Cancel")
    window.wait(lambda state: not state["dialog"])
    window.press_close_button()
    window.click("Quit without saving")
    assert window.process.wait(timeout=60) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frames.log", "scene.json"]


def test_changes_can_be_saved_on_the_way_out(view, tmp_path):
    window = view()
    window.click("delta", 0.99)
    window.key("ctrl+q")
    window.click("Save…")
    window.wait(lambda state: state["dialog"] == "save")
    window.key("Return")
    window.click("Replace")
    assert window.process.wait(timeout=60) == 0
    assert json.loads((tmp_path / "scene.json").read_text())["parameters"]["delta"] == 2


def test_laboratory_units_are_typed_as_they_are_shown(view):
    window = view(scene={"units": "GHz", "parameters": {"delta": "13 MHz", "periods": 1}})
    window.click("delta value")
    window.enter("20")
    window.wait(lambda state: parameter(state, "delta") == 0.02)
    window.click("delta value")
    window.enter("1.5 GHz")
    state = window.settle(lambda state: parameter(state, "delta") == 1.5)
    assert float(state["readout"]) == pytest.approx(
        np.sin(np.pi * 1.5) ** 2, abs=1e-3
    )  # a scene with no axes


def test_a_signal_keeps_unsaved_changes(view, tmp_path):
    window = view(*ENDLESS)
    window.click("delta", 0.99)
    window.wait(lambda state: state["modified"])
    window.process.send_signal(signal.SIGINT)
    assert window.process.wait(timeout=60) == 130
    (kept,) = (tmp_path / "cache" / "qfringe").iterdir()
    assert json.loads(kept.read_text())["parameters"]["delta"] == 2


def test_presenting(view, tmp_path):
    (tmp_path / "second.json").write_text(json.dumps({**SCENE, "notes": "Words for the class."}))
    window = view("second.json", "--present")
    state = window.settle()
    assert "delta" in state["targets"] and not {"dephasing", "Export"} & set(state["targets"])
    assert window.pixels()[2, 2].min() > 240

    window.key("space")
    window.wait(lambda state: parameter(state, "delta") > 0.55)
    window.key("space", "Next")
    window.settle(lambda state: state["name"] == "second.json" and "notes" in state["targets"])
    window.key("n", "s")
    seen = []
    window.settle(
        lambda state: state["map"]["trajectories"] == 1000 and "notes" not in state["targets"], seen
    )
    stages = {state["map"]["trajectories"] for state in seen if "map" in state}
    assert {1, 10, 100, 1000} <= stages and not window.state["modified"]

    window.key("Prior", "F1")
    assert window.wait(lambda state: state["dialog"] == "keys")["modified"]  # turning the page lost nothing
    window.key("Escape", "Escape")
    window.wait(lambda state: not state["presenting"])


def test_slow_motion_gives_way_to_the_solver_and_the_trajectories(view):
    window = view(*JUMPS)
    window.key("s", "j")
    window.settle(
        lambda state: state["scene"]["solver"]["method"] == "master" and not state["map"]["trajectories"]
    )
    window.key("j", "s")
    window.click("solver.trajectories value")
    window.enter("7")
    window.settle(lambda state: state["map"]["trajectories"] == 7)


def test_one_trajectory_claims_no_error_and_a_new_page_no_readout(view):
    window = view("--set", "solver.method=jumps", "--set", "solver.trajectories=1")
    window.point("map")
    assert "±" not in window.settle(lambda state: state["readout"])["readout"]
    window.key("Next", "Next")
    assert not window.settle(lambda state: state["name"] == "02-rabi-chevron")["readout"]
    window.point("map", 0.4)
    window.wait(lambda state: state["readout"])


def test_the_gallery_has_a_picture_for_each_scene(view):
    window = view()
    window.key("g")
    cards = window.wait(lambda state: "02-rabi-chevron" in state["targets"])["targets"]
    window.wait(
        lambda state: all(window.pixels(name).std(axis=(0, 1)).max() > 35 for name in cards if name < "03")
    )
    window.click("02-rabi-chevron")
    window.wait(lambda state: state["name"] == "02-rabi-chevron" and not state["dialog"])
    window.key("Next")
    window.wait(lambda state: state["name"] == "03-single-passage")


def test_a_model_gets_its_own_sliders_and_panels(view):
    model = {
        "levels": 4,
        "hamiltonian": [
            {"operator": "ZI", "coefficient": "epsilon + amplitude*cos(theta)"},
            {"operator": "XX", "coefficient": "j*sin(t)/t"},  # no level can be drawn at t = 0
        ],
        "jumps": [{"operator": "-I", "rate": 0.1}],
    }
    window = view(scene={"parameters": {"j": 0.3, "periods": 1}, "model": model, "sweep": SCENE["sweep"]})
    window.click("map")
    targets = window.settle(lambda state: "populations" in state["targets"])["targets"]
    assert {"j", "levels"} <= set(targets) and not {"sphere", "dephasing"} & set(targets)


def test_two_ranks_feed_one_window(view, solve):
    window = view(*JUMPS, launcher=launching.mpirun(2))
    window.click("devices")
    state = window.settle(lambda state: "worker 0" in state["targets"])
    assert "worker 1" in state["targets"]
    assert state["map"]["extent"] == extent(solve(state["scene"])["values"])
    assert np.ptp(window.pixels("map")[10, 10]) == 0
    window.click("Tint the map by worker")
    window.settle(lambda state: np.ptp(window.pixels("map")[10, 10]) > 10)
    window.key("ctrl+q")
    assert window.process.wait(timeout=60) == 0
