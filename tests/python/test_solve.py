"""`solve` and `trace`, against closed forms, sweeps and SciPy's fit."""

import numpy as np
import pytest
import qfringe as qf
from conftest import SMALL
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

PRECESSION = {"parameters": {"delta": 0.7, "time": 9}, "solver": {"tolerance": 1e-8}}
DECAY = {"parameters": {"delta": 0, "time": 2}, "initial": "1", "solver": {"tolerance": 1e-7}}


def rabi(delta, epsilon, time):
    splitting = np.hypot(delta, epsilon)
    return (delta / splitting * np.sin(splitting * time / 2)) ** 2


def assert_close(got, wanted, tolerance):
    assert np.shape(got) == np.shape(wanted)
    assert_allclose(got, wanted, rtol=0, atol=tolerance, equal_nan=False)


@pytest.mark.parametrize(
    ("delta", "epsilon", "time"),
    [
        (0.5, 1, 3),
        ([0.5], np.float32(1), np.arange(5)),
        (np.linspace(0.1, 2, 4)[:, None, None], np.linspace(-3, 3, 21)[::-3, None], [7, 1, 4]),
        (np.asfortranarray([[1.0, 2, 3], [4, 5, 6]]), np.array([1, 2, 3], ">f8"), range(3)),
        (1, np.zeros((0, 3)), [1, 2, 3]),
        (1, np.random.default_rng(1).normal(size=70_000), 2),
        (1, np.linspace(-3, 3, 700), np.linspace(0, 9, 100)[:, None]),
    ],
)
def test_arguments_broadcast(delta, epsilon, time):
    got = qf.solve(PRECESSION, delta=delta, epsilon=epsilon, time=time)
    assert_close(got, rabi(*(np.asarray(each, float) for each in (delta, epsilon, time))), 1e-8)


@pytest.mark.parametrize("name", ["latching", "two-qubits", "flux-qubit"])
def test_points_agree_with_the_sweep(name):
    result = qf.run(name, set=SMALL)
    x, y = (result.info["axes"][key]["name"] for key in "xy")
    tolerance = result.scene["solver"]["tolerance"]
    assert_close(qf.solve(name, **{x: result.x, y: result.y[:, None]}), result.values, 2 * tolerance)


def test_a_parameter_replaces_its_partner():
    scene = qf.Scene(DECAY, relaxation=1)
    assert_close(qf.solve(scene, t1=[1, 4]), np.exp([-2, -0.5]), 1e-7)
    assert_close(qf.solve(scene), np.exp(-2), 1e-7)


def test_a_default_that_loses_its_effect_brings_no_warning():
    assert_close(qf.solve({"model": qf.model("X")}, time=[1, 2]), np.sin([1, 2]) ** 2, 1e-3)


def test_values_may_have_units_even_where_they_are_swept():
    as_text = qf.solve("flux-qubit", epsilon="500 MHz", amplitude=[1, 2])
    assert_close(as_text, qf.solve("flux-qubit", epsilon=0.5, amplitude=[1, 2]), 0)


def test_set_reaches_a_parameter_that_is_named_like_an_option():
    scene = {**PRECESSION, "model": qf.model([("X", "-device/2"), ("Z", "-samples/2")])}
    scene["parameters"] = {"time": 9}
    got = qf.solve(scene, set={"device": [0.3, 0.4], "samples": 1, "initial": "0"}, device="cpu")
    assert_close(got, rabi(np.array([0.3, 0.4]), 1, 9), 1e-8)
    motion = qf.trace(scene, set={"device": 0.3, "samples": 1}, samples=7)
    assert_close(motion["p1"], rabi(0.3, 1, np.linspace(0, 9, 7)), 1e-8)


def test_what_is_only_swept_needs_a_value():
    with pytest.raises(qf.SceneError, match="amplitude needs a value"):
        qf.solve("latching", epsilon=1)
    own = qf.Scene(
        {"model": qf.model([("X", "gap")]), "sweep": {"x": {"parameter": "gap", "from": 0, "to": 1}}}
    )
    with pytest.raises(qf.SceneError, match="gap needs a value"):
        qf.solve(own, set={"measure.mode": "mean"})
    given = {**PRECESSION, "sweep": {"x": {"parameter": "delta", "from": 0, "to": 1}}}
    assert_close(qf.solve(given), rabi(0.7, 0, 9), 1e-8)


