"""What a class is shown: formulas and parameters on figures, movies, and the window's keys for a lecture."""

import shutil

import numpy as np
import pytest
from PIL import Image
from window_fixtures import SCENE, parameter

pytest_plugins = ["window_fixtures"]

SMALL = ("--set", "view.width=320", "--device", "cpu", "--quiet")
LESSON = {**SCENE, "questions": [{"question": "Why $x$?", "answer": "Because."}]}


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB")).astype(int)


def test_a_figure_gets_the_formula_and_the_parameters(qfringe, tmp_path):
    curve = {"sweep": {"x": {"parameter": "delta", "from": 0, "to": 1, "points": 9}}}
    bare = {"bare": True, "range": [2, 3], "height": 200, "formulas": [{"expression": "2 + delta^2"}]}
    qfringe("run", "-", *SMALL, "-o", "formula.png", scene={**curve, "view": bare})
    rows, columns = np.nonzero(pixels(tmp_path / "formula.png").min(axis=2) < 128)
    assert columns.max() - columns.min() > 300
    assert np.abs(1 - (rows + 0.5) / 200 - ((columns + 0.5) / 320) ** 2).max() < 0.02

    qfringe("run", "-", *SMALL, "-o", "plain.png", scene=curve)
    qfringe("run", "-", *SMALL, "--set", "view.show_parameters=true", "-o", "named.png", scene=curve)
    plain, named = (pixels(tmp_path / name) for name in ("plain.png", "named.png"))
    assert plain.shape == named.shape and not np.array_equal(plain[:20], named[:20])


def test_a_slider_goes_to_and_fro_in_one_range(qfringe, tmp_path):
    scene = {
        **SCENE,
        "view": {"colormap": "grey", "bare": True},
        "controls": [{"parameter": "delta", "from": 0.05, "to": 1}],
    }
    qfringe("animate", "-", *SMALL, "--slider", "delta", "--frames", 4, "-o", "f%d.png", scene=scene)
    frames = [pixels(tmp_path / f"f{i}.png") for i in range(4)]
    assert np.array_equal(frames[1], frames[3]) and not (tmp_path / "f4.png").exists()
    assert frames[0].max() < 128 < frames[2].max()


@pytest.mark.parametrize(
    "model", [None, {"hamiltonian": [{"operator": "X", "coefficient": "delta*cos(theta)"}]}]
)
def test_the_motion_moves(qfringe, tmp_path, model):
    scene = {"model": model} if model else {**SCENE, "view": {"probe": [1, 2]}}
    outputs = ["-o", "f%d.png", *(["-o", "motion.gif"] if shutil.which("ffmpeg") and not model else [])]
    qfringe("animate", "-", *SMALL, "--frames", 3, *outputs, scene=scene)
    first, last = pixels(tmp_path / "f0.png"), pixels(tmp_path / "f2.png")
    moved = (first != last).any(axis=2)
    assert moved[60:140, 160:].any() and moved[160:].any() and moved.mean() < 0.2
    if "motion.gif" in outputs:
        assert Image.open(tmp_path / "motion.gif").n_frames == 3


def test_animate_says_what_is_wrong(qfringe):
    assert "an .mp4, a .gif" in qfringe("animate", "1", "-o", "still.png", status=2).stderr
    assert (
        "sliders are solver.traj"
        in qfringe("animate", "1", "--slider", "x", "-o", "f%d.png", status=2).stderr
    )


def test_a_lecture_from_the_keyboard(view):
    window = view("--present", scene=LESSON)

    def press(keys, condition):
        window.key(*keys.split())
        return window.settle(condition)

    def showing(target):
        return lambda state: target in state["targets"]

    def probe_at(x, y):
        return lambda state: state["scene"]["view"].get("probe") == pytest.approx([x, y])

    assert "answer" not in press("a", showing("question"))["targets"]
    press("a", showing("answer"))
    press("a Right Right Up", probe_at(0.2, 3.2))
    press("x shift+Left", lambda state: probe_at(-1.8, 3.2)(state) and showing("two histories")(state))
    press("Tab Right", lambda state: parameter(state, "delta") == pytest.approx(0.52))
    state = press("Escape 7", showing("side map"))
    assert state["targets"]["side map"][2:] == pytest.approx(state["targets"]["map"][2:], abs=2)
    window.click("fill sphere")
    assert window.settle(lambda state: "map" not in state["targets"])["targets"]["sphere"][2] > 900
    press("period", showing("blank"))
    assert window.pixels().max() == 0
    press("Escape", showing("sphere"))
    press("Escape ctrl+e", showing("preview"))
    window.click("title")
    window.wait(lambda state: True)
    window.key("ctrl+a")
    window.enter("[1]")
    window.settle(lambda state: state["scene"]["title"] == "[1]")
