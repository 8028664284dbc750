#!/usr/bin/env python3
"""Times qfringe and GQIS on one GPU: two coupled qubits at 512 x 512, as a mean over 40 periods.

    pip install 'gqis[cuda13]'
    scripts/peers/gqis_two_qubits.py [PROGRAM]

Errors are the largest over the map, against qfringe at a tolerance of 1e-8. Each of GQIS's integrators gets
the fewest steps that bring its error under each aim, and is timed once it is compiled.
"""

import json
import os
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

import gqis  # type: ignore[import-not-found]
import numpy as np
import sympy  # type: ignore[import-not-found, import-untyped, unused-ignore]

CASE = pathlib.Path(__file__).resolve().parents[2] / "tests/reference/models/two-qubits.json"
POINTS, PERIODS, REPEATS, FRAMES = 512, 40, 3, 20
AIMS = (1e-3, 1e-4, 3e-5)
INTEGRATORS = ("rk4", "tsit5", "dop853")
STEPS_A_PERIOD = [round(32 * 2 ** (k / 4)) for k in range(19)]


def benchmark_scene() -> dict[str, Any]:
    scene: dict[str, Any] = json.loads(CASE.read_text())["scene"]
    scene["parameters"]["periods"] = PERIODS
    for axis in scene["sweep"].values():
        axis["points"] = POINTS
    return scene


def run_qfringe(program: str, folder: str, *edits: str) -> tuple[Any, float]:
    """Returns the values and the seconds that the job took, without CUDA's start-up or the writing."""
    output = f"{folder}/map.npz"
    done = subprocess.run(
        [program, "run", "-", "--device", "gpu:0", "-o", output, *(f"--set={edit}" for edit in edits)],
        input=json.dumps(benchmark_scene()),
        env={**os.environ, "XDG_CACHE_HOME": folder, "CUDA_CACHE_DISABLE": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    took = re.search(r"points.* in ([\d.]+) (m?s)", done.stderr)
    if done.returncode or not took:
        sys.exit(done.stderr)
    with np.load(output) as result:
        return result["values"], float(took[1]) * (1e-3 if took[2] == "ms" else 1)


def gqis_solver() -> Callable[[str, int], tuple[Any, float]]:
    """Returns a function from an integrator and the steps a period to the map and its seconds."""
    scene = benchmark_scene()
    j, gap, loss = (scene["parameters"][name] for name in ("j", "gap", "loss"))
    epsilon, amplitude, drive, t = sympy.symbols("epsilon amplitude Drive t", real=True)
    one, x, z = sympy.eye(2), sympy.Matrix([[0, 1], [1, 0]]), sympy.diag(1, -1)
    lower, kron = sympy.Matrix([[0, 1], [0, 0]]), sympy.kronecker_product
    hamiltonian = (
        -(epsilon + drive) / 2 * kron(z, one)
        - (0.8 * epsilon + drive) / 2 * kron(one, z)
        - gap / 2 * kron(x, one)
        - 0.3 * gap * kron(one, x)
        + j * kron(z, z)
    )
    jumps = [loss**0.5 * kron(lower, one), (2 * loss) ** 0.5 * kron(one, lower), 0.01**0.5 * kron(z, one)]
    axes = [np.linspace(axis["from"], axis["to"], POINTS) for axis in scene["sweep"].values()]

    def solve(integrator: str, steps: int) -> tuple[Any, float]:
        times = np.linspace(0, 2 * np.pi * PERIODS, PERIODS * steps + 1)
        start = time.perf_counter()
        values = gqis.mesolve_2D(
            hamiltonian,
            {drive: amplitude * sympy.cos(t)},
            jumps,
            sympy.diag(0, 0, 1, 0),
            times,
            var_arrays={epsilon: axes[0], amplitude: axes[1]},
            rho0=sympy.diag(1, 0, 0, 0),
            solver=integrator,
            ignore_non_finite_output=True,
        )
        return values.real.T, time.perf_counter() - start

    return solve


def time_qfringe(program: str) -> tuple[Any, float]:
    """Prints qfringe's figures. Returns the reference map, and the seconds of a map once it is compiled."""
    frames = json.dumps({"parameter": "j", "from": 0.3, "to": 0.3, "points": FRAMES})
    with tempfile.TemporaryDirectory() as folder:
        values, first = run_qfringe(program, folder)
        cached = run_qfringe(program, folder)[1]
        each = run_qfringe(program, folder, f"sweep.z={frames}")[1] / FRAMES
        reference = run_qfringe(program, folder, "solver.tolerance=1e-8")[0]
    error = np.abs(values - reference).max()
    print(f"qfringe: error {error:.1e}, {1e3 * each:.1f} ms a map in a stack of {FRAMES}")
    print(f"one map in a new process: {first:.2f} s compiling, {1e3 * cached:.0f} ms from the cache")
    return reference, each


def main() -> None:
    reference, own_seconds = time_qfringe(sys.argv[1] if len(sys.argv) > 1 else "build/qfringe")
    solve = gqis_solver()
    print("GQIS          aim  steps    error       ms  over qfringe")
    for integrator in INTEGRATORS:
        aims = list(AIMS)
        for steps in STEPS_A_PERIOD:
            error = float(np.abs(solve(integrator, steps)[0] - reference).max())
            while aims and error <= aims[0]:
                seconds = statistics.median(solve(integrator, steps)[1] for _ in range(REPEATS))
                row = f"{aims.pop(0):7.0e} {steps:6} {error:8.1e} {1e3 * seconds:8.1f}"
                print(f"{integrator:9} {row} {seconds / own_seconds:6.1f}", flush=True)
            if not aims:
                break
        for aim in aims:
            print(f"{integrator:9} {aim:7.0e} not met: {error:.1e} with {steps} steps", flush=True)


if __name__ == "__main__":
    main()