def test_expressions_follow_their_parameters():
    scene = {
        **PRECESSION,
        "parameters": {"time": 9, "lever": 2, "gate0": -4, "epsilon": "lever*(gate - gate0)"},
        "sweep": {"x": {"parameter": "gate", "values": [-5, -3, -4]}},
    }
    gate = np.array([-3.5, -5, -4.2])
    assert_close(
        qf.solve(scene, gate=gate, lever=[[1], [3]]), rabi(1, np.array([[1], [3]]) * (gate + 4), 9), 1e-8
    )
    assert_close(qf.solve(scene, epsilon=gate), rabi(1, gate, 9), 1e-8)
    assert_close(qf.run(scene, set={"sweep.x.values": gate}).values, rabi(1, 2 * (gate + 4), 9), 1e-8)
    with pytest.raises(qf.SceneError, match="gate needs a value"):
        qf.solve(scene, lever=1)
    with pytest.raises(qf.SceneError, match="gate has no effect"):
        qf.solve(scene, epsilon=1, gate=gate)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"delta": [1, 2], "epsilon": [1, 2, 3]}, r"do not broadcast together: delta \(2,\), epsilon \(3,\)"),
        ({"delta": [1, np.nan]}, "delta is nan at point 1"),
        ({"delta": -np.inf}, "delta is -inf"),
        ({"delta": 1j}, "complex128"),
        ({"delta": [1, None]}, "type object"),
        ({"delta": ["1", "2"]}, "must be a real number"),
        ({"delta": [[1, 2], [3]]}, "delta"),
        ({"delta": np.ma.array([1, 2], mask=[0, 1])}, "masked"),
        ({"delta": True}, "bool"),
        ({"delta": np.zeros(2**16), "epsilon": np.zeros((2**16, 1))}, r"at most 2\*\*30 points"),
        ({"delat": [1, 2]}, 'did you mean "delta"'),
        ({"frequency": [1, 0]}, "frequency"),
        ({"t1": [3, 1], "t2": 3}, "2·T1"),
        ({"t1": 1, "relaxation": 1}, "both set the same thing"),
        ({"amplitude": [1] * 30 + [1e12] + [1] * 40}, "steps"),
        ({"delta": 1, "set": {"delta": 2}}, "both in set and as a keyword"),
        ({"set": "delta=1"}, "set must be a dict"),
        ({"threads": -1}, "threads is -1"),
        ({"threads": 1.5}, "threads is 1.5"),
        ({"threads": 10**6}, "threads is 1000000"),
        ({"device": 0}, "device is 0"),
        ({"device": "tpu"}, '"tpu"'),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(qf.SceneError, match=message):
        qf.solve(PRECESSION, **arguments)


def test_a_missed_tolerance_warns_at_the_caller():
    with pytest.warns(qf.AccuracyWarning, match="solver.precision") as caught:
        value = qf.solve(PRECESSION, set={"solver.precision": "single"})
    assert caught[0].filename == __file__
    assert_close(value, rabi(0.7, 0, 9), 1e-4)


@pytest.mark.parametrize("compute", [qf.solve, qf.run, qf.trace])
def test_too_few_levels_warn_at_the_caller(compute):
    lowering = np.diag(np.sqrt([1, 2, 3, 4]), 1)
    with pytest.warns(UserWarning, match="top level is populated") as caught:
        compute({"model": qf.model([lowering + lowering.T]), "parameters": {"time": 2}})
    assert [warning.filename for warning in caught] == [__file__]


def test_least_squares_recovers_t1_t2_and_the_gap():
    scene = qf.Scene({"parameters": {"periods": 12}, "measure": {"mode": "mean"}})
    points = {"epsilon": np.linspace(-3, 3, 61), "amplitude": np.array([[1.0], [2.5], [4]])}
    truth = {"t1": 60, "t2": 15, "delta": 0.3}
    data = qf.solve(scene, set={"solver.tolerance": 1e-8}, **points, **truth)

    def residuals(guess):
        return (qf.solve(scene, **points, **dict(zip(truth, guess, strict=True))) - data).ravel()

    found = least_squares(residuals, [40, 20, 0.25], bounds=([20, 1, 0], [500, 40, 1]))
    assert_allclose(found.x, list(truth.values()), rtol=0.01)


def test_a_trace_has_the_columns_of_the_program(program):
    program("trace", "latching", "--set", "epsilon=2", "--samples", "50", "-o", "trace.npz")
    motion, stored = qf.trace("latching", epsilon=2, samples=50), qf.load("trace.npz")
    assert list(motion) == list(stored) == ["time", "p0", "p1", "sx", "sy", "sz", "upper", "epsilon", "delta"]
    assert all(np.array_equal(motion[name], stored[name]) for name in stored)
    assert (motion.scene, motion.info) == (stored.scene, stored.info)
    motion.save("mine.npz")
    program("render", "mine.npz", "-o", "mine.csv")
    assert_close(np.genfromtxt("mine.csv", delimiter=",", names=True)["sx"], motion["sx"], 0)


@pytest.mark.parametrize("samples", [1, 10**8, 2**70, "9", None])
def test_bad_samples(samples):
    with pytest.raises(qf.SceneError, match="samples is"):
        qf.trace({}, samples=samples)


def test_slow_noise_with_a_sigma_for_each_point():
    """Ramsey fringes decay as exp(-sigma^2 t^2 / 2)."""
    scene = {
        "parameters": {"delta": 0, "epsilon": 1},
        "initial": [1, 0, 0],
        "measure": {"observable": "sx"},
        "bath": {"slow": [{"parameter": "epsilon", "sigma": "width"}]},
    }
    width, time = np.array([[0], [0.1], [0.4]]), np.linspace(0, 12, 7)
    wanted = np.cos(time) * np.exp(-((width * time) ** 2) / 2)
    assert np.abs(qf.solve(scene, width=width, time=time) - wanted).max() <= 1e-3
    assert np.abs(qf.trace(scene, width=0.4, time=12, samples=7)["sx"] - wanted[2]).max() <= 1e-3
