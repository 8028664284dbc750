"""Scenes with a `model`, through every command."""

import io
import json
import signal

import numpy as np
import pytest
from conftest import ROOT
from launching import Background, bits, mpirun

CASES = ROOT / "tests" / "reference" / "models"


def case(name, **changes):
    return {**json.loads((CASES / f"{name}.json").read_text())["scene"], **changes}


def table(text):
    return np.genfromtxt(io.StringIO(text), delimiter=",", names=True)


def cascade(**changes):
    """Level 2 decays to 1 at rate 2, and 1 to 0 at rate 1."""
    jumps = [
        {"operator": [[0, 0, 0], [0, 0, 1], [0, 0, 0]], "rate": 2},
        {"operator": [[0, 1, 0], [0, 0, 0], [0, 0, 0]], "rate": 1},
    ]
    return {"model": {"jumps": jumps}, "initial": "2", "parameters": {"time": 25}, **changes}


@pytest.mark.parametrize("method, slack", [("master", 1e-3), ("jumps", 0.04)])
def test_a_trace_has_each_population_and_the_value(qfringe, method, slack):
    observable = {"operator": [[0, 0, 0], [0, 1, 0], [0, 0, 2]]}
    scene = cascade(measure={"observable": observable}, solver={"method": method, "trajectories": 5000})
    trace = table(qfringe("trace", "-", "--samples", 51, scene=scene).stdout)
    assert trace.dtype.names == ("time", "p0", "p1", "p2", "value")
    assert trace["time"][0] == 0 and trace["time"][-1] == 25
    p2 = np.exp(-2 * trace["time"])
    p1 = 2 * (np.exp(-trace["time"]) - p2)
    for name, want in {"p0": 1 - p1 - p2, "p1": p1, "p2": p2, "value": p1 + 2 * p2}.items():
        np.testing.assert_allclose(trace[name], want, atol=slack, rtol=0)


@pytest.mark.parametrize("method", ["master", "jumps"])
def test_a_long_trace_keeps_its_phase(qfringe, method):
    scene = {
        "model": {"hamiltonian": [{"operator": "X", "coefficient": "0.3 + cos(theta)"}]},
        "parameters": {"periods": 100000.37, "phase": 1},
        "measure": {"observable": {"operator": "Y"}},
        "solver": {"method": method, "trajectories": 3},
    }
    trace = table(qfringe("trace", "-", "--samples", 8, scene=scene).stdout)
    angle = 0.3 * trace["time"] + np.sin(trace["time"] + 1) - np.sin(1)
    np.testing.assert_allclose(trace["value"], -np.sin(2 * angle), atol=1e-3, rtol=0)


def test_the_list_of_jumps_names_each_by_its_index(qfringe, tmp_path):
    scene = cascade(solver={"method": "jumps", "trajectories": 5000})
    qfringe("trace", "-", "--samples", 5, "--jumps", "jumps.csv", scene=scene)
    jumps = table((tmp_path / "jumps.csv").read_text())
    assert list(jumps["trajectory"]) == list(np.repeat(np.arange(5000), 2))
    assert list(jumps["channel"]) == [0, 1] * 5000
    first, second = jumps["time"].reshape(-1, 2).T
    assert first.min() > 0 and (second > first).all()
    assert first.mean() == pytest.approx(0.5, abs=0.04) and (second - first).mean() == pytest.approx(
        1, abs=0.08
    )


@pytest.mark.parametrize("method", ["master", "jumps"])
def test_threads_do_not_change_a_bit(qfringe, method):
    scene = case("two-qubits", solver={"method": method, "trajectories": 600})
    one, three = (qfringe("run", "-", "--device", "cpu", "--threads", n, scene=scene).stdout for n in (1, 3))
    assert one == three


def test_ranks_and_a_checkpoint_do_not_change_a_bit(qfringe, tmp_path):
    scene = case("two-qubits", solver={"method": "jumps", "trajectories": 5000})
    saving = ("--device", "cpu", "--threads", 1, "--checkpoint", "state", "-o", "resumed.npz")
    with Background(tmp_path, scene, *saving) as run:
        run.wait_until(run.is_computing)
        run.process.send_signal(signal.SIGINT)
        run.process.wait()
    qfringe("run", "scene.json", *saving)
    qfringe("run", "scene.json", "--device", "cpu", "-o", "ranks.npz", launcher=mpirun(2))
    assert bits(tmp_path / "resumed.npz") == bits(tmp_path / "ranks.npz")


