"""Listed axes and parameters from expressions, through every command."""

import json

import numpy as np
import pytest
from launching import bits, mpirun
from PIL import Image
from results import axis, listed, save_result, spectrum, table, view

pytestmark = pytest.mark.usefixtures("in_scratch_folder")

PHYSICS = {"delta": 0.7, "relaxation": 0.05, "periods": 3}
LABORATORY = {
    "parameters": {**PHYSICS, "epsilon": "lever*(gate - gate0)", "amplitude": "10^(power/20)"}
    | {"lever": 2, "gate0": -412},
    "sweep": {"x": axis("gate", -414, -410, 5), "y": listed("power", [6, -20, 0])},
}
MODEL = {
    "hamiltonian": [
        {"operator": "Z", "coefficient": "-(epsilon + amplitude*cos(theta))/2"},
        {"operator": "X", "coefficient": "-delta/2"},
    ],
    "jumps": [{"operator": "-", "rate": "relaxation"}],
}


def curve(values, **more):
    return {"parameters": {**PHYSICS, "amplitude": 2}, "sweep": {"x": listed("epsilon", values)}, **more}


def sets(*edits):
    return [f"--set={edit}" for edit in edits]


@pytest.fixture
def run(qfringe):
    def solve(scene, *arguments):
        qfringe("run", "-", "-o", "out.npz", *arguments, scene=scene)
        return dict(np.load("out.npz"))

    return solve


@pytest.fixture
def check(qfringe):
    """Returns the resolved scene, which must resolve to itself."""

    def resolve(scene, *edits):
        resolved = json.loads(qfringe("check", "-", *sets(*edits), scene=scene).stdout)
        assert json.loads(qfringe("check", "-", scene=resolved).stdout) == resolved
        return resolved

    return resolve


def test_results_keep_the_order_of_a_list(qfringe, run):
    even = run({**curve([]), "sweep": {"x": axis("epsilon", 0, 3, 4)}})["values"]
    result = run(curve([2, 0, 3, 0, 1]), "-o", "out.csv")
    assert result["x"].tolist() == [2, 0, 3, 0, 1]
    np.testing.assert_allclose(result["values"], even[[2, 0, 3, 0, 1]], atol=1e-6)
    qfringe("render", "out.npz", "-o", "again.csv")
    assert np.genfromtxt("again.csv", delimiter=",", names=True)["epsilon"].tolist() == [2, 0, 3, 0, 1]


@pytest.mark.parametrize("system", [{}, {"model": MODEL}], ids=["qubit", "model"])
def test_expressions_give_the_map_of_their_values(run, system, device):
    sweep = {"x": axis("epsilon", -4, 4, 5), "y": listed("amplitude", [10**0.3, 0.1, 1])}
    plain = run({**system, "parameters": PHYSICS, "sweep": sweep}, "--device", device)
    derived = run({**system, **LABORATORY}, "--device", device)
    assert np.ptp(plain["values"]) > 0.1
    np.testing.assert_allclose(derived["values"], plain["values"], atol=1e-5)


def test_lists_take_units_and_edits(check):
    scene = check({"units": "GHz", "sweep": {"X": {"Parameter": "epsilon", "VALUES": ["5 MHz", "2", 1]}}})
    assert scene["sweep"]["x"] == listed("epsilon", [0.005, 2, 1])
    assert check(scene, "sweep.x.values.1=7 GHz")["sweep"]["x"]["values"] == [0.005, 7, 1]
    even = check(scene, "sweep.x.from=0", "sweep.x.to=1")
    assert even["sweep"]["x"] == axis("epsilon", 0, 1, 256, scale="linear")
    assert check(even, "sweep.x.values=[3, 1]")["sweep"]["x"] == listed("epsilon", [3, 1])


def test_the_longest_list(qfringe, run):
    values = np.random.default_rng(1).uniform(-3, 3, 65536).tolist()
    assert run(curve(values))["x"].tolist() == values
    assert "1 to 65536" in qfringe("check", "-", scene=curve([*values, 0]), status=2).stderr


