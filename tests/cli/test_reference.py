"""The values that QuTiP gives for the cases in tests/reference/, by each solver on each device.

scripts/make-reference.py describes a case's keys.
"""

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
    statuses = (0, 3) if case.get("may_be_inaccurate") else (0,)
    arguments = ["run", "-", "-o", "map.npz", "--device", device, *settings]
    done = qfringe(*arguments, scene=case["scene"], env=env, status=statuses)
    result = np.load(tmp_path / "map.npz")
    places = case.get("places", slice(None))
    values = result["values"].ravel()[places]
    allowed = case["scene"].get("solver", {}).get("tolerance", 1e-3)
    if done.returncode == 3:  # and even then the estimate must not understate
        allowed = json.loads(str(result["info"]))["error_estimate"]
    if method == "jumps":
        errors = result["stderr"].ravel()[places]
        allowed = allowed + 5 * errors + 10 / count
        if "deviations" in case:
            np.testing.assert_allclose(errors * np.sqrt(count), case["deviations"], rtol=0.08, atol=1e-3)
    assert values.size == len(case["values"])
    assert np.all(np.abs(values - case["values"]) <= allowed)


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
