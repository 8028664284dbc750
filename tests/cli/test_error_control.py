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
