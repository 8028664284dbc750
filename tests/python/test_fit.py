"""qf.fit, on a Rabi chevron from its closed form."""

import json
import os
import pathlib
import pickle
import signal

import numpy as np
import pytest
import qfringe as qf
import xarray

FLUX, TIME = np.linspace(-1, 1, 21), np.linspace(0.5, 12, 14)
RABI = np.hypot(1.3, 2 * (FLUX - 0.2))
VALUES = 4 + (1.3 / RABI * np.sin(RABI * TIME[:, None] / 2)) ** 2
VALUES += np.random.default_rng(1).normal(0, 0.03, VALUES.shape)
FREE = [{"parameter": "delta", "from": 0.5, "to": 3}, {"parameter": "centre", "from": -0.8, "to": 0.8}]
SCENE = {
    "parameters": {"centre": -0.5, "epsilon": "2*(flux - centre)"},
    "sweep": {"x": {"parameter": "flux"}, "y": {"parameter": "time"}},
    "fit": {"free": FREE},
}
ARRAY = xarray.DataArray(VALUES, {"time": TIME, "flux": FLUX}, ("time", "flux"))


@pytest.fixture(scope="module")
def fitted():
    return qf.fit(SCENE, data=(FLUX, TIME, VALUES), device="cpu")


def test_a_fit_has_values_errors_and_a_scene(fitted):
    assert list(fitted.values) == list(fitted.stderr) == ["delta", "centre"]
    for name, truth in {"delta": 1.3, "centre": 0.2}.items():
        assert abs(fitted.values[name] - truth) < 4 * fitted.stderr[name] < 0.02
        assert fitted.scene["parameters"][name] == fitted.values[name]
    np.testing.assert_allclose(np.sqrt(np.diag(fitted.covariance)), list(fitted.stderr.values()))
    np.testing.assert_allclose([fitted.gain, fitted.offset, fitted.rms], [1, 4, 0.03], atol=0.015)
    np.testing.assert_array_equal(
        qf.run(fitted.scene, device="cpu").arrays["residual"], fitted.result.arrays["residual"]
    )
    assert repr(pickle.loads(pickle.dumps(fitted))) == repr(fitted)


def test_it_agrees_with_the_program_on_a_scene_with_a_file(fitted, program):
    pathlib.Path("lab").mkdir()
    np.savez("lab/map.npz", x=FLUX, y=TIME, other=-VALUES, signal=VALUES)
    described = {**SCENE, "data": {"file": "map.npz", "value": "signal"}}
    pathlib.Path("lab/scene.json").write_text("// with a comment\n" + json.dumps(described))
    rows = [line.split(",") for line in program("fit", "lab/scene.json", "--device=cpu").stdout.split()[1:3]]
    assert {name: float(value) for name, value, _ in rows} == fitted.values
    assert qf.fit("lab/scene.json", device="cpu").values == fitted.values
    other = qf.run(qf.Scene("lab/scene.json"), set={"data.value": "other"})
    np.testing.assert_array_equal(other.arrays["data"], -VALUES)
    with pytest.raises(qf.SceneError, match=r"data\.file is map\.npz, but no such file"):
        qf.fit(described)


@pytest.mark.parametrize(
    "data",
    [ARRAY, ARRAY.T, (FLUX[::-1], list(TIME), VALUES[:, ::-1]), (*np.meshgrid(FLUX, TIME), VALUES)],
    ids=["xarray", "transposed", "falling", "meshgrid"],
)
def test_forms_of_data(fitted, data):
    assert qf.fit(SCENE, data, device="cpu").values == fitted.values


def test_a_saved_fit_keeps_its_data(fitted, program):
    fitted.save("fit.npz")
    program("render", "fit.npz", "-o", "fit.svg", "--set", "view.panels=[data,residual]")
    for scene in ("fit.npz", qf.load("fit.npz").scene):
        np.testing.assert_array_equal(qf.run(scene).arrays["data"], VALUES)


def test_the_plot_shows_the_data_the_fit_and_the_residual(fitted):
    data, model, residual, cut = fitted.plot().axes[:4]
    shown = [ax.collections[0].get_array() for ax in (data, model, residual)]
    np.testing.assert_array_equal(shown[0], VALUES)
    np.testing.assert_allclose(shown[1] + shown[2], VALUES)
    np.testing.assert_array_equal(cut.lines[0].get_ydata(), VALUES[7])


def test_a_complex_curve_with_a_gap_and_a_warning():
    values = np.ma.masked_array(1j * VALUES[:, 12], mask=np.arange(TIME.size) == 3)
    curve = {"sweep": {"x": {"parameter": "time"}}, "fit": {"free": [{**FREE[0], "to": 1.28}]}}
    with pytest.warns(UserWarning, match="delta is at the upper end"):
        fitted = qf.fit(curve, (TIME, values))
    assert np.isnan(fitted.plot().axes[1].lines[0].get_ydata()[3])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ((FLUX, TIME, VALUES.T), r"ask for \(14, 21\); transpose them"),
        ((FLUX, TIME, VALUES.astype(str)), "values must be an array of numbers"),
        (VALUES, "data must be"),
        (ARRAY.drop_vars("flux"), "with coordinates"),
        ((FLUX, VALUES[0]), "no y axis"),
        (tuple(np.random.default_rng(1).random((3, 50))), "on no grid"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(qf.SceneError, match=message):
        qf.fit(SCENE, data)


def test_ctrl_c_gives_the_best_so_far():
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a job in the background starts deaf to it

    def interrupt(done):
        if done > 0:
            os.kill(os.getpid(), signal.SIGINT)

    with pytest.warns(UserWarning, match="best values so far"), pytest.raises(KeyboardInterrupt) as caught:
        qf.fit("double-dot", set={"bath.basis": "instantaneous"}, device="cpu", progress=interrupt)
    assert 8 <= caught.value.values["lever"] <= 50
