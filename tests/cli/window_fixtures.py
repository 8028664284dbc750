"""What the tests of the window share. PYTEST_DONT_REWRITE, since they import it as well as load it."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from conftest import PROGRAM
from window_driver import Window, xvfb

JUMPS = ["--set", "solver.method=jumps", "--set", "solver.trajectories=16"]
SCENE = {
    "title": "Test <&> 100% $x$",
    "parameters": {"delta": 0.5, "relaxation": 0.02, "dephasing": 0.1, "periods": 2},
    "sweep": {
        "x": {"parameter": "epsilon", "from": -4, "to": 4, "points": 41},
        "y": {"parameter": "amplitude", "from": 1, "to": 5, "points": 21},
    },
    "view": {"colormap": "grey", "range": [0, 1]},
    "controls": [{"parameter": "delta", "from": 0, "to": 2}],
}


@pytest.fixture(scope="module")
def display():
    probe = subprocess.run([PROGRAM, "view", "--size", "0"], capture_output=True, text=True)
    if "no window" in probe.stderr:
        pytest.skip("this build has no window")
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("no Xvfb or no xdotool")
    with xvfb() as name:
        yield name


@pytest.fixture
def view(display, tmp_path):
    """Opens the window, by default on scene.json."""
    windows = []

    def start(*arguments, scene=SCENE, launcher=(), device="cpu"):
        if scene is not None:
            (tmp_path / "scene.json").write_text(json.dumps(scene))
            arguments = ("scene.json", *arguments)
        windows.append(Window(display, tmp_path, [*arguments, "--device", device], launcher))
        windows[-1].focus()
        return windows[-1]

    yield start
    for window in windows:
        window.close()


@pytest.fixture
def solve(qfringe, tmp_path):
    def run(scene, *arguments):
        qfringe("run", "-", "--quiet", "--device", "cpu", "-o", "solved.npz", *arguments, scene=scene)
        return dict(np.load(tmp_path / "solved.npz"))

    return run


def parameter(state, name):
    return state["scene"]["parameters"][name]


def extent(values):
    return pytest.approx([values.min(), values.max()], rel=1e-12, abs=1e-15)


def cell_centres(picture, shape):
    """The map's pixels at the middle of each cell, with the bottom row first."""
    rows, columns = (
        ((np.arange(n) + 0.5) * size / n).astype(int)
        for n, size in zip(shape, picture.shape[:2], strict=True)
    )
    return picture[np.ix_(rows, columns)][::-1].astype(int)