@pytest.mark.parametrize("isa", ["baseline", "avx2"])
def test_narrower_vectors_give_the_reference(qfringe, isa):
    want = json.loads((CASES / "two-qubits-steady.json").read_text())["values"]
    done = qfringe("run", "-", "--device", "cpu", scene=case("two-qubits-steady"), env={"QFRINGE_ISA": isa})
    np.testing.assert_allclose(table(done.stdout)["value"], want, atol=1e-3, rtol=0)


def test_a_result_holds_its_model(qfringe, tmp_path, device):
    qfringe("run", "-", "--device", device, "-o", "map.npz", "-o", "map.png", scene=case("two-qubits-steady"))
    with np.load(tmp_path / "map.npz") as result:
        assert json.loads(str(result["info"]))["axes"]["y"]["name"] == "j"
        values = result["values"].ravel()
    again = table(qfringe("run", "map.png", "--device", device).stdout)
    assert list(again["value"]) == list(values)


def test_a_fault_between_the_checked_points_stops_the_run(qfringe, tmp_path, device):
    scene = {
        "model": {"jumps": [{"operator": "-", "rate": "abs(epsilon - 37) - 0.5"}]},
        "sweep": {"x": {"parameter": "epsilon", "from": 0, "to": 1000, "points": 1001}},
        "parameters": {"time": 0.01},
    }
    qfringe("check", "-", scene=scene)
    done = qfringe("run", "-", "--device", device, "-o", "out.csv", scene=scene, status=2)
    assert "model.jumps[0].rate turns negative where epsilon = 37" in done.stderr
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize("pole, near", [("1/(t - 3)^2", "at t = 2.99"), ("tan(theta)^2", "at theta = 1.57")])
def test_a_pole_that_uses_up_the_steps_is_named(qfringe, pole, near):
    hamiltonian = [{"operator": "Z", "coefficient": 5}, {"operator": "X", "coefficient": pole}]
    done = qfringe("check", "-", scene={"model": {"hamiltonian": hamiltonian}}, status=2)
    assert "model.hamiltonian[1].coefficient" in done.stderr and near in done.stderr


def beside_a_constant(coefficient, **parameters):
    hamiltonian = [{"operator": "Z", "coefficient": 5}, {"operator": "X", "coefficient": coefficient}]
    return {"model": {"hamiltonian": hamiltonian}, "parameters": parameters}


@pytest.mark.parametrize(
    "coefficient, fault",
    [
        ("cos(exp(t))", "oscillates at"),
        ("sign(cos(exp(t)))", "oscillates at"),
        ("cos(exp(4*theta))", "oscillates at"),
        ("cos(1e8*t)*step(t - 50)", "oscillates at 1e+08 radians per unit of time at t = 5"),
        ("cos(1e9*exp(-(t - 30)^2))", "oscillates at"),
        ("cos(1e9*t)", "oscillates at 1e+09"),
        ("t^5", "is "),
        ("1e9*sin(theta)", "is "),
        ("cos(50*t) + 1e9*step(t - 50)", "is 1e+09"),
    ],
)
def test_steps_that_run_out_late_are_foreseen_and_blamed_on_their_term(qfringe, coefficient, fault):
    done = qfringe("check", "-", scene=beside_a_constant(coefficient), status=2)
    assert "steps" in done.stderr and f"model.hamiltonian[1].coefficient {fault}" in done.stderr


def test_a_large_operator_is_blamed_before_a_large_shift_of_all_levels(qfringe):
    hamiltonian = [{"operator": "I", "coefficient": 1e12}, {"operator": [[0, 1e9], [1e9, 0]]}]
    hamiltonian.append({"operator": "Z", "coefficient": "5*cos(theta)"})
    done = qfringe("check", "-", scene={"model": {"hamiltonian": hamiltonian}}, status=2)
    assert "model.hamiltonian[1]" in done.stderr