def test_an_axis_or_an_edit_replaces_an_expression(check, run):
    fixed = check(LABORATORY, "sweep.x=" + json.dumps(axis("delta", 0, 1, 2)), "epsilon=2")["parameters"]
    assert fixed["epsilon"] == 2 and not {"lever", "gate", "gate0"} & set(fixed)
    swept = {**LABORATORY, "parameters": {**LABORATORY["parameters"], "gate": 0}}
    swept["sweep"] = {**LABORATORY["sweep"], "x": axis("epsilon", -4, 4, 5)}
    assert check(swept)["parameters"]["epsilon"] == "lever*(gate - gate0)"
    np.testing.assert_allclose(run(swept)["values"], run(LABORATORY)["values"], atol=1e-6)
    assert check({}, "epsilon=2*J", "J=3")["parameters"]["J"] == 3


@pytest.mark.parametrize(
    ("parameters", "epsilon"),
    [
        ({"Epsilon": "2*DELTA"}, 2),
        ({"epsilon": "a + 1", "a": "b^2", "b": "−3"}, 10),
        ({"epsilon": "J - j", "J": 5, "j": 2}, 3),
        ({"epsilon": "data + fit + w + mod + erf"} | dict.fromkeys(["data", "fit", "w", "mod", "erf"], 1), 5),
        ({"epsilon": "6/s", "s": 3}, 2),
        ({"epsilon": "t1 + time/pi", "relaxation": 0.5, "periods": 2}, 6),
        ({"epsilon": "2e-1*pi/pi"}, 0.2),
    ],
    ids=str,
)
def test_a_trace_shows_the_derived_value(qfringe, check, parameters, epsilon):
    scene = check({"parameters": parameters})
    columns = table(qfringe("trace", "-", "--samples", 2, scene=scene).stdout)
    assert columns["epsilon"][0] == pytest.approx(epsilon, rel=1e-14)


def test_expressions_see_the_scenes_own_numbers(qfringe):
    scene = {"units": "GHz", "parameters": {"epsilon": "2*g + wait", "g": "250 MHz", "wait": "0.002 us"}}
    assert table(qfringe("trace", "-", "--samples", 2, scene=scene).stdout)["epsilon"][0] == 2.5


@pytest.mark.parametrize("system", [{}, {"model": MODEL}], ids=["qubit", "model"])
def test_a_trace_ends_on_its_point_of_the_map(qfringe, run, system):
    scene = {**LABORATORY, **system}
    want = run(scene)["values"][0, 3]
    for edits in (["view.probe=[-411, 6]"], ["gate=-411"], ["epsilon=2", "amplitude=10^0.3"]):
        columns = table(qfringe("trace", "-", "--samples", 3, *sets(*edits), scene=scene).stdout)
        assert columns["p1"][-1] == pytest.approx(want, abs=2e-3)


