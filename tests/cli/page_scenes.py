"""Scenes for the page's tests, and the comparison of a download with the program."""

import io
import json
import subprocess

import numpy as np
import pytest
from conftest import PROGRAM

REFUSAL = subprocess.run([PROGRAM, "page", "1", "-o", "/no/folder/a.html"], capture_output=True, text=True)
HAS_PAGES = "built without pages" not in REFUSAL.stderr
needs_pages = pytest.mark.skipif(not HAS_PAGES, reason="built without pages")

SMALL = {
    "title": "Small",
    "parameters": {"delta": 0.5, "relaxation": 0.02, "dephasing": 0.05, "periods": 3},
    "sweep": {
        "x": {"parameter": "epsilon", "from": -4, "to": 4, "points": 48},
        "y": {"parameter": "amplitude", "from": 0, "to": 6, "points": 32},
    },
    "controls": [{"parameter": "delta", "from": 0, "to": 2}, {"parameter": "relaxation", "from": 0, "to": 1}],
}
MARKUP = '</script></title><!--figures--><img src=x onerror="window.injected=1"> &amp; <b>ε</b>'
HOSTILE = {
    **SMALL,
    "title": MARKUP,
    "notes": MARKUP,
    "view": {"x_label": MARKUP, "value_label": MARKUP},
    "controls": [{**control, "label": MARKUP} for control in SMALL["controls"]],
}


def write_measurement(folder, columns, rows):
    """Noisy stripes on a large offset, with their first point missing. Returns a scene for them."""
    x, y = np.linspace(-4, 4, columns), np.linspace(0, 6, rows)
    noise = np.random.default_rng(1).normal(0, 0.3, (rows, columns))
    signal = 5000 + 0.001 * (np.cos(2 * np.pi * x) * (np.abs(x) < y[:, None]) + noise)
    signal[0, 0] = np.nan
    np.savez(folder / "measured.npz", x=x, y=y, signal=signal)
    sweep = {"x": {"parameter": "epsilon"}, "y": {"parameter": "amplitude"}}
    return {**SMALL, "title": "Measured", "data": {"file": "measured.npz"}, "sweep": sweep}


def read_table(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True, ndmin=1)


def assert_agrees(qfringe, browser, scene, *options):
    """Holds the downloaded values against the program's, and returns the largest difference.

    The master equation gets the tolerance alone. Trajectories get their sampling noise too.
    """
    source = {"scene": scene} if isinstance(scene, dict) else {}
    name = "-" if source else scene
    tolerance = json.loads(qfringe("check", name, *options, **source).stdout)["solver"]["tolerance"]
    expected = read_table(qfringe("run", name, *options, **source).stdout)
    found = read_table(browser.download("csv").read_text())
    assert (found.dtype.names, found.shape) == (expected.dtype.names, expected.shape)
    for axis in set(found.dtype.names) - {"value", "stderr"}:
        assert np.allclose(found[axis], expected[axis], rtol=1e-12, atol=1e-12)
    noise = np.hypot(found["stderr"], expected["stderr"]) if "stderr" in found.dtype.names else 0
    difference = np.abs(found["value"] - expected["value"])
    assert (difference <= tolerance + 4 * noise).all(), difference.max()
    return difference.max()
