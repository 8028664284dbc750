"""`run` beside the program, files in both directions, and pictures."""

import gc
import io
import json
import os
import pathlib
import sys

import numpy as np
import pytest
import qfringe as qf
from conftest import ROOT, SMALL
from IPython.core.formatters import DisplayFormatter
from matplotlib import pyplot
from PIL import Image

CURVE = {
    "parameters": {"time": 9},
    "sweep": {"x": {"parameter": "epsilon", "from": 3, "to": -1, "points": 50}},
}
SCENES = {
    "number": {},
    "curve": {**CURVE, "solver": {"method": "jumps"}},
    "many trajectories": {
        "parameters": {"relaxation": 0.1},
        "solver": {"method": "jumps", "trajectories": 500_000},
    },
    "many tiles": qf.Scene("latching", set={"sweep.x.points": 1500, "sweep.y.points": 1000}),
    "jumps": qf.Scene("fringes", set=SMALL),
    "model": qf.Scene("two-qubits", set=SMALL),
    "processed": qf.Scene("lemons", set={"sweep.x.points": 96, "sweep.y.points": 64}),
    "stack": qf.Scene("movie", set={**SMALL, "sweep.z.points": 3, "process": [{"op": "derivative"}]}),
}


def assert_same(first, second):
    assert (first.scene, first.info) == (second.scene, second.info)
    assert first.arrays.keys() == second.arrays.keys()
    assert all(np.array_equal(first.arrays[name], second.arrays[name]) for name in first.arrays)


@pytest.mark.parametrize("name", SCENES)
def test_python_and_the_program_give_the_same_file(program, name):
    pathlib.Path("scene.json").write_text(qf.Scene(SCENES[name]).to_json())
    program("run", "scene.json", "--device", "cpu", "-o", "theirs.npz")
    result = qf.run(SCENES[name], device="cpu", threads=3)
    assert_same(result, qf.load("theirs.npz"))
    result.save("mine.npz")
    program("render", "mine.npz", "-o", "again.npz")
    assert_same(result, qf.load("again.npz"))
    assert (result.stderr is not None) == (
        result.scene["solver"]["method"] == "jumps" and "raw" not in result.arrays
    )
    assert result.values.shape == tuple(
        len(axis) for axis in (result.z, result.y, result.x) if axis is not None
    )


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/data/0.1.0").glob("*.npz")), ids=lambda path: path.stem
)
def test_files_of_the_first_release_open(path):
    with np.load(path) as stored:
        wanted = {name: stored[name] for name in stored if name not in ("scene", "info")}
    arrays = qf.load(path).arrays
    assert arrays.keys() == wanted.keys()
    assert all(np.array_equal(arrays[name], wanted[name]) for name in wanted)


def test_values_outlive_their_result():
    result = qf.run(CURVE)
    values, copy = result.values[3:], result.values[3:].copy()
    del result
    gc.collect()
    qf.run(CURVE, delta=3)
    assert np.array_equal(values, copy)


def test_a_notice_of_process_is_a_warning():
    with pytest.warns(UserWarning, match="outside the map"):
        qf.run("latching", set={**SMALL, "process": [{"op": "cut", "y": 1000}]})


def test_saving_is_whole_or_not_at_all():
    result = qf.run(CURVE)
    pathlib.Path("old.npz").touch(0o600)
    os.symlink("old.npz", "link.npz")
    result.save("link.npz")
    assert os.path.islink("link.npz") and os.stat("old.npz").st_mode & 0o777 == 0o600
    result.arrays["values"] = lambda: "cannot be stored"
    with pytest.raises(Exception, match="pickle|local"):
        result.save("old.npz")
    assert sorted(os.listdir()) == ["link.npz", "old.npz"]
    assert qf.load("old.npz").values.shape == (50,)
    with pytest.raises(qf.SceneError, match="must end in .npz"):
        result.save("map.csv")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"info": json.dumps({"format": 2})}, "upgrade qfringe"),
        ({"info": "[]"}, "not a qfringe result"),
        ({"values": np.zeros(3)}, "shape does not match"),
        ({"values": np.array([None])}, "damaged"),
        ({"values": np.zeros(50, complex)}, "damaged"),
        ({"scene": "{"}, "line 1"),
    ],
)
def test_a_changed_file_is_refused(changes, message):
    qf.run(CURVE).save("good.npz")
    np.savez("bad.npz", **{**np.load("good.npz"), **changes})
    with pytest.raises(qf.SceneError, match=f"bad.npz.*{message}"):
        qf.load("bad.npz")


@pytest.mark.parametrize("kept", [0, 10, 1000])
def test_a_file_that_is_cut_short_is_refused(kept):
    qf.run(CURVE).save("cut.npz")
    os.truncate("cut.npz", kept)
    with pytest.raises(qf.SceneError, match="cut.npz is damaged"):
        qf.load("cut.npz")


