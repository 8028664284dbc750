"""`qfringe fit`, mostly on a Rabi chevron, whose closed form lets SciPy fit the same data."""

import csv
import io
import json
import os
import pty
import signal
import subprocess

import launching
import numpy as np
import pytest
from conftest import PROGRAM, ROOT
from scipy.optimize import least_squares
from scipy.signal import lfilter

FLUX, LENGTH = np.linspace(-1, 1, 25), np.linspace(0.5, 12, 16)
TRUTH = {"delta": 1.3, "slope": 2.6, "centre": 0.21}
RANGES = {"delta": (0.3, 4), "slope": (0.5, 6), "centre": (-0.8, 0.8)}


def chevron(delta, slope, centre, flux=FLUX, length=LENGTH[:, None]):
    rabi = np.hypot(delta, slope * (flux - centre))
    return (delta / rabi * np.sin(rabi * length / 2)) ** 2


def noise(size, shape=(LENGTH.size, FLUX.size), seed=1):
    return np.random.default_rng(seed).normal(0, size, shape)


def free(**ranges):
    return [{"parameter": name, "from": low, "to": high} for name, (low, high) in ranges.items()]


def scene(ranges=RANGES, parameters=None, **fit):
    start = {"delta": 3.5, "slope": 0.7, "centre": -0.6, "epsilon": "slope*(flux - centre)"}
    return {
        "parameters": {**start, **(parameters or {})},
        "data": {"file": "data.npz"},
        "sweep": {"x": {"parameter": "flux"}, "y": {"parameter": "time"}},
        "fit": {"free": free(**ranges), **fit},
    }


def table(text):
    assert text.startswith("parameter,value,stderr\n")
    rows = csv.DictReader(io.StringIO(text))
    return {row["parameter"]: (float(row["value"]), float(row["stderr"] or "nan")) for row in rows}


@pytest.fixture
def fit(qfringe, tmp_path):
    """The table of values, and the messages."""

    def run(values, described, *arguments, axes=None, **options):
        np.savez(tmp_path / "data.npz", **(axes or {"x": FLUX, "y": LENGTH}), values=values)
        (tmp_path / "scene.json").write_text(json.dumps(described))
        done = qfringe("fit", "scene.json", "--quiet", *arguments, **options)
        return table(done.stdout) if done.returncode == 0 else done.stdout, done.stderr

    return run


def by_scipy(residual, start, **options):
    found = least_squares(lambda p: residual(*p).ravel(), start, **options)
    variance = 2 * found.cost / (found.fun.size - found.x.size)
    return found.x, np.sqrt(variance * np.diag(np.linalg.inv(found.jac.T @ found.jac)))


def check_near(found, names, values, errors, within=0.2):
    for name, value, error in zip(names, values, errors, strict=False):
        assert abs(found[name][0] - value) < within * error, name


def check_truth(found, truth):
    for name, value in truth.items():
        assert abs(found[name][0] - value) < 4 * found[name][1] < 0.4 * abs(value), name


def test_from_a_poor_start_it_finds_scipys_values_and_errors(fit, device):
    data = 5 - 2 * chevron(**TRUTH) + noise(0.1)
    found, messages = fit(data, scene(), "--device", device)
    names = [*TRUTH, "fit.gain", "fit.offset"]
    assert list(found) == [*names, "fit.rms"] and not messages
    values, errors = by_scipy(lambda *p: data - p[3] * chevron(*p[:3]) - p[4], [*TRUTH.values(), -2, 5])
    check_near(found, names, values, errors)
    assert all(0.98 < found[name][1] / error < 1.7 for name, error in zip(names, errors, strict=True))
    assert found["fit.rms"][0] == pytest.approx((data - values[3] * chevron(*values[:3])).std(), rel=1e-3)


def test_the_outputs_agree_with_the_table(fit, qfringe, tmp_path):
    data = chevron(**TRUTH) + noise(0.05)
    data[-1, 9:] = np.nan
    found, _ = fit(data, scene(), *(f"--output=best.{ending}" for ending in ("json", "npz", "csv", "svg")))
    check_truth(found, TRUTH)
    assert str(table((tmp_path / "best.csv").read_text())) == str(found)
    best = json.loads((tmp_path / "best.json").read_text())["parameters"]
    assert all(best[name] == found[name][0] for name in TRUTH)
    result = np.load(tmp_path / "best.npz")
    np.testing.assert_allclose(result["values"], chevron(*(best[name] for name in TRUTH)), atol=1e-3)
    np.testing.assert_array_equal(result["data"], data)
    model = found["fit.gain"][0] * result["values"] + found["fit.offset"][0]
    np.testing.assert_allclose(result["residual"], data - model, atol=1e-3)
    np.testing.assert_allclose(np.sqrt(np.diag(result["covariance"])), [found[name][1] for name in TRUTH])
    assert json.loads(qfringe("check", "best.svg").stdout)["parameters"] == best


