"""The files that the window opens, reloads, saves and exports."""

import json
import os

import numpy as np
from page_scenes import needs_pages
from PIL import Image
from window_fixtures import JUMPS, SCENE, cell_centres, extent, parameter

pytest_plugins = ["window_fixtures"]


def test_a_saved_file_reloads_and_a_broken_one_leaves_the_last_good_scene(view, tmp_path):
    def save(delta):
        (tmp_path / "new").write_text(json.dumps({**SCENE, "parameters": {"delta": delta}}))
        os.replace(tmp_path / "new", tmp_path / "scene.json")

    window = view()
    window.settle()
    (tmp_path / "scene.json").write_text('{"parameters": {"detla": 1}}')
    broken = window.settle(lambda state: "detla" in state["message"])
    assert parameter(broken, "delta") == 0.5
    save(0.7)
    window.settle(lambda state: parameter(state, "delta") == 0.7 and "detla" not in state["message"])

    window.click("delta", 0.99)
    window.wait(lambda state: state["modified"])
    save(0.8)
    assert parameter(window.wait(lambda state: state["dialog"] == "reload"), "delta") == 2
    window.click("Reload")
    window.settle(lambda state: parameter(state, "delta") == 0.8 and not state["modified"])
    window.key("ctrl+z")
    window.settle(lambda state: parameter(state, "delta") == 2)


def test_saving_exporting_and_opening(view, qfringe, solve, tmp_path):
    window = view(*JUMPS)
    window.click("delta", 0.6)
    edited = window.settle(lambda state: state["modified"])
    original = (tmp_path / "scene.json").read_bytes()
    window.key("ctrl+s", "Return")
    window.wait(lambda state: state["dialog"] == "replace")
    window.click("Choose another name")
    window.enter("my 1")
    window.wait(lambda state: state["name"] == "my 1.json" and not state["modified"])
    assert (tmp_path / "scene.json").read_bytes() == original
    saved = solve(json.loads((tmp_path / "my 1.json").read_text()))
    assert edited["map"]["extent"] == extent(saved["values"])

    window.key("ctrl+e")
    window.enter("missing/map.npz")
    window.wait(lambda state: "picker problem" in state["targets"])
    window.enter("map.npz")
    window.wait(lambda state: "map.npz" in state["message"] and not state["exports"])
    exported = np.load(tmp_path / "map.npz")
    assert np.array_equal(exported["values"], saved["values"])
    assert np.array_equal(exported["stderr"], saved["stderr"])

    (tmp_path / "my 1-001.png").write_text("precious")
    window.key("p")
    window.wait(lambda state: "my 1-002.png" in state["message"])
    assert (tmp_path / "my 1-001.png").read_text() == "precious"

    window.drop(tmp_path / "my 1-001.png")
    assert window.wait(lambda state: "my 1-001.png" in state["message"])["name"] == "my 1.json"
    window.drop(tmp_path / "my 1-002.png")
    assert window.settle(lambda state: state["name"] == "my 1-002.png")["map"] == edited["map"]
    window.key("ctrl+o")
    window.click("map.npz")
    window.click("Open file")
    assert window.settle(lambda state: state["name"] == "map.npz")["map"] == edited["map"]


def export(window, folder, name):
    window.key("ctrl+e")
    window.enter(name)
    window.wait(lambda state: name in state["message"] and not state["exports"])
    return folder / name


@needs_pages
def test_a_page_is_exported(view, qfringe, tmp_path):
    page = export(view(), tmp_path, "live.html")
    assert json.loads(qfringe("check", page).stdout)["title"] == SCENE["title"]