def test_xarray_has_named_axes_with_units():
    result = qf.run(
        "flux-qubit", set={**SMALL, "solver.method": "jumps", "measure.mode": "final", "periods": 5}
    )
    array = result.to_xarray()
    assert array.dims == ("amplitude", "epsilon") and array["epsilon"].attrs == {"units": "GHz"}
    point = array.sel(epsilon=result.x[5], amplitude=result.y[2])
    assert (point, point["stderr"]) == (result.values[2, 5], result.stderr[2, 5])
    assert qf.Scene(json.loads(array.attrs["scene"])) == result.scene


def test_plots_show_the_values_as_the_view_says():
    curve = qf.run(CURVE, set={"title": r"$\nosuch$ for 5$", "view.x_label": r"$\nosuch$"})
    (line,) = curve.plot().lines
    assert np.array_equal(line.get_data(), [curve.x[::-1], curve.values[::-1]])
    line.figure.canvas.draw()
    stack = qf.run(SCENES["stack"], set={"view.range": [-1, 2]})
    (mesh,) = stack.plot(frame=2).collections
    assert np.array_equal(mesh.get_array().reshape(10, 24), stack.values[2]) and mesh.get_clim() == (-1, 2)
    pyplot.close("all")


def test_a_plot_has_a_cell_for_every_point():
    log = {"parameter": "amplitude", "from": 0.01, "to": 1, "points": 2, "scale": "log"}
    (mesh,) = qf.run("latching", set={"sweep.x.points": 1, "sweep.y": log}).plot().collections
    corners = mesh.get_coordinates()
    assert np.ptp(corners[0, :, 0]) > 0 and np.allclose(corners[:, 0, 1], [0.001, 0.1, 10])
    pyplot.close("all")


@pytest.mark.parametrize(("ends", "style"), [("auto", {}), ([-0.1, 0.5], {}), ("auto", {"vmin": -2})])
def test_a_diverging_plot_is_white_at_zero(ends, style):
    result = qf.run("latching", set={**SMALL, "view.colormap": "diverging", "view.range": ends})
    (mesh,) = result.plot(**style).collections
    assert min(mesh.to_rgba(0.0)[:3]) > 0.94 and mesh.to_rgba(0.4)[0] > mesh.to_rgba(0.4)[2]
    pyplot.close("all")


def test_saving_names_a_missing_folder():
    with pytest.raises(FileNotFoundError, match="cannot write missing/map.npz"):
        qf.run({}).save("missing/map.npz")


def test_traces_can_be_told_apart():
    first, second = qf.trace({}, samples=3), qf.trace({}, samples=3)
    assert [first, second].index(second) == 1


def shown_in_a_notebook(result):
    png = DisplayFormatter().format(result)[0]["image/png"]
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def test_a_notebook_shows_a_picture():
    assert len(np.unique(shown_in_a_notebook(qf.run(SCENES["model"])).reshape(-1, 3), axis=0)) > 50
    assert pyplot.get_fignums() == []


def test_a_notebook_shows_a_picture_without_matplotlib(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    result = qf.run("latching", set={**SMALL, "view.colormap": "viridis", "view.range": [0, 1]})
    result.values[:] = 0
    result.values[-1, 0] = 1
    pixels = shown_in_a_notebook(result)
    assert (pixels[0, 0].tobytes().hex(), pixels[-1, 0].tobytes().hex()) == ("fde725", "440154")
    curve = qf.run(CURVE)
    peak = np.flatnonzero(shown_in_a_notebook(curve)[0, :, 0] == 0).mean() / 600
    assert peak == pytest.approx((curve.x[curve.values.argmax()] + 1) / 4, abs=0.02)


def test_a_spectrum_is_the_programs_and_files_go_both_ways(program):
    modes = qf.spectrum("fringes", amplitude=3, set={"sweep.x.points": 9}, device="cpu")
    assert modes.quasienergies.shape == modes.values.shape == (9, 2) and modes.x.shape == (9,)
    assert modes.scene["parameters"]["amplitude"] == 3 and "2 branches along 9 epsilon" in repr(modes)
    np.testing.assert_allclose(modes.overlaps.sum(axis=1), 1, atol=1e-3)
    modes.save("saved.npz")
    program("spectrum", "saved.npz", "--device", "cpu", "-o", "computed.npz")
    program("render", "saved.npz", "-o", "rendered.npz")
    for loaded in map(qf.load, ["computed.npz", "rendered.npz"]):
        assert isinstance(loaded, qf.Spectrum) and loaded.arrays.keys() == modes.arrays.keys()
        assert all(np.array_equal(loaded.arrays[name], modes.arrays[name]) for name in modes.arrays)
    with pytest.raises(qf.SceneError, match="epsilon cannot be set"):
        qf.spectrum("fringes", epsilon=1)
