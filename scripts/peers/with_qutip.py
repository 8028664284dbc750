"""QuTiP on one core: `propagator` over one period for wide, and `mcsolve`'s solver for classic."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import qutip
from problem import (
    START,
    STEP_TOLERANCES,
    Array,
    Problem,
    Run,
    first_accurate,
    largest,
    sampling_noise,
    timed,
)
from with_qfringe import Qfringe

Options = dict[str, Any]
INTEGRATORS = ("adams", "tsit5", "vern7", "vern9")
SAMPLES_A_PERIOD = (8, 12, 16, 20, 24, 32, 48, 64)
SPLINE_POINTS_A_PERIOD = 1024
CROSS_CHECK_LIMIT = 1e-7


def options_of(integrator: str, tolerance: float) -> Options:
    return {"method": integrator, "atol": tolerance, "rtol": tolerance, "nsteps": 10**6}


def describe(options: Options) -> str:
    return f"{options['method']}, tolerance {options['atol']:.0e}" if options else "default options"


def dense(matrix: Array) -> qutip.Qobj:
    return qutip.Qobj(matrix, dtype="dense")


class Model:
    """What all points share. The drive is a spline, which QuTiP evaluates without calling Python."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        # Integrators step past the end, so the spline has a period to spare.
        times = (
            np.arange((problem.periods + 1) * SPLINE_POINTS_A_PERIOD)
            * problem.period
            / SPLINE_POINTS_A_PERIOD
        )
        self.wave = qutip.coefficient(getattr(np, problem.wave)(problem.frequency * times), tlist=times)
        self.jumps = [dense(jump) for jump in problem.jumps]
        self.hamiltonian = tunnelling, bias = dense(problem.tunnelling), dense(problem.bias)
        self.liouvillian = (
            qutip.liouvillian(tunnelling, self.jumps).to("dense"),
            qutip.liouvillian(bias).to("dense"),
        )

    def over_map(
        self, terms: tuple[qutip.Qobj, qutip.Qobj], solve: Callable[[qutip.QobjEvo], Array]
    ) -> Array:
        constant, bias = terms
        points = zip(self.problem.epsilon.flat, self.problem.amplitude.flat, strict=True)
        values = np.array(
            [solve(qutip.QobjEvo([constant + e * bias, [a * bias, self.wave]])) for e, a in points]
        )
        return values.reshape(self.problem.epsilon.shape + values.shape[1:])

    def means(self, samples: int, options: Options) -> Array:
        times = np.linspace(0, self.problem.period, samples + 1)
        options = {**options, "normalize_output": False}

        def solve(liouvillian: qutip.QobjEvo) -> Array:
            return [each.full() for each in qutip.propagator(liouvillian, times, options=options)]

        maps = self.over_map(self.liouvillian, solve)
        return self.problem.mean_over_periods(maps[..., self.problem.observed, :], maps[..., -1, :, :])

    def finals(self, options: Options) -> Array:
        def solve(liouvillian: qutip.QobjEvo) -> Array:
            state = qutip.mesolve(
                liouvillian, dense(START), [0, self.problem.duration], options=options
            ).final_state
            return state.full().flat[self.problem.observed].real

        return self.over_map(self.liouvillian, solve)

    def trajectories(self, count: int, options: Options) -> tuple[Array, float]:
        """Each trajectory's value, and the seconds without each point's set-up, which 5,000 would share."""
        seeds, seconds = np.random.SeedSequence(1), []
        options = {"nsteps": 10**6, **options, "progress_bar": False, "keep_runs_results": True}
        arguments = qutip.basis(2, 0), [0, self.problem.duration], count

        def solve(hamiltonian: qutip.QobjEvo) -> Array:
            solver = qutip.MCSolver(hamiltonian, self.jumps, options=options)
            result = solver.run(*arguments, e_ops=[dense(self.problem.observable)], seeds=seeds.spawn(count))
            seconds.append(result.stats["run time"])
            return np.real(result.runs_expect)[0, :, -1]

        return self.over_map(self.hamiltonian, solve), sum(seconds)


def accurate_options(solve: Callable[[Options], Array], exact: Array) -> Iterator[Options]:
    """Each integrator at the loosest tolerance that meets qfringe's."""
    for integrator in INTEGRATORS:
        ladder = (options_of(integrator, tolerance) for tolerance in STEP_TOLERANCES)
        if options := first_accurate(ladder, lambda each: solve(each) - exact):
            yield options


def cross_check(qfringe: Qfringe) -> None:
    """The accurate solutions come from qfringe, so QuTiP has to confirm them."""
    wide, classic, tight = Problem("wide", 4), Problem("classic", 3), options_of("vern9", 1e-12)
    # Richardson's extrapolation takes out the trapezoid rule's error.
    coarse, fine = (Model(wide).means(samples, tight) for samples in (128, 256))
    for problem, values in (wide, (4 * fine - coarse) / 3), (classic, Model(classic).finals(tight)):
        difference = largest(values - qfringe.exact(problem, "cpu"))
        print(f"QuTiP confirms the accurate solution of {problem.name} to {difference:.0e}.")
        if not difference <= CROSS_CHECK_LIMIT:
            raise RuntimeError(f"QuTiP and qfringe differ by more than {CROSS_CHECK_LIMIT}")


def on_wide(qfringe: Qfringe) -> Iterator[Run]:
    problem = Problem("wide", 4 if qfringe.quick else 10)
    model, exact = Model(problem), qfringe.exact(problem, "cpu")

    def measure(solver: str, samples: int, options: Options) -> Run:
        values, seconds = timed(functools.partial(model.means, samples, options), 3)
        settings = f"propagator, {samples} samples a period, {describe(options)}"
        return problem.record(solver, settings, seconds, values - exact)

    yield measure("QuTiP, usual", SAMPLES_A_PERIOD[-1], {})
    samples = first_accurate(
        SAMPLES_A_PERIOD, lambda each: model.means(each, options_of("vern7", 1e-8)) - exact
    )
    if not samples:
        raise RuntimeError("QuTiP misses the tolerance at every number of samples")
    for options in accurate_options(functools.partial(model.means, samples), exact):
        yield measure("QuTiP, tuned", samples, options)


def on_classic(qfringe: Qfringe) -> Iterator[Run]:
    problem, count = (Problem("classic", 2), 4) if qfringe.quick else (Problem("classic", 4), 32)
    model, exact = Model(problem), qfringe.exact(problem, "cpu")

    def measure(solver: str, options: Options) -> Run:
        values, seconds = model.trajectories(count, options)
        run = problem.record(solver, f"mcsolve, {describe(options)}", seconds, values.mean(-1) - exact, count)
        run.noise = sampling_noise(values)
        return run

    yield measure("QuTiP, usual", {})
    # Noise would hide the integrator's error in trajectories, so its tolerance is set on the master equation.
    for options in accurate_options(model.finals, exact):
        yield measure("QuTiP, tuned", options)


def on_both(qfringe: Qfringe) -> Iterator[Run]:
    cross_check(qfringe)
    yield from on_wide(qfringe)
    yield from on_classic(qfringe)
