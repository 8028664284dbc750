"""dynamiqs in single precision: `mepropagator` over one period for wide, and `jssesolve` for classic."""

import functools
from collections.abc import Callable, Iterator

import dynamiqs as dq
import jax
import jax.numpy as jnp
import numpy as np
from problem import STEP_TOLERANCES, Array, Problem, Run, first_accurate, gpu_alone, sampling_noise, timed
from with_qfringe import Qfringe

SAMPLES_A_PERIOD = 32
JUMPS_STEP_TOLERANCE = 1e-4
JUMPS_STEPS_A_PERIOD = 32  # at least: a jump is put at the end of its step
MOST_JUMPS = 24  # a trajectory of classic has about 3


class Model:
    """The operators in dynamiqs's sparse layout, which cannot be made inside a compiled function."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        matrices = problem.tunnelling, problem.bias, *problem.jumps
        self.tunnelling, self.bias, *self.jumps = (dq.asqarray(each + 0j, layout=dq.dia) for each in matrices)

    def hamiltonian(self, epsilon: Array, amplitude: Array) -> dq.TimeQArray:
        wave, frequency = getattr(jnp, self.problem.wave), self.problem.frequency
        return dq.modulated(lambda t: epsilon + amplitude * wave(frequency * t), self.bias) + self.tunnelling


def compiled(function: Callable[..., Array], *arguments: Array) -> Callable[..., Array]:
    program = jax.jit(function).lower(*arguments).compile()
    return lambda *each: program(*each).block_until_ready()


def describe(tolerance: float) -> str:
    return f"Tsit5, tolerance {tolerance:.0e}, on {jax.devices()[0].device_kind}"


def on_wide(qfringe: Qfringe) -> Iterator[Run]:
    problem = Problem("wide", 8 if qfringe.quick else 512)
    model = Model(problem)

    def means(epsilon: Array, amplitude: Array, tolerance: float) -> Array:
        result = dq.mepropagator(
            model.hamiltonian(epsilon, amplitude),
            model.jumps,
            np.linspace(0, problem.period, SAMPLES_A_PERIOD + 1),
            method=dq.method.Tsit5(rtol=tolerance, atol=tolerance),
            save_propagators=False,
            save_extra=lambda _, propagator: propagator.to_jax()[problem.observed],
            progress_meter=False,
        )
        return problem.mean_over_periods(result.extra, result.final_propagator.to_jax())

    grids = jnp.asarray(problem.epsilon), jnp.asarray(problem.amplitude)
    solve = functools.partial(compiled(means, *grids, STEP_TOLERANCES[0]), *grids)
    exact = qfringe.exact(problem, "cpu")
    with gpu_alone():
        tolerance = first_accurate(STEP_TOLERANCES, lambda each: np.asarray(solve(each)) - exact)
        if not tolerance:
            raise RuntimeError("dynamiqs misses the tolerance at every setting")
        values, seconds = timed(lambda: solve(tolerance), 3)
    settings = f"mepropagator, {SAMPLES_A_PERIOD} samples a period, {describe(tolerance)}"
    yield problem.record("dynamiqs", settings, seconds, np.asarray(values) - exact)


def on_classic(qfringe: Qfringe) -> Iterator[Run]:
    problem, count = (Problem("classic", 4), 20) if qfringe.quick else (Problem("classic"), 50)
    model = Model(problem)

    def trajectories(epsilon: Array, amplitude: Array, keys: Array) -> Array:
        steps = dq.method.Tsit5(rtol=JUMPS_STEP_TOLERANCE, atol=JUMPS_STEP_TOLERANCE)
        result = dq.jssesolve(
            model.hamiltonian(epsilon, amplitude),
            model.jumps,
            dq.basis(2, 0),
            np.array([0, problem.duration]),
            keys,
            method=dq.method.Event(steps, dtmax=problem.period / JUMPS_STEPS_A_PERIOD),
            save_states=False,
            nmaxclick=MOST_JUMPS,
        )
        populations = jnp.abs(result.final_state.to_jax()[..., 0]) ** 2
        return populations[..., problem.level] / populations.sum(-1)

    keys = jax.random.split(jax.random.key(1), (problem.epsilon.size, count))
    arguments = jnp.asarray(problem.epsilon.ravel()), jnp.asarray(problem.amplitude.ravel()), keys
    solve = compiled(jax.vmap(trajectories), *arguments)
    exact = qfringe.exact(problem, "cpu").ravel()
    with gpu_alone():
        values, seconds = timed(lambda: solve(*arguments))
    values = np.asarray(values)
    settings = f"jssesolve, Event, {describe(JUMPS_STEP_TOLERANCE)}"
    run = problem.record("dynamiqs", settings, seconds, values.mean(-1) - exact, count)
    run.noise = sampling_noise(values)
    yield run
