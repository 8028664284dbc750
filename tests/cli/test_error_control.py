"""What the program says when a tolerance cannot be met, or a scene is past the solvers' limits."""

import json

import numpy as np
import pytest

LINE = {"x": {"parameter": "epsilon", "from": -3, "to": 3, "points": 9}}


def estimate_of(path):
    return json.loads(str(np.load(path)["info"]))["error_estimate"]


@pytest.mark.parametrize("method", ["master", "jumps"])
def test_the_estimate_is_recorded(qfringe, tmp_path, device, method):
    scene = {"parameters": {"amplitude": 2, "dephasing": 0.1}, "sweep": LINE, "solver": {"method": method}}
    qfringe("run", "-", "-o", "map.npz", "--device", device, scene=scene)
    assert 0 < estimate_of(tmp_path / "map.npz") <= 1e-3


@pytest.mark.parametrize(
    "scene",
    [
        {"parameters": {"amplitude": 2, "periods": 1e9}, "solver": {"precision": "single"}},
        {"parameters": {"amplitude": 2, "periods": 1e9}, "solver": {"tolerance": 1e-9}},
        {"parameters": {"amplitude": 2}, "solver": {"precision": "single", "tolerance": 1e-8}},
        {
            "parameters": {"relaxation": 1e-9},
            "measure": {"mode": "steady"},
            "solver": {"precision": "single"},
        },
        {"parameters": {"amplitude": 2, "relaxation": 1e-30}, "measure": {"mode": "steady"}},
        {
            "parameters": {"amplitude": 3, "frequency": 1e-16, "time": 1000, "phase": 4, "relaxation": 0.01},
            "bath": {"basis": "instantaneous"},
        },
    ],
)
def test_an_unmet_tolerance_exits_3_with_numbers_written(qfringe, tmp_path, device, scene):
    done = qfringe("run", "-", "-o", "map.npz", "--device", device, scene={**scene, "sweep": LINE}, status=3)
    values = np.load(tmp_path / "map.npz")["values"]
    assert "tolerance" in done.stderr
    assert np.all((values >= 0) & (values <= 1))
    assert estimate_of(tmp_path / "map.npz") > scene.get("solver", {}).get("tolerance", 1e-3)


def hop(to, source):
    return np.outer(np.eye(4)[to], np.eye(4)[source])


def leaking_model(detuning):
    """Levels 0 and 1 hold a dark state, unless they are detuned. Level 3 keeps whatever reaches it."""
    bright = hop(0, 2) + 0.7 * hop(1, 2)
    terms = [(bright + bright.T, "0.5 + 0.2*cos(theta)"), (hop(0, 0), "1"), (hop(1, 1), detuning)]
    jumps = [(hop(0, 2), 1), (hop(1, 2), 1), (hop(3, 2), 0.1)]
    return {
        "model": {
            "hamiltonian": [{"operator": a.tolist(), "coefficient": c} for a, c in terms],
            "jumps": [{"operator": a.tolist(), "rate": rate} for a, rate in jumps],
        },
        "measure": {"observable": "p3", "mode": "steady"},
    }


@pytest.mark.parametrize("detuning", [1e-2, 1e-4, 1e-5, 1e-6, 1e-8])
def test_a_slow_leak_is_followed_or_owned_up_to(qfringe, tmp_path, device, detuning):
    scene = leaking_model(1 + detuning)
    allowed = 0 if detuning > 1e-3 else (0, 3)
    done = qfringe("run", "-", "-o", "map.npz", "--device", device, scene=scene, status=allowed)
    assert abs(np.load(tmp_path / "map.npz")["values"] - 1) <= estimate_of(tmp_path / "map.npz")
    assert done.returncode == 0 or "measure.mode to mean" in done.stderr


def test_rounding_that_every_step_repeats_is_in_the_estimate(qfringe, tmp_path, device):
    """At this tolerance the steps' error and single precision's are both near their bounds, with one sign."""
    scene = {
        "parameters": {
            "epsilon": -11.964410058992154,
            "delta": 2.8298162265576132,
            "amplitude": 0.0504600348633749,
            "amplitude2": 0.044584079695378136,
            "frequency": 0.4431255,
            "phase": -9.8695803360026932,
            "phase2": 3.235287978361832,
            "relaxation": 0.00027249387936778866,
            "dephasing": 2.2439366380171633,
        },
        "drive": {"shape": "square", "harmonic": 3},
        "bath": {"basis": "static"},
        "measure": {"mode": "steady", "observable": "p0"},
        "solver": {"tolerance": 0.028383885957295213},
    }
    qfringe("run", "-", "-o", "map.npz", "--device", device, scene=scene)
    assert abs(np.load(tmp_path / "map.npz")["values"] - 0.01993573148) <= estimate_of(tmp_path / "map.npz")