def test_threads_and_ranks_give_the_same_answer(fit):
    arguments = (chevron(**TRUTH) + noise(0.1), scene(), "--device", "cpu")
    alone = str(fit(*arguments, "--threads", 1)[0])
    assert str(fit(*arguments, "--threads", 3)[0]) == alone
    assert str(fit(*arguments, launcher=launching.mpirun(2))[0]) == alone


def test_complex_data_with_a_background(fit):
    background = noise(1, (LENGTH.size, 1), seed=2) * 1j + (0.4 - 0.2j) * FLUX
    data = (3 - 4j) * chevron(**TRUTH) + background + noise(0.2) + 1j * noise(0.2, seed=3)
    found, messages = fit(data, scene(background=["rows", "slope_x"]))
    check_truth(found, TRUTH)
    assert found["fit.rms"][0] == pytest.approx(0.2, rel=0.15) and not messages


def test_the_robust_loss_withstands_spikes(fit):
    data = chevron(**TRUTH) + noise(0.02)
    data.flat[::23] += 8
    found, _ = fit(data, scene(loss="robust"))
    check_truth(found, {**TRUTH, "fit.gain": 1})
    assert found["delta"][1] < 0.01


def test_errors_allow_for_a_bias_that_wanders_from_row_to_row(fit):
    flux, length, jitter = np.linspace(-1, 1, 120), LENGTH[:, None], 0.02
    data = chevron(1.3, 2.6, 0.21 + noise(jitter, length.shape), flux) + noise(0.002, (length.size, 120))
    found, _ = fit(data, scene({"centre": (-0.8, 0.8)}, TRUTH), axes={"x": flux, "y": LENGTH})
    # The fitted centre is the rows' own, weighted by the squares of their slopes.
    weights = ((chevron(1.3, 2.6, 0.2101, flux) - chevron(1.3, 2.6, 0.21, flux)) ** 2).sum(axis=1)
    scatter = jitter * np.linalg.norm(weights) / weights.sum()
    assert 0.5 < found["centre"][1] / scatter < 2


@pytest.mark.parametrize("inner_loop", ["x", "y"])
def test_errors_allow_for_a_bias_that_walks_at_random(fit, inner_loop):
    flux, length, step = np.linspace(-1, 1, 20), np.linspace(0.5, 8, 60), 0.004
    described, axes, errors = scene({"centre": (0, 0.4)}, TRUTH), {"x": flux, "y": length}, []
    if inner_loop == "y":
        described["sweep"] = {"x": {"parameter": "time"}, "y": {"parameter": "flux"}}
        axes = {"x": length, "y": flux}
    rows = length[:, None]
    for seed in range(12):
        walk = noise(step, rows.shape, seed).cumsum(axis=0)
        data = chevron(1.3, 2.6, 0.21 + walk, flux, rows) + noise(0.005, (60, 20))
        errors.append(fit(data if inner_loop == "x" else data.T, described, axes=axes)[0]["centre"][1])
    # Each step moves all the later rows.
    weights = ((chevron(1.3, 2.6, 0.2101, flux, rows) - chevron(1.3, 2.6, 0.21, flux, rows)) ** 2).sum(axis=1)
    scatter = step * np.linalg.norm(weights[::-1].cumsum()) / weights.sum()
    assert 0.5 < np.mean(errors) / scatter < 2


def test_free_parameters_may_start_at_zero_and_leave_the_first_values_range(fit):
    """The gap of an undriven qubit, in a zone that the free frequency widens."""
    flux = np.linspace(-2, 2, 41)
    folded = np.hypot(flux - 0.3, 1) / 3
    described = {
        "parameters": {"frequency": 2.5, "epsilon": "flux - 0.3", "delta": 0},
        "measure": {"mode": "floquet", "quantity": "gap"},
        "data": {"file": "data.npz"},
        "sweep": {"x": {"parameter": "flux"}},
        "fit": {"free": free(frequency=(2.5, 3.5), delta=(0, 2))},
    }
    gap = 3 * np.abs(folded - np.round(folded))
    found, _ = fit(gap + noise(0.002, flux.shape), described, axes={"x": flux})
    check_truth(found, {"frequency": 3, "delta": 1, "fit.gain": 1})


def test_a_curve_with_slow_noise_and_a_process(fit):
    time, offsets = np.linspace(0.1, 10, 60), np.linspace(-5, 5, 201)[:, None]
    weights = np.exp(-(offsets**2) / 2)
    decay = (weights * chevron(1.3, 0.6, 0, offsets, time)).sum(axis=0) / weights.sum()
    described = {
        "parameters": {"spread": 0.1},
        "bath": {"slow": [{"parameter": "epsilon", "sigma": "spread"}]},
        "data": {"file": "data.npz"},
        "sweep": {"x": {"parameter": "time"}},
        "process": [{"op": "derivative", "along": "x"}],
        "fit": {"free": free(delta=(0.5, 2), spread=(0.1, 1))},
    }
    found, _ = fit(np.gradient(decay, time) + noise(0.005, time.shape), described, axes={"x": time})
    check_truth(found, {"delta": 1.3, "spread": 0.6, "fit.gain": 1})