def test_a_rate_that_turns_negative_late_is_foreseen(qfringe):
    scene = beside_a_constant("cos(t)", time=1e5)
    scene["model"]["jumps"] = [{"operator": "-", "rate": "1e-6*(9.9e4 - t)"}]
    assert "turns negative where t = 99000" in qfringe("check", "-", scene=scene, status=2).stderr


@pytest.mark.parametrize(
    "coefficient",
    ["cos(t^2)", "sqrt(abs(cos(t)))", "sin(1/(t - 5))", "cos(t) + cos(1e7*t)*step(t - 300)*step(300.1 - t)"],
)
def test_steps_that_crowd_together_within_the_limit_are_allowed(qfringe, coefficient):
    qfringe("check", "-", scene=beside_a_constant(coefficient, periods=200))


@pytest.mark.parametrize("name", ["t", "theta"])
def test_a_pole_at_the_start_is_told_to_take_an_offset(qfringe, name):
    done = qfringe("check", "-", scene=beside_a_constant(f"1/sqrt({name})"), status=2)
    assert f"offset, as in ({name} + 0.001)" in done.stderr
    qfringe("run", "-", scene=beside_a_constant(f"1/sqrt({name} + 0.001)"))
    assert "offset" not in qfringe("check", "-", scene=beside_a_constant(f"1/({name} - 2)"), status=2).stderr


def test_damping_too_weak_for_double_precision_is_reported(qfringe):
    hamiltonian = [
        {"operator": "Z", "coefficient": "0.3 + cos(theta)"},
        {"operator": "X", "coefficient": 0.2},
    ]
    model = {"hamiltonian": hamiltonian, "jumps": [{"operator": "-", "rate": 1e-15}]}
    qfringe("run", "-", scene={"model": model, "measure": {"mode": "steady"}}, status=3)


def test_a_slow_drift_is_followed_to_its_end(qfringe):
    """Strong dephasing slows the mixing to a rate of 4e-9, which no rate in the scene shows."""
    model = {"hamiltonian": [{"operator": "X", "coefficient": 1e-4}], "jumps": [{"operator": "Z", "rate": 5}]}
    done = qfringe("run", "-", scene={"model": model, "measure": {"mode": "steady"}})
    assert table(done.stdout)["value"] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("coupling, rate", [(1e-8, 5), (1, 1e9)])
def test_a_drift_as_faint_as_rounding_is_not_taken_for_rest(qfringe, coupling, rate):
    """The steady value is 0.5, and the population has hardly left 0 when double precision runs out."""
    hamiltonian = [{"operator": "X", "coefficient": coupling}]
    model = {"hamiltonian": hamiltonian, "jumps": [{"operator": "Z", "rate": rate}]}
    qfringe("run", "-", scene={"model": model, "measure": {"mode": "steady"}}, status=3)


def test_a_kernel_is_compiled_once(qfringe, tmp_path, gpu):
    def cached_files(*edits):
        qfringe(
            "run",
            "-",
            "--device",
            gpu,
            *edits,
            scene=case("two-qubits"),
            env={"XDG_CACHE_HOME": str(tmp_path)},
        )
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "qfringe").iterdir()}

    first = cached_files()
    assert first and first == cached_files("--set", "j=0", "--set", "loss=1e-6", "--set", "periods=1000")


def test_without_nvrtc_the_processors_serve(qfringe, tmp_path, gpu):
    scene, env = case("two-qubits"), {"QFRINGE_NVRTC": "missing.so", "XDG_CACHE_HOME": str(tmp_path)}
    done = qfringe("run", "-", scene=scene, env=env)
    assert "using the processors" in done.stderr
    assert done.stdout == qfringe("run", "-", "--device", "cpu", scene=scene).stdout
    assert "needs NVRTC" in qfringe("run", "-", "--device", gpu, scene=scene, env=env, status=1).stderr


def test_the_benchmark_checks_and_reports(qfringe, device):
    tables = json.loads(qfringe("bench", "models", "--quick", "--json", "--device", device).stdout)
    rows, *compiling = tables.values()
    assert [len(table) for table in compiling] == ([2] if device == "gpu" else [])
    assert [row["scene"] for row in rows] == ["two-qubits", "diamonds", "damped", "transmon", "ohmic"]
    assert all(row["ms"] > 0 and row["largest error"] <= 1e-3 for row in rows)
