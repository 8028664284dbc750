#!/usr/bin/env python3
"""Times qfringe and GQIS on one GPU: two coupled qubits at 512 x 512, as a mean over 40 periods.

    pip install 'gqis[cuda13]'
    scripts/peers/gqis_two_qubits.py [PROGRAM]

Errors are the largest over the map, against qfringe at a tolerance of 1e-8. GQIS runs at its usual setting,
and then with fast math, each integrator at the fewest steps that bring its error under each aim. Times
are medians. GQIS is timed once it has compiled, and its map stays on the GPU. qfringe's times include copying
the maps to the host, and its first map also pays for CUDA's first allocation.
"""

import functools
import json
import os
import pathlib
import statistics
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import cupy
import gqis
import numpy as np
import sympy
from problem import Array, largest, timed
from with_qfringe import Qfringe

CASE = pathlib.Path(__file__).resolve().parents[2] / "tests/reference/models/two-qubits.json"
POINTS, PERIODS, REPEATS, FRAMES, PROCESSES = 512, 40, 3, 40, 9
AIMS = (1e-3, 3e-4, 1e-4, 3e-5)
INTEGRATORS = ("rk4", "tsit5", "dop853")
STEPS_A_PERIOD = [round(32 * 2 ** (k / 4)) for k in range(19)]


def benchmark_scene() -> dict[str, Any]:
    scene: dict[str, Any] = json.loads(CASE.read_text())["scene"]
    scene["parameters"]["periods"] = PERIODS
    for axis in scene["sweep"].values():
        axis["points"] = POINTS
    return scene


def gqis_solver() -> Callable[[str, int, bool], Array]:
    """Returns a function from an integrator, the steps a period and whether to use fast math to the map."""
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

    def solve(integrator: str, steps: int, fast_math: bool) -> Array:
        values = gqis.mesolve_2D(
            hamiltonian,
            {drive: amplitude * sympy.cos(t)},
            jumps,
            sympy.diag(0, 0, 1, 0),
            np.linspace(0, 2 * np.pi * PERIODS, PERIODS * steps + 1),
            var_arrays={epsilon: axes[0], amplitude: axes[1]},
            rho0=sympy.diag(1, 0, 0, 0),
            solver=integrator,
            nvrtc_options=("--use_fast_math",) if fast_math else (),
            return_device=True,
            ignore_non_finite_output=True,
        )
        cupy.cuda.Device().synchronize()
        return values.real.T

    return solve


def time_qfringe(qfringe: Qfringe) -> Array:
    """Prints qfringe's figures, and returns the reference map."""
    run = functools.partial(qfringe.run, benchmark_scene(), "gpu:0")
    print(f"qfringe's first map, with an empty cache: {run().solver_seconds:.2f} s")
    reference = run("solver.tolerance=1e-8").values
    frames = json.dumps({"parameter": "j", "from": 0.3, "to": 0.3, "points": FRAMES})
    error = largest(run(f"sweep.z={frames}").values - reference)
    first, stack = (
        statistics.median(run(*edits).solver_seconds for _ in range(PROCESSES))
        for edits in ([], [f"sweep.z={frames}"])
    )
    report(f"qfringe, mean of a stack of {FRAMES}", error, stack / FRAMES)
    report("qfringe, each map after the first", error, (stack - first) / (FRAMES - 1))
    return reference


def report(settings: str, error: float, seconds: float) -> None:
    print(f"{settings:40} error {error:.1e} {1e3 * seconds:7.2f} ms", flush=True)


def time_gqis(reference: Array) -> None:
    solve = gqis_solver()

    def attempt(aim: float, integrator: str, steps: int, fast_math: bool) -> float:
        """Returns the error, and times the setting if that is within the aim."""
        call = functools.partial(solve, integrator, steps, fast_math)
        error = largest(call().get() - reference)
        if error <= aim:
            report(
                f"GQIS, {integrator}, {steps} steps" + ", fast math" * fast_math,
                error,
                timed(call, REPEATS)[1],
            )
        return error

    attempt(1, "rk4", 256, fast_math=False)
    for integrator in INTEGRATORS:
        aims = list(AIMS)
        for steps in STEPS_A_PERIOD:
            error = attempt(aims[0], integrator, steps, fast_math=True)
            if error <= aims[0]:
                aims = [aim for aim in aims if aim < error]
            if not aims:
                break
        if aims:
            print(f"GQIS's {integrator} does not reach {aims[0]:.0e}: {error:.1e} with {steps} steps")


def main() -> None:
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(XDG_CACHE_HOME=cache, CUDA_CACHE_DISABLE="1")  # so that the first map compiles
        time_gqis(time_qfringe(Qfringe(sys.argv[1] if len(sys.argv) > 1 else "build/qfringe")))


if __name__ == "__main__":
    main()
