"""qf.load, on measured files that these tests write."""

import json
import pathlib
import sys

import numpy as np
import pytest
import qfringe as qf
from conftest import ROOT

sys.path.append(str(ROOT / "tests" / "cli"))
from measured_files import (
    COMPLEX,
    IMAGINARY,
    PATH,
    REAL,
    ROWS,
    TIDY_FORMS,
    WAYS_TO_OTHER_FILES,
    X,
    Y,
    lines,
    saved,
    text,
    write_with_numbers_elsewhere,
)


def assert_map(found, values, x=X, y=Y):
    for got, expected in zip(found, (x, y, values), strict=True):
        np.testing.assert_array_equal(got, expected, strict=True)


@pytest.mark.parametrize("form", TIDY_FORMS)
def test_each_form_gives_the_map(form):
    write, values = TIDY_FORMS[form]
    write()
    assert_map(qf.load(PATH), values)


def test_choices():
    text("gate (mV),power,a,b\n" + lines(np.column_stack([ROWS, IMAGINARY.ravel()])))()
    with pytest.warns(UserWarning, match="other choices are 'b'"):
        assert_map(qf.load(PATH), REAL)
    assert_map(qf.load(PATH, value=("a", "b")), COMPLEX)
    assert_map(qf.load(PATH, x=2, y="gate", value=4), IMAGINARY.T, Y, X)
    saved(np.savez, a=X, b=Y, c=REAL)()
    assert_map(qf.load(PATH, x="b"), REAL.T, Y, X)


def test_curves_gaps_and_repeats():
    text(lines(ROWS[:6, ::2]))()
    assert_map(qf.load(PATH), REAL[0], y=None)
    text(lines(ROWS[:-1] + [0, 0, 1]) + lines(ROWS[:-1] - [0, 0, 1]))()
    with pytest.warns(UserWarning, match="averaged"):
        assert_map(qf.load(PATH), np.where(REAL[-1, -1] == REAL, np.nan, REAL))


@pytest.mark.parametrize(
    "write",
    [
        text(""),
        text("1\t1,234\n2\t2,345\n"),
        text(lines(ROWS).replace("1.25,20.25", "1.25,2o.25")),
        text(lines(ROWS[:, :2])),
        saved(np.savez, a=Y, b=Y + 1, c=REAL[:, :4]),
    ],
)
def test_an_unclear_file_is_refused(write):
    write()
    with pytest.raises(qf.SceneError, match="qfringe data"):
        qf.load(PATH)


def test_the_program_converts_what_is_not_tidy(program):
    noisy = ROWS + np.random.default_rng(1).uniform(-1e-3, 1e-3, ROWS.shape) * [1, 1, 0]
    text("a,b,I,Q\n" + lines(np.column_stack([noisy, IMAGINARY.ravel()])))()
    with pytest.raises(qf.SceneError, match="no grid"):
        qf.load(PATH)
    program("data", PATH, "-o", "map.npz")
    np.testing.assert_array_equal(qf.load("map.npz").values, COMPLEX)


@pytest.mark.parametrize("kind", WAYS_TO_OTHER_FILES)
def test_a_file_opens_no_other(kind):
    write_with_numbers_elsewhere(kind)
    with pytest.raises(qf.SceneError, match="'signal' names no one array"):
        qf.load(PATH, value="signal")


def test_a_missing_reader_is_named(monkeypatch):
    TIDY_FORMS["labber"][0]()
    monkeypatch.setitem(sys.modules, "h5py", None)
    with pytest.raises(ImportError, match="pip install h5py"):
        qf.load(PATH)


def test_a_result_keeps_its_data(program):
    TIDY_FORMS["csv"][0]()
    sweep = {"x": {"parameter": "epsilon"}, "y": {"parameter": "amplitude"}}
    pathlib.Path("scene.json").write_text(json.dumps({"data": {"file": PATH}, "sweep": sweep}))
    program("run", "scene.json", "-o", "first.npz")
    qf.load("first.npz").save("second.npz")
    arrays = qf.load("second.npz").arrays
    np.testing.assert_array_equal(arrays["data"], REAL)
    np.testing.assert_allclose(arrays["model"] + arrays["residual"], REAL, atol=1e-10)
