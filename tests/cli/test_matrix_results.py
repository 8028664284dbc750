"""The `process` steps, and `qfringe matrix` on results, against NumPy."""

import json

import numpy as np
import pytest
from results import spectrum

SWEEP = {
    "x": {"parameter": "epsilon", "from": -3, "to": 3, "points": 67},
    "y": {"parameter": "amplitude", "from": 3, "to": 0, "points": 23},
}
SCENE = {
    "parameters": {"delta": 0.3, "relaxation": 0.1, "dephasing": 0.3},
    "sweep": SWEEP,
    "measure": {"mode": "steady"},
}


def conjugate(axis):
    return 2 * np.pi * np.fft.fftshift(np.fft.fftfreq(len(axis), abs(axis[1] - axis[0])))


def gaussian(axis, sigma):
    weights = np.exp(-0.5 * ((axis[:, None] - axis) / sigma) ** 2)
    return weights / weights.sum(axis=1, keepdims=True)


def assert_close(got, want, share):
    assert got.shape == want.shape
    np.testing.assert_allclose(got, want, rtol=0, atol=share * np.abs(want).max(), equal_nan=False)


@pytest.fixture
def compute(qfringe, tmp_path):
    def run(name, *options, device="cpu", **changes):
        qfringe("run", "-", "-o", name, "--device", device, *options, scene=SCENE | changes)
        with np.load(tmp_path / name) as result:
            return dict(result)

    return run


@pytest.fixture
def matrix(qfringe, tmp_path):
    def run(*arguments, output="out.npz"):
        qfringe("matrix", *arguments, "-o", output, "--device=cpu")
        with np.load(tmp_path / output) as result:
            return dict(result)

    return run


def test_window_and_fourier_on_each_frame(compute, device):
    sweep = SWEEP | {"z": {"parameter": "delta", "from": 0.2, "to": 0.4, "points": 2}}
    got = compute("a.npz", device=device, sweep=sweep, process=[{"op": "window"}, {"op": "fourier"}])
    centred = got["raw"] - got["raw"].mean(axis=(1, 2), keepdims=True)
    assert_close(got["values"], spectrum(centred * np.outer(np.hanning(23), np.hanning(67))), 1e-5)
    assert_close(got["x"], conjugate(got["raw_x"]), 1e-12)
    assert_close(got["y"], conjugate(got["raw_y"]), 1e-12)


def test_blur_derivative_crop_transpose_and_cut(compute, device):
    steps = [
        {"op": "blur", "x": 0.3, "y": 0.2},
        {"op": "derivative", "along": "y"},
        {"op": "crop", "x": [-1, 2]},
        {"op": "transpose"},
        {"op": "cut", "x": 1.5},
    ]
    got = compute("a.npz", device=device, process=steps)
    x, y = got["raw_x"], got["raw_y"]
    slope = np.gradient(gaussian(y, 0.2) @ got["raw"] @ gaussian(x, 0.3).T, y, axis=0)
    assert_close(got["values"], slope[11, 22:56], 1e-7)
    assert got["x"].tolist() == x[22:56].tolist() and "y" not in got


def test_a_cut_stack_comes_back_from_csv_with_its_frames(qfringe, tmp_path):
    frames = {"parameter": "delta", "from": 0.2, "to": 0.5, "points": 3}
    scene = SCENE | {"sweep": SWEEP | {"z": frames}, "process": [{"op": "cut", "y": 1.5}]}
    assert "--frames" in qfringe("run", "-", "-o", "cut.csv", "-o", "cut.npz", scene=scene).stderr
    assert "--frames" in qfringe("render", "cut.npz", "-o", "again.csv").stderr
    assert "--frames" not in qfringe("render", "cut.npz", "--set=process=null", "-o", "whole.csv").stderr
    qfringe("matrix", "scale", "cut.csv", "--frames", "--by=1", "-o", "bare.npz")
    with np.load(tmp_path / "cut.npz") as cut:
        each_curve = np.abs(np.fft.fftshift(np.fft.fft(cut["values"]), axes=1)) / 67
    for source in (["cut.npz"], ["cut.csv", "--frames"], ["bare.npz"]):
        qfringe("matrix", "fourier", *source, "-o", "out.npz")
        with np.load(tmp_path / "out.npz") as out:
            assert_close(out["values"], each_curve, 1e-5)
            assert out["z"].tolist() == [0.2, 0.35, 0.5] and "y" not in out
    (tmp_path / "plain.csv").write_text("1,2\n3,4\n")
    assert "--frames needs" in qfringe("matrix", "fourier", "plain.csv", "--frames", status=2).stderr


