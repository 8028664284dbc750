"""GQIS on the wide scene. It has fixed steps only, and no quantum jumps."""

import functools
from collections.abc import Callable, Iterator

import cupy
import gqis
import numpy as np
import sympy
from problem import START, Array, Problem, Run, first_accurate, gpu_alone, timed
from with_qfringe import Qfringe

INTEGRATORS = ("rk4", "lserk4", "dp5", "tsit5", "anas5", "ab5", "alshina6", "dop853")
STEPS_A_PERIOD = sorted({round(16 * 2 ** (k / 16)) for k in range(97)})
USUAL_STEPS_A_PERIOD = 256  # as in GQIS's own two-level benchmark
SEARCH_STRIDE = 8


def prepare(
    problem: Problem, integrator: str, steps: int, stride: int = 1, fast_math: bool = True
) -> Callable[[], Array]:
    """Returns the call to time. Its map stays on the GPU, as qfringe's does."""
    epsilon, amplitude, drive, t = sympy.symbols("epsilon amplitude Drive t", real=True)
    symbols = {"epsilon": epsilon, "amplitude": amplitude}
    mesolve = functools.partial(
        gqis.mesolve_2D,
        sympy.Matrix(problem.tunnelling) + (epsilon + drive) * sympy.Matrix(problem.bias),
        {drive: amplitude * getattr(sympy, problem.wave)(problem.frequency * t)},
        [sympy.Matrix(jump) for jump in problem.jumps],
        sympy.Matrix(problem.observable),
        np.linspace(0, problem.duration, problem.periods * steps + 1),
        var_arrays={symbols[name]: axis[::stride].copy() for name, axis in problem.axes.items()},
        rho0=sympy.Matrix(START.astype(int)),
        solver=integrator,
        # anas5 is fitted to one frequency. Its error is largest where the levels are furthest apart.
        solver_frequency=float(np.max(np.abs(problem.epsilon[-1]) + problem.amplitude[-1])),
        nvrtc_options=("--use_fast_math",) if fast_math else (),
        return_device=True,
        ignore_non_finite_output=True,
    )

    def solve() -> Array:
        values = mesolve()
        cupy.cuda.Device().synchronize()
        return values.real

    return solve


def fewest_steps(problem: Problem, exact: Array, integrator: str) -> int | None:
    """What fails on a part of the map fails on the whole, so the search starts on a part."""

    def errors_with(steps: int, stride: int = 1) -> Array:
        return prepare(problem, integrator, steps, stride)() - exact[::stride, ::stride]

    least = first_accurate(STEPS_A_PERIOD, functools.partial(errors_with, stride=SEARCH_STRIDE))
    return first_accurate(STEPS_A_PERIOD[STEPS_A_PERIOD.index(least) :], errors_with) if least else None


def on_wide(qfringe: Qfringe) -> Iterator[Run]:
    qfringe.require_gpu()
    problem = Problem("wide", 64 if qfringe.quick else None)

    def measure(solver: str, integrator: str, steps: int, fast_math: bool) -> Run:
        call = prepare(problem, integrator, steps, fast_math=fast_math)
        call()
        values, seconds = timed(call, 5)
        settings = f"{integrator}, {steps} steps a period" + ", fast math" * fast_math
        return problem.record(solver, settings, seconds, (values - exact).get())

    with gpu_alone():
        accurate = qfringe.exact(problem, "gpu:0")
        values = qfringe.run(problem.scene, "gpu:0").values
        print(f"On the whole of wide, qfringe's largest error is {np.abs(values - accurate).max():.1e}.")
        exact = cupy.asarray(accurate)
        yield measure("GQIS, usual", "rk4", USUAL_STEPS_A_PERIOD, fast_math=False)
        for integrator in INTEGRATORS:
            if steps := fewest_steps(problem, exact, integrator):
                yield measure("GQIS, tuned", integrator, steps, fast_math=True)
            else:
                print(f"GQIS's {integrator} misses the tolerance at {STEPS_A_PERIOD[-1]} steps a period.")