@pytest.mark.parametrize(
    ("ranges", "parameters", "warning"),
    [
        ({"delta": (0.3, 1.29)}, {}, "delta is at the upper end of its range"),
        ({"delta": (1, 2), "temperature": (0, 1)}, {}, "temperature is not determined"),
        ({"a": (0, 2), "b": (0, 2)}, {"a": 1, "b": 1, "delta": "a + b"}, "a and b are strongly correlated"),
        ({"delta": (-2, 2)}, {}, "a second minimum is nearly as good"),
        ({"delta": (1, 2)}, {"t1": 4}, "times the noise"),
    ],
)
def test_warnings(fit, ranges, parameters, warning):
    _, messages = fit(chevron(**TRUTH) + noise(0.02), scene(ranges, {**TRUTH, **parameters}))
    assert warning in messages


def test_noise_alone_gets_a_warning(fit):
    assert "than chance would" in fit(noise(1), scene())[1]


@pytest.mark.parametrize(
    ("lifetime", "excess", "warning"),
    [(30, (1.02, 1.05), "times the noise"), (90, (0.99, 1.01), "faint pattern")],
)
def test_a_wrong_bath_that_barely_raises_the_residual_gets_a_warning(fit, lifetime, excess, warning):
    flux, length = np.linspace(-1, 1, 240), np.linspace(0.5, 12, 150)[:, None]
    damped = chevron(**TRUTH, flux=flux, length=length) * np.exp(-length / lifetime)
    data = damped + noise(0.13, damped.shape)
    found, messages = fit(data, scene({"delta": (1, 2)}, TRUTH), axes={"x": flux, "y": length[:, 0]})
    assert excess[0] < found["fit.rms"][0] / 0.13 < excess[1] and warning in messages


@pytest.mark.parametrize("axis", [0, 1])
def test_noise_that_a_filter_has_smoothed_along_either_axis_is_no_misfit(fit, axis):
    flux, length = np.linspace(-1, 1, 60), np.linspace(0.5, 12, 50)
    data = chevron(**TRUTH, flux=flux, length=length[:, None])
    data += lfilter([1], [1, -0.8], noise(0.05, data.shape), axis=axis)
    found, messages = fit(data, scene({"delta": (1, 2)}, TRUTH), axes={"x": flux, "y": length})
    check_truth(found, {"delta": 1.3})
    assert not messages


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fit": {"free": free(flux=(0, 1))}}, "frees flux, but it is swept"),
        ({"fit": {"free": free(epsilon=(0, 1))}}, "parameters.epsilon is an expression"),
        ({"fit": {}}, "list them in fit.free"),
        ({"process": [{"op": "transpose"}]}, "changes the axes"),
        ({"solver": {"method": "jumps"}}, "needs the master equation"),
        ({"data": None, "sweep": {}, "parameters": {}, "fit": {}}, "name its file in data.file"),
    ],
)
def test_refusals(fit, change, message):
    printed, messages = fit(chevron(**TRUTH), {**scene(), **change}, status=2)
    assert message in messages and not printed


def test_flat_data_is_refused_and_the_data_is_not_overwritten(fit, tmp_path):
    assert "nothing to fit" in fit(np.ones((LENGTH.size, FLUX.size)), scene(), status=2)[1]
    assert "holds the data" in fit(chevron(**TRUTH), scene(), "-o", "data.npz", status=2)[1]
    np.testing.assert_array_equal(np.load(tmp_path / "data.npz")["values"], chevron(**TRUTH))


def test_ctrl_c_leaves_the_best_so_far(tmp_path):
    slow = ["double-dot", "--set", "bath.basis=instantaneous", "--threads", "1"]
    reader, terminal = pty.openpty()
    words = [PROGRAM, "fit", *slow, "--device", "cpu", "-o", "best.json"]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, stderr=terminal, text=True) as process:
        os.close(terminal)
        shown = b""
        try:
            while b"rms" not in shown:
                shown += os.read(reader, 1000)
            process.send_signal(signal.SIGINT)
            found = table(process.communicate(timeout=120)[0])
        finally:
            process.kill()
            os.close(reader)
    assert process.returncode == 130 and b"searching" in shown
    assert json.loads((tmp_path / "best.json").read_text())["parameters"]["delta"] == found["delta"][0]
    assert np.isnan(found["delta"][1])


def test_the_gallerys_data_is_built_in(qfringe, tmp_path):
    expected = np.loadtxt(ROOT / "scenes/19-double-dot.csv", delimiter=",", skiprows=2)
    printed = qfringe("data", "19-double-dot.csv", "-o", "-").stdout
    np.testing.assert_array_equal(np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1), expected)
    qfringe("run", "double-dot", "--set", "bath.slow=null", "--set", "fit=null", "-o", "dot.npz")
    result = np.load(tmp_path / "dot.npz")
    found = np.stack([*np.meshgrid(result["x"], result["y"]), result["data"]], axis=-1)
    np.testing.assert_array_equal(found.reshape(-1, 3), expected)
    assert json.loads(str(result["info"]))["data"]["value"] == {"name": "current", "unit": "pA"}