def test_blur_warns_only_where_lines_are_narrow(qfringe):
    scene = SCENE | {"process": [{"op": "blur", "x": 0.3}]}
    narrow = ["--set", "delta=0.01", "--set", "relaxation=1e-3", "--set", "dephasing=0"]
    assert "narrower than its grid" not in qfringe("run", "-", "--device=cpu", scene=scene).stderr
    assert "narrower than its grid" in qfringe("run", "-", "--device=cpu", *narrow, scene=scene).stderr


def test_the_lemons_lie_on_their_curve(qfringe, tmp_path, device):
    """The ridge is at k_A = ±(2/ω)·sin(ω·k_ε/2), with ω = 1."""
    qfringe("run", "lemons", "-o", "lemons.npz", "--device", device)
    with np.load(tmp_path / "lemons.npz") as result:
        values, k_epsilon, k_amplitude = result["values"], result["x"], result["y"]
    curve = np.abs(2 * np.sin(k_epsilon / 2))
    columns = (curve > 0.5) & (np.abs(k_epsilon) < 11)
    assert columns.sum() > 300
    for side in (1, -1):
        rows = side * k_amplitude > 0.25
        ridge = k_amplitude[rows][values[rows][:, columns].argmax(axis=0)]
        assert np.abs(ridge - side * curve[columns]).max() < 2 * (k_amplitude[1] - k_amplitude[0])


@pytest.mark.parametrize("process", [[], [{"op": "fourier"}]])
def test_the_difference_of_two_results_can_be_drawn(compute, matrix, qfringe, tmp_path, process):
    a, b = compute("a.npz", process=process), compute("b.npz", "--set", "delta=0.5", process=process)
    got = matrix("subtract", "a.npz", "b.npz")
    for key in ["values", "raw"] if process else ["values"]:
        np.testing.assert_array_equal(got[key], a[key] - b[key])
    assert got["x"].tolist() == a["x"].tolist()
    assert json.loads(str(got["scene"]))["view"]["colormap"] == "diverging"
    qfringe("render", "out.npz", "-o", "later.png")
    qfringe("matrix", "subtract", "a.npz", "b.npz", "-o", "now.png", "--device=cpu")
    assert (tmp_path / "later.png").read_bytes() == (tmp_path / "now.png").read_bytes()


def test_transpose_and_fourier_become_steps_of_the_scene(compute, matrix):
    a = compute("a.npz")
    turned = matrix("transpose", "a.npz", output="turned.npz")
    np.testing.assert_array_equal(turned["values"], a["values"].T)
    got = matrix("fourier", "turned.npz")
    assert_close(got["values"], spectrum(a["values"].T), 1e-5)
    assert_close(got["x"], conjugate(a["y"]), 1e-12)
    np.testing.assert_array_equal(got["raw"], a["values"])
    assert json.loads(str(got["scene"]))["process"] == [{"op": "transpose"}, {"op": "fourier"}]


def test_a_results_table_keeps_its_axes(compute, matrix, qfringe):
    a = compute("a.npz", "-o", "a.csv", solver={"method": "jumps", "trajectories": 4}, measure={})
    doubled = matrix("add", "a.csv", "a.npz")
    np.testing.assert_array_equal(doubled["values"], 2 * a["values"])
    assert doubled["y"].tolist() == a["y"].tolist() and "stderr" not in doubled
    lines = qfringe("matrix", "transpose", "a.csv", "--device=cpu").stdout.splitlines()
    assert lines[0] == "amplitude,epsilon,value"
    assert [float(cell) for cell in lines[2].split(",")] == [a["y"][1], a["x"][0], a["values"][1, 0]]
    plain = qfringe("matrix", "transpose", "a.csv", "--plain", "--device=cpu").stdout.splitlines()
    np.testing.assert_array_equal(np.loadtxt(plain, delimiter=","), a["values"].T)


def test_masks_of_results_unite(compute, matrix):
    a, b = compute("a.npz"), compute("b.npz", "--set", "frequency=1.4")
    for name in "ab":
        matrix("threshold", f"{name}.npz", "--above", 0.1, output=f"mask_{name}.npz")
    union = matrix("or", "mask_a.npz", "mask_b.npz")["values"]
    np.testing.assert_array_equal(union, (a["values"] > 0.1) | (b["values"] > 0.1))


def test_different_axes_are_noticed_and_log_axes_refused(compute, qfringe):
    compute("a.npz")
    compute("b.npz", "-o", "b.csv", sweep=SWEEP | {"x": SWEEP["x"] | {"from": 0.1, "scale": "log"}})
    assert "different axes" in qfringe("matrix", "add", "a.npz", "b.npz", "--device=cpu").stderr
    for name in ("b.npz", "b.csv"):
        assert "evenly spaced" in qfringe("matrix", "fourier", name, status=2).stderr