def test_an_export_holds_the_comparison_that_is_shown(view, solve, tmp_path):
    frames = {"parameter": "dephasing", "from": 0.1, "to": 0.3, "points": 2}
    window = view(*JUMPS, scene={**SCENE, "sweep": {**SCENE["sweep"], "z": frames}})
    scene = window.settle()["scene"]
    held, master = solve(scene), solve(scene, "--set", "solver.method=master")
    window.key("3")
    difference = np.load(export(window, tmp_path, "3.npz"))
    assert np.array_equal(difference["values"], held["values"] - master["values"])
    assert np.array_equal(difference["stderr"], held["stderr"])

    window.key("bracketright", "h")
    window.click("delta", 0.75)
    live, held = solve(window.settle(lambda state: state["modified"])["scene"])["values"], held["values"][1]
    window.key("f")
    for key, want in {"4": live - held, "5": live * held, "6": live * ((live > 0.5) | (held > 0.5))}.items():
        window.key(key)
        compared = np.load(export(window, tmp_path, f"{key}.npz"))
        assert np.array_equal(compared["values"], want) and "stderr" not in compared
        assert json.loads(str(compared["scene"]))["view"]["value_label"] == window.settle()["map"]["label"]
    assert json.loads(str(compared["info"]))["derived"]

    seen = []
    window.key("Next")
    window.wait(lambda state: state["name"] != "scene.json")
    window.key("Prior")
    window.settle(lambda state: state["name"] == "scene.json", seen)
    back = next(state for state in seen if state["name"] == "scene.json")
    assert back["frame"] == 1 and back["map"]["extent"] == extent(live[1])

    window.drop(tmp_path / "4.npz")
    opened = window.settle(lambda state: state["stored"])["map"]
    assert opened["label"] == "Live − held" and opened["extent"] == extent(live[0] - held)
    window.drop(export(window, tmp_path, "4.png"))
    assert "Population" in window.settle(lambda state: state["name"] == "4.png")["map"]["label"]
    window.key("Prior")
    window.settle(lambda state: state["stored"])
    window.click("delta", 0.1)
    assert "Population" in window.settle(lambda state: not state["stored"])["map"]["label"]


def test_an_export_has_the_screens_colours_and_trajectories(view, tmp_path):
    window = view(*JUMPS, "--set", "view.bare=true")
    window.key("3")
    window.settle(lambda state: "master" in state["map"]["label"])
    got = cell_centres(window.pixels("map"), (21, 41))
    want = cell_centres(np.asarray(Image.open(export(window, tmp_path, "3.png")).convert("RGB")), (21, 41))
    assert np.ptp(want[..., 0] - want[..., 2]) > 50 and np.abs(got - want).max() <= 3

    window.key("1", "s")
    stage = json.loads(str(np.load(export(window, tmp_path, "slow.npz"))["scene"]))["solver"]
    assert stage["trajectories"] in (1, 10, 100, 1000)


def rewrite_result(path, result, **arrays):
    """Makes a file that no solve could give, and renames it into place."""
    np.savez(path.with_name("new.npz"), **{**result, **arrays})
    os.replace(path.with_name("new.npz"), path)


def test_a_result_shows_its_stored_values_until_its_physics_changes(view, solve, tmp_path, device):
    blurred = {**SCENE, "process": [{"op": "blur", "x": 0.3}]}
    result = solve(blurred, *JUMPS)
    values, raw = result["values"] ** 2, result["raw"] / 2
    rewrite_result(tmp_path / "job.npz", result, values=values, raw=raw)
    window = view("job.npz", scene=None, device=device)
    assert window.settle(lambda state: state["stored"])["map"]["extent"] == extent(values)
    assert np.array_equal(np.load(export(window, tmp_path, "copy.npz"))["values"], values)
    window.key("2")
    state = window.settle(lambda state: "error" in state["map"]["label"])
    assert state["map"]["extent"] == extent(result["raw_stderr"])

    window.key("h")
    window.click("delta", 0.75)
    live = solve(window.settle(lambda state: not state["stored"])["scene"], "--device", device)["values"]
    window.key("4")
    assert window.settle(lambda state: "−" in state["map"]["label"])["map"]["extent"] == extent(live - values)
    window.key("1", "ctrl+z")
    assert window.settle(lambda state: state["stored"])["map"]["extent"] == extent(values)

    rewrite_result(tmp_path / "job.npz", result, values=-values, raw=raw)
    window.settle(lambda state: state["map"]["extent"] == extent(-values))
    window.click("Display")
    window.click("process.0 remove")
    assert window.settle(lambda state: state["modified"])["map"]["extent"] == extent(raw)


def test_a_stored_stack_too_long_for_a_texture_is_thinned(view, solve, tmp_path):
    points = {"x": 8194, "y": 2, "z": 2}
    names = {"x": "epsilon", "y": "amplitude", "z": "phase"}
    sweep = {a: {"parameter": names[a], "from": 0, "to": 8193, "points": points[a]} for a in points}
    result = solve({"parameters": {"periods": 0}, "sweep": sweep}, *JUMPS)
    del result["stderr"]
    rewrite_result(tmp_path / "job.npz", result, values=np.arange(4 * 8194.0).reshape(2, 2, 8194))
    window = view("job.npz", scene=None)
    window.key("bracketright")
    shown = window.settle(lambda state: state["frame"] == 1)["map"]
    assert shown["points"] == [4097, 2] and shown["extent"] == [2 * 8194, 4 * 8194 - 2]
    window.key("2")
    window.settle(lambda state: "no standard errors" in state["message"])