def test_an_exactly_dark_state_is_no_leak(qfringe, device):
    scene = leaking_model(1)
    steady = qfringe("run", "-", "--device", device, scene=scene).stdout
    scene["measure"]["mode"], scene["parameters"] = "final", {"periods": 300}
    late = qfringe("run", "-", "--device", device, scene=scene).stdout
    assert 0.01 < float(late.split()[1]) < 0.5
    assert abs(float(steady.split()[1]) - float(late.split()[1])) <= 2e-3


@pytest.mark.parametrize(("delta", "p1"), [(1e-10, 0.5), (0, 0)])
def test_a_closed_qubit_tunnels_through_a_tiny_gap_in_the_end(qfringe, device, delta, p1):
    scene = {"parameters": {"delta": delta}, "measure": {"mode": "steady"}}
    assert abs(float(qfringe("run", "-", "--device", device, scene=scene).stdout.split()[1]) - p1) <= 1e-3


@pytest.mark.parametrize(
    ("scene", "advice", "change"),
    [
        (
            {"parameters": {"amplitude": 2, "periods": 1e6}, "solver": {"precision": "single"}},
            "solver.precision to auto",
            "solver.precision=auto",
        ),
        (
            {"parameters": {"amplitude": 2, "periods": 1e7}, "solver": {"tolerance": 1e-8}},
            "raise solver.tolerance",
            "solver.tolerance=1e-3",
        ),
        (leaking_model(1 + 1e-8), "measure.mode to mean", "measure.mode=mean"),
    ],
)
def test_the_advice_helps(qfringe, scene, advice, change):
    assert advice in qfringe("run", "-", scene=scene, status=3).stderr
    qfringe("run", "-", "--set", change, scene=scene)


def test_a_looser_tolerance_is_not_advised_where_nothing_is_known(qfringe):
    assert "raise solver.tolerance" not in qfringe("run", "-", scene=leaking_model(1 + 1e-8), status=3).stderr


@pytest.mark.parametrize(
    ("scene", "advice"),
    [
        ({"parameters": {"amplitude": 1e9}}, "raise frequency"),
        ({"parameters": {"amplitude": 1e300}}, "too many steps"),
        (
            {"parameters": {"dephasing": 1e3, "periods": 1e6}, "solver": {"method": "jumps"}},
            "shorten periods",
        ),
    ],
)
def test_too_much_work_is_refused(qfringe, scene, advice):
    assert advice in qfringe("run", "-", scene=scene, status=2).stderr


@pytest.mark.parametrize("scale", [1e-60, 1e12, 1e60])
@pytest.mark.parametrize("method", ["master", "jumps"])
def test_the_unit_of_energy_does_not_matter(qfringe, device, method, scale):
    def value(unit):
        energies = {
            "delta": 0.5,
            "epsilon": 2,
            "amplitude": 3,
            "frequency": 1,
            "temperature": 1,
            "relaxation": 0.1,
        }
        parameters = {name: unit * number for name, number in energies.items()}
        scene = {"parameters": parameters, "bath": {"basis": "static"}, "solver": {"method": method}}
        return float(
            qfringe("run", "-", "--device", device, scene=scene).stdout.splitlines()[1].split(",")[0]
        )

    assert abs(value(scale) - value(1)) <= 1e-5


@pytest.mark.parametrize(("periods", "upper"), [(0.25, 1), (0.2499999999, 0), (0.75, 0), (1000.25, 1)])
def test_the_value_after_a_step_holds(qfringe, device, periods, upper):
    scene = {
        "parameters": {"delta": 0, "amplitude": 1, "periods": periods},
        "drive": {"shape": "square"},
        "measure": {"observable": "upper"},
    }
    assert abs(float(qfringe("run", "-", "--device", device, scene=scene).stdout.split()[1]) - upper) <= 1e-3


def test_the_benchmark_checks_and_reports(qfringe, device):
    tables = json.loads(
        qfringe("bench", "solvers", "variants", "--quick", "--json", "--device", device).stdout
    )
    rows = next(rows for title, rows in tables.items() if title.startswith("Solvers"))
    errors = {row["method"]: row["largest error"] for row in rows if row["scene"] == "wide"}
    assert errors["its kernels"] <= 1e-3
    assert errors["RK4 through every period"] <= 5e-3
    assert all(row["ms"] > 0 for row in rows)
    assert "no section" in qfringe("bench", "nothing", status=2).stderr