def swept_u(**parameters):
    return {"parameters": parameters, "sweep": {"x": listed("u", [1, 2, -3, 4])}}


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (curve([]), "sweep.x.values has 0 items"),
        (curve([1, "two"]), 'sweep.x.values[1] is "two"'),
        (curve([1, None]), "sweep.x.values[1]"),
        ({"sweep": {"x": listed("frequency", [1, 0])}}, "sweep.x.values[1] is 0|above 0"),
        ({"sweep": {"x": {**listed("delta", [1]), "points": 1}}}, "sweep.x.points cannot go with values"),
        ({"sweep": {"x": {"parameter": "delta"}}}, "sweep.x.from is missing|unless values"),
        ({"parameters": {"epsilon": "a", "a": "2*b", "b": "a"}}, "cycle a → b → a"),
        ({"parameters": {"t2": "1/dephasing"}}, "cycle t2 → t2"),
        ({"parameters": {"epsilon": "sin(t)"}}, "parameters.epsilon has t at character 5|time"),
        ({"parameters": {"epsilon": "Theta"}}, "parameters.epsilon|time"),
        ({"parameters": {"epsilon": "levr*2", "lever": 1}}, 'unknown name "levr"|"lever"'),
        ({"parameters": {"epsilon": "2*delta", "detla": 1}}, 'parameters.detla is an unknown key|"delta"'),
        ({"parameters": {"epsilon": "2*delta", "seed": 1}}, "parameters.seed is an unknown key|solver.seed"),
        ({"parameters": {"a": "b", "b": 1}}, "parameters.a is an unknown key"),
        ({"parameters": {"epsilon": "2*sin", "sin": 1}}, "reserved"),
        ({"units": "GHz", "parameters": {"epsilon": "2*5 MHz"}}, "a name of its own"),
        ({"units": "GHz", "parameters": {"dephasing": "h", "h": "2*g", "g": "1 MHz"}}, "uses g|ambiguous"),
        (
            {"parameters": {"frequency": "delta - 1"}},
            "parameters.frequency is 0, but must be a number above 0",
        ),
        (swept_u(epsilon="2*delta"), 'sweep.x.parameter is "u", which no expression uses'),
        (swept_u(relaxation="u/10"), "parameters.relaxation is -0.3 where u = -3"),
        (swept_u(epsilon="2*a", a="sqrt(u)"), "parameters.a is not finite where u = -3"),
        (swept_u(t1="u^2", t2="5 - u^2/4"), "where u = 1|at most 2·T1"),
        (swept_u(time="1e9*u^2"), "periods where u = -3"),
        (
            {
                **swept_u(epsilon="u*exp(u*v)"),
                "sweep": {"x": axis("u", 0, 1, 16384), "y": axis("v", 0, 1, 16384)},
            },
            "parameters.epsilon follows several axes",
        ),
        (curve([0, 2, 1], process=[{"op": "derivative"}]), "only rise or only fall"),
        (curve([0, 1, 1], process=[{"op": "derivative"}]), "only rise or only fall"),
        (curve([0, 1.02, 2], process=[{"op": "fourier"}]), "hundredth of a step"),
        (curve([0, 2, 1, 3], process=[{"op": "blur", "x": 1}]), "only rise or only fall"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refusals(qfringe, scene, words):
    message = qfringe("check", "-", scene=scene, status=2).stderr
    assert all(part in message for part in words.split("|")), message


def test_ranges_need_only_hold_point_by_point(check):
    check(swept_u(t1="u^2", t2="2*t1"))
    check(swept_u(frequency="10^(3*u - 6)", time="1e3/frequency", delta="frequency"))


def test_process_on_lists(run, device):
    def processed(values, *steps):
        return run(curve(values, process=steps), "--device", device)

    falling = [3, 2.5, 0.7, 0.6, -1]
    result = processed(falling, {"op": "derivative"})
    np.testing.assert_allclose(result["values"], np.gradient(result["raw"], falling), atol=1e-12)
    result = processed([3, 2.005, 1, 0], {"op": "fourier"})
    np.testing.assert_allclose(result["values"], spectrum(result["raw"][None])[0], atol=1e-6)
    np.testing.assert_allclose(result["x"], np.arange(-2, 2) * np.pi / 2)

    scene = {
        **LABORATORY,
        "sweep": {"x": listed("gate", [-411, -415, -412, -409, -413]), "y": listed("power", [6, -20, 0])},
    }
    result = run({**scene, "process": [{"op": "crop", "x": [-413, -411], "y": [-1, 9]}]}, "--device", device)
    assert result["x"].tolist() == [-411, -412, -413] and result["y"].tolist() == [6, 0]
    assert np.array_equal(result["values"], result["raw"][np.ix_([0, 2], [0, 2, 4])])
    result = run({**scene, "process": [{"op": "cut", "y": -15}]}, "--device", device)
    assert np.array_equal(result["values"], result["raw"][1])


def picture(qfringe, values, sweep, **settings):
    save_result("in.npz", values, sweep=sweep)
    qfringe("render", "in.npz", "-o", "out.png", *view(**settings))
    return np.asarray(Image.open("out.png").convert("L")).astype(int)


def test_a_figure_sorts_its_cells_and_gives_each_its_width(qfringe):
    values = np.arange(8).reshape(2, 4) / 7
    sweep = {"x": listed("epsilon", [7, 0, 3, 1]), "y": listed("amplitude", [5, 1])}
    grey = picture(qfringe, values, sweep, bare=True, colormap="grey", width=95, height=10)
    widths = [10, 15, 30, 40]  # the edges are at -0.5, 0.5, 2, 5 and 9
    for row, shown in ((0, grey[0]), (1, grey[-1])):
        assert np.abs(shown - 255 * np.repeat(values[row, [1, 3, 2, 0]], widths)).max() <= 1.5


@pytest.mark.parametrize("rows", [1, 3])
def test_a_shuffled_list_draws_as_the_even_axis_does(qfringe, rows):
    values, order = np.random.default_rng(1).random((rows, 5)), [3, 0, 4, 1, 2]
    settings = {"panels": ["map", "cut_x"], "probe": [1, 0], "width": 601}
    y = axis("amplitude", 0, 1, rows)
    even = picture(qfringe, values, {"x": axis("epsilon", 0, 4, 5), "y": y}, **settings)
    shuffled = picture(qfringe, values[:, order], {"x": listed("epsilon", order), "y": y}, **settings)
    assert np.mean(even != shuffled) < 0.002  # an edge in the very middle of a pixel may go to either side


def test_guides_follow_the_expressions(qfringe):
    sweep = {"x": axis("gate", -414, -410, 100), "y": axis("power", -10, 12, 100)}
    save_result("in.npz", np.zeros((100, 100)), parameters=LABORATORY["parameters"], sweep=sweep)

    def marked(guide):
        settings = view(bare=True, colormap="grey", range=[0, 1], width=600, height=600, guides=[guide])
        qfringe("render", "in.npz", "-o", "out.png", *settings)
        rows, columns = np.nonzero(np.asarray(Image.open("out.png").convert("L"))[::-1] > 100)
        assert rows.size > 200
        return 2 * (((columns + 0.5) / 6 - 0.5) * 4 / 99 - 2), 10 ** (
            (((rows + 0.5) / 6 - 0.5) * 22 / 99 - 10) / 20
        )

    epsilon, _ = marked("resonances")
    assert np.abs(epsilon - np.round(epsilon)).max() < 0.03 and set(np.round(epsilon)) >= set(range(-3, 4))
    epsilon, amplitude = marked("edge")
    assert np.abs(np.abs(epsilon) - amplitude).max() < 0.05 and amplitude.max() > 3.5


@pytest.mark.parametrize("system", [{}, {"model": MODEL}], ids=["qubit", "model"])
def test_checkpoints_and_ranks(qfringe, tmp_path, system):
    scene = {**LABORATORY, **system, "solver": {"method": "jumps", "trajectories": 4000}}
    saving = ["run", "-", "--device", "cpu", "--checkpoint", "state", "-o", "out.npz"]
    qfringe("run", "-", "--device", "cpu", "-o", "unbroken.npz", scene=scene)
    qfringe(*saving, *sets("solver.trajectories=3000"), scene=scene)
    for other in ("lever=3", "epsilon=lever*(gate0 - gate)", "sweep.y.values=[6, 0, -20]"):
        assert "another scene" in qfringe(*saving, *sets(other), scene=scene, status=2).stderr
    assert "75% is done" in qfringe(*saving, scene=scene, launcher=mpirun(2)).stderr
    assert bits(tmp_path / "out.npz") == bits(tmp_path / "unbroken.npz")
