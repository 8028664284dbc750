"""Times the installed Python package on the work of `qfringe bench library`, and beside its kernels.

Usage: bench-python.py PROGRAM
"""

import json
import pathlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

import qfringe as qf

WIDE = pathlib.Path(__file__).resolve().parents[1] / "assets/bench/wide.json"


def median_microseconds(call: Callable[[int], object], repeats: int) -> float:
    times = []
    for index in range(repeats):
        start = time.perf_counter()
        call(index)
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def solve_microseconds(name: str) -> float:
    scene = qf.Scene(name)
    return median_microseconds(
        lambda index: qf.solve(scene, epsilon=1.2 + 1e-6 * index, amplitude=3, device="cpu", threads=1), 2000
    )


def main() -> None:
    printed = subprocess.run(
        [sys.argv[1], "bench", "library", "--json"], capture_output=True, check=True
    ).stdout
    kernels = {row["call"]: row["us in kernels"] for row in next(iter(json.loads(printed).values()))}
    calls = {f"qf_solve, {name}": solve_microseconds(name) for name in ("latching", "two-qubits")}
    calls["qf_run, wide"] = median_microseconds(lambda _: qf.run(WIDE, device="cpu", threads=1).values, 9)
    print(f"{'call':22}{'us':>10}{'us in kernels':>15}{'us beyond':>11}{'ratio':>7}")
    for name, whole in calls.items():
        inside = kernels[name]
        print(
            f"{name.replace('_', '.'):22}{whole:10.0f}"
            f"{inside:15.1f}{whole - inside:11.0f}{whole / inside:7.2f}"
        )


if __name__ == "__main__":
    main()
