"""`trace`: one point through time."""

import json

import numpy as np
import pytest
from results import table

COLUMNS = ("time", "p0", "p1", "sx", "sy", "sz", "upper", "epsilon", "delta")
MAP = {
    "parameters": {"epsilon": 2, "periods": 1},
    "sweep": {"x": {"parameter": "epsilon", "from": -1, "to": 1}},
    "measure": {"mode": "steady"},
}
DECAY = {
    "parameters": {"delta": 0, "relaxation": 1, "time": 30},
    "initial": "1",
    "solver": {"method": "jumps", "trajectories": 4000},
}


def test_a_trace_is_the_rabi_oscillation(qfringe):
    trace = table(qfringe("trace", "-", scene={"parameters": {"time": 7}}).stdout)
    assert trace.dtype.names == COLUMNS
    assert len(trace) == 1000 and trace["time"][0] == 0 and trace["time"][-1] == 7
    np.testing.assert_allclose(trace["p1"], np.sin(trace["time"] / 2) ** 2, atol=1e-3, rtol=0)
    np.testing.assert_allclose(trace["sy"], np.sin(trace["time"]), atol=1e-3, rtol=0)


def test_a_trace_is_in_the_scenes_units(qfringe):
    scene = {"units": "GHz", "parameters": {"delta": "250 MHz", "time": "0.002 us"}}
    trace = table(qfringe("trace", "-", "--samples", 3, scene=scene).stdout)
    assert list(trace["time"]) == [0, 1, 2] and list(trace["delta"]) == [0.25] * 3
    np.testing.assert_allclose(trace["p1"], [0, 0.5, 1], atol=1e-3, rtol=0)


@pytest.mark.parametrize(
    ("edits", "epsilon"),
    [((), 2), (("view.probe=[0.5]",), 0.5), (("epsilon=3",), 3), (("epsilon=3", "view.probe=[0.5]"), 3)],
)
def test_where_a_swept_parameter_comes_from(qfringe, edits, epsilon):
    options = [f"--set={edit}" for edit in edits]
    trace = table(qfringe("trace", "-", "--samples", 2, "--quiet", *options, scene=MAP).stdout)
    assert list(trace["epsilon"]) == [epsilon] * 2


def test_the_record_of_jumps_explains_the_trace(qfringe, tmp_path):
    trace = table(qfringe("trace", "-", "--jumps", "jumps.csv", "--samples", 31, scene=DECAY).stdout)
    jumps = table((tmp_path / "jumps.csv").read_text())
    assert jumps.dtype.names == ("trajectory", "time", "channel")
    assert list(jumps["trajectory"]) == list(range(4000)) and set(jumps["channel"]) == {"relaxation"}
    assert abs(jumps["time"].mean() - 1) < 5 / np.sqrt(4000)
    survivors = [(jumps["time"] > time).mean() for time in trace["time"]]
    np.testing.assert_allclose(trace["p1"], survivors, atol=1e-9, rtol=0)


def test_a_trace_does_not_take_the_maps_labels(qfringe):
    qfringe("trace", "latching", "--samples", 2, "--set", "view.y_label=Mine", "-o", "a.npz")
    view = json.loads(qfringe("check", "a.npz").stdout)["view"]
    assert "x_label" not in view and view["y_label"] == "Mine"


def test_files_hold_the_trace_and_its_point(qfringe, tmp_path):
    options = ["--set", "epsilon=3", "--samples", 9, "--device", "cpu", "--threads", 1]
    done = qfringe("trace", "-", "-o", "a.csv", "-o", "a.npz", "-o", "a.png", *options, scene=MAP)
    assert done.stdout == ""
    text = (tmp_path / "a.csv").read_text()
    assert list(np.load(tmp_path / "a.npz")["p1"]) == list(table(text)["p1"])
    for name in ("a.npz", "a.png"):
        assert json.loads(qfringe("check", name).stdout)["parameters"]["epsilon"] == 3
        assert qfringe("trace", name, "--samples", 9).stdout == text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--samples", "1"), "--samples"),
        (("--set", "detla=1"), "delta"),
        (("--set", "solver.method=master"), "solver.method=jumps"),
        (("--jumps", "./old.csv"), "a file each"),
        (("--jumps", "nowhere/jumps.csv"), "nowhere"),
        (("--jumps", "scene.json"), ".csv"),
        (("-o", "a.xyz"), "xyz"),
        (("--device", "abacus"), "abacus"),
    ],
)
def test_bad_input_touches_no_file(qfringe, tmp_path, options, cause):
    (tmp_path / "old.csv").write_text("precious")
    done = qfringe("trace", "-", "-o", "old.csv", "--jumps", "jumps.csv", *options, scene=DECAY, status=2)
    assert cause in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["old.csv"]
    assert (tmp_path / "old.csv").read_text() == "precious"


@pytest.mark.parametrize(
    ("output", "jumps"), [("-", "/dev/stdout"), ("a.csv", "link.csv"), ("here/a.csv", "a.csv")]
)
def test_one_place_under_two_names_is_not_written_twice(qfringe, tmp_path, output, jumps):
    (tmp_path / "link.csv").symlink_to("a.csv")
    (tmp_path / "here").symlink_to(".")
    done = qfringe("trace", "-", "-o", output, "--jumps", jumps, scene=DECAY, status=2)
    assert "a file each" in done.stderr and done.stdout == "" and not (tmp_path / "a.csv").exists()


@pytest.mark.parametrize("full", ["a.csv", "b.csv", "jumps.csv"])
def test_a_file_that_fails_does_not_cost_the_others(qfringe, tmp_path, full):
    rows = {"a.csv": 5, "b.csv": 5, "jumps.csv": 4000}
    (tmp_path / full).symlink_to("/dev/full")
    done = qfringe(
        "trace", "-", "-o=a.csv", "-o=b.csv", "--jumps=jumps.csv", "--samples=5", scene=DECAY, status=1
    )
    assert done.stderr == f"qfringe: cannot write {full}: No space left on device\n"
    del rows[full]
    assert {name: len(table((tmp_path / name).read_text())) for name in rows} == rows


def test_a_trace_that_misses_the_tolerance_is_written_and_says_so(qfringe):
    scene = {"parameters": {"amplitude": 30, "periods": 1e9}, "solver": {"tolerance": 1e-9}}
    done = qfringe("trace", "-", "--samples", 3, scene=scene, status=3)
    assert len(table(done.stdout)) == 3 and "solver.tolerance" in done.stderr
