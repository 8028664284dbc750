"""The window from the command line alone: screenshots, refusals and its benchmark."""

import json

import numpy as np
import pytest
from PIL import Image
from window_fixtures import JUMPS, SCENE

pytest_plugins = ["window_fixtures"]
NO_DISPLAY = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "SDL_VIDEODRIVER": "", "XDG_RUNTIME_DIR": "/nonexistent"}


def test_a_screenshot_waits_for_the_result(display, qfringe, tmp_path):
    env = {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
    options = ["--size", "900x600", "--screenshot", "window.png", "--log", "frames.log"]
    qfringe("view", "-", *JUMPS, *options, scene=SCENE, env=env)
    last = json.loads((tmp_path / "frames.log").read_text().splitlines()[-1])
    x, y, width, height = last["targets"]["map"]
    picture = np.asarray(Image.open(tmp_path / "window.png").convert("L"))
    assert picture.shape == (600, 900) and last["settled"] and last["map"]["trajectories"] == 16
    assert picture[y : y + height, x : x + width].max() == pytest.approx(
        255 * last["map"]["extent"][1], abs=3
    )


def test_without_nvrtc_the_processors_solve_a_model(gpu, qfringe, tmp_path):
    scene = {"model": {"hamiltonian": [{"operator": "X", "coefficient": 0.5}]}, "parameters": {"time": 1}}
    env = {"QFRINGE_NVRTC": "missing.so", "XDG_CACHE_HOME": str(tmp_path)}
    command = ["view", "-", "--screenshot", "window.png", "--log", "frames.log"]
    qfringe(*command, scene=scene, env=env)
    last = json.loads((tmp_path / "frames.log").read_text().splitlines()[-1])
    assert float(last["readout"]) == pytest.approx(np.sin(0.5) ** 2, abs=1e-3)
    assert "warning" in last["targets"]
    assert "needs NVRTC" in qfringe(*command, "--device", gpu, scene=scene, env=env, status=1).stderr


def test_with_no_display_it_says_so(display, qfringe):
    assert "no display" in qfringe("view", status=1, env=NO_DISPLAY).stderr


@pytest.mark.parametrize(
    "arguments", [["--size", "12"], ["--theme", "pink"], ["--screenshot", "a.jpg"], ["no-such-scene"]]
)
def test_bad_arguments_are_refused_before_a_window_opens(display, qfringe, arguments):
    assert arguments[-1] in qfringe("view", *arguments, status=2, env=NO_DISPLAY).stderr


def test_the_benchmark_checks_the_texture(display, qfringe, device):
    env = {"DISPLAY": display, "SDL_VIDEODRIVER": "x11"}
    report = qfringe("bench", "window", "memory", "--quick", "--device", device, env=env).stdout
    assert "equals the solver's values" in report and "endless" in report and "resident" in report
