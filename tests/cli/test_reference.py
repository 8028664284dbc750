"""The values that QuTiP gives for the cases in tests/reference/, by each solver on each device."""

import json
import pathlib

import numpy as np
import pytest

CASES = sorted((pathlib.Path(__file__).parents[1] / "reference").glob("*/*.json"))
RUNS = [
    pytest.param(case, method, id=f"{path.parent.name}-{path.stem}-{method}")
    for path in CASES
    for case in [json.loads(path.read_text())]
    for method in case["methods"]
]


def check_case(qfringe, tmp_path, case, method, device, env=None):
    count = min(case.get("trajectories", 20000), 100000)
    settings = ["--set", f"solver.method={method}", "--set", f"solver.trajectories={count}"]
    qfringe("run", "-", "-o", "map.npz", "--device", device, *settings, scene=case["scene"], env=env)
    result = np.load(tmp_path / "map.npz")
    allowed = case["scene"].get("solver", {}).get("tolerance", 1e-3)
    if method == "jumps":
        errors = result["stderr"].ravel()
        allowed = allowed + 5 * errors + 10 / count
        if "deviations" in case:
            np.testing.assert_allclose(errors * np.sqrt(count), case["deviations"], rtol=0.08, atol=1e-3)
    assert result["values"].size == len(case["values"])
    assert np.all(np.abs(result["values"].ravel() - case["values"]) <= allowed)


@pytest.mark.parametrize(("case", "method"), RUNS)
def test_reference(qfringe, tmp_path, case, method, device):
    check_case(qfringe, tmp_path, case, method, device)


@pytest.mark.parametrize("isa", ["baseline", "avx2"])
@pytest.mark.parametrize(
    ("case", "method"),
    [run for run in RUNS if any(word in run.id for word in ("bath-", "tight", "shape-", "-long"))],
)
def test_narrower_vectors(qfringe, tmp_path, case, method, isa):
    check_case(qfringe, tmp_path, case, method, "cpu", env={"QFRINGE_ISA": isa})
