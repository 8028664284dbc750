#!/usr/bin/env python3
"""Times qfringe beside QuTiP and dynamiqs, on the transmon's Floquet modes and on the Ohmic bath.

    scripts/peers/floquet.py [PROGRAM]

qfringe's times are those of `qfringe bench models`. The others solve a few points of the same scenes, and
their errors are the largest there, against qfringe at a tolerance of 1e-7. A peer whose package or GPU is
missing is left out.
"""

import functools
import importlib.util
import json
import os
import sys
from collections.abc import Callable
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # before NumPy loads

import numpy as np
from problem import SCENES, SIGMA_X, SIGMA_Z, STEP_TOLERANCES, Array, first_accurate, largest, timed
from with_qfringe import Qfringe, finished

QUTIP_SIDE, DYNAMIQS_SIDE, SPLINE_POINTS, SIDEBANDS = 5, 32, 129, 25


class Sample:
    """A scene on a coarse grid, with qfringe's values there."""

    def __init__(self, qfringe: Qfringe, name: str, side: int, *edits: str) -> None:
        self.scene: dict[str, Any] = json.loads((SCENES / f"{name}.json").read_text())
        axes = []
        for axis in self.scene["sweep"].values():
            inset = 0.0123 * (axis["to"] - axis["from"])  # off the round values, where modes coincide
            axis.update({"from": axis["from"] + inset, "to": axis["to"] - 2 * inset, "points": side})
            axes.append(np.linspace(axis["from"], axis["to"], side))
        self.x, self.y = (grid.ravel() for grid in np.meshgrid(*axes))
        self.exact = qfringe.run(self.scene, "cpu", "solver.tolerance=1e-7", *edits).values.ravel()

    def transmon(self) -> tuple[Array, Array]:
        still, driven = (term["operator"] for term in self.scene["model"]["hamiltonian"])
        return 2 * np.pi * np.diag(still["diagonal"]), 2 * np.pi * np.array(driven)

    def report(self, what: str, solve: Callable[[], Array]) -> None:
        solve()
        values, seconds = timed(solve, 3)
        a_point, error = 1e6 * seconds / self.x.size, largest(values - self.exact)
        print(f"{what:64} {a_point:10.0f} µs a point, error {error:.1e}", flush=True)


def qutip_transmon(qfringe: Qfringe) -> None:
    import qutip

    sample = Sample(qfringe, "transmon", QUTIP_SIDE)
    still, driven = (qutip.Qobj(matrix) for matrix in sample.transmon())
    phases = np.linspace(0, 1, SPLINE_POINTS)  # a spline, so that no step calls Python

    def overlaps(method: str, tolerance: float) -> Array:
        found = []
        for frequency, amplitude in zip(sample.x, sample.y, strict=True):
            drive = qutip.coefficient(amplitude * np.cos(2 * np.pi * phases), tlist=phases / frequency)
            options = {"method": method, "atol": tolerance, "rtol": tolerance, "nsteps": 100_000}
            basis = qutip.FloquetBasis(
                qutip.QobjEvo([still, [driven, drive]]), 1 / frequency, options=options, precompute=[0]
            )
            found.append(np.max(np.abs(basis.mode(0, data=True).to_array()[1]) ** 2))
        return np.array(found)

    for method in "adams", "tsit5", "vern7", "vern9":

        def errors(tolerance: float, method: str = method) -> Array:
            return overlaps(method, tolerance) - sample.exact

        if tolerance := first_accurate(STEP_TOLERANCES[2:], errors):
            sample.report(
                f"transmon: QuTiP FloquetBasis, {method} at {tolerance:.0e}",
                functools.partial(overlaps, method, tolerance),
            )


def qutip_ohmic(qfringe: Qfringe) -> None:
    """QuTiP has only the secular rates. Their steady state is solved for, which is quicker than evolving."""
    import qutip

    sample = Sample(qfringe, "ohmic", QUTIP_SIDE, "bath.approximation=secular")
    delta, temperature, alpha = (
        sample.scene["parameters"][name] for name in ("delta", "temperature", "alpha")
    )
    phases = np.linspace(0, 2 * np.pi, SPLINE_POINTS)

    def spectrum(w: Array) -> Array:
        return alpha * w / (2 * np.pi) * (w > 0)  # FMESolver multiplies by 2π, and adds the temperature

    def excited() -> Array:
        found = []
        for epsilon, amplitude in zip(sample.x, sample.y, strict=True):
            still = qutip.Qobj(-(epsilon * SIGMA_Z + delta * SIGMA_X) / 2)
            drive = [qutip.Qobj(-SIGMA_Z / 2), qutip.coefficient(amplitude * np.cos(phases), tlist=phases)]
            basis = qutip.FloquetBasis(qutip.QobjEvo([still, drive]), 2 * np.pi)
            solver = qutip.FMESolver(basis, [(qutip.sigmaz(), spectrum)], w_th=temperature, kmax=SIDEBANDS)
            populations = qutip.steadystate(solver.rhs(0)).diag().real
            modes = np.array([basis.mode(t, data=True).to_array() for t in phases[:-1:4]])
            found.append(
                np.mean(np.abs(still.eigenstates()[1][1].full().T.conj() @ modes) ** 2 @ populations)
            )
        return np.array(found)

    sample.report(f"ohmic, secular: QuTiP FMESolver, {SIDEBANDS} sidebands", excited)


def dynamiqs_transmon(qfringe: Qfringe) -> None:
    import dynamiqs as dq
    import jax
    import jax.numpy as jnp

    sample = Sample(qfringe, "transmon", DYNAMIQS_SIDE)
    still, driven = sample.transmon()
    options = {"method": dq.method.Tsit5(rtol=1e-6, atol=1e-6), "progress_meter": False}

    def hamiltonian(frequency: Array, amplitude: Array) -> Array:  # with time in periods
        return still / frequency + dq.modulated(
            lambda t: amplitude / frequency * jnp.cos(2 * jnp.pi * t), driven
        )

    def overlap(frequency: Array, amplitude: Array) -> Array:
        modes = dq.floquet(hamiltonian(frequency, amplitude), 1.0, jnp.zeros(1), **options).modes
        return jnp.max(jnp.abs(modes.to_jax()[0, :, 1, 0]) ** 2)

    solve = jax.jit(jax.vmap(overlap))
    sample.report(
        f"transmon: dynamiqs.floquet, on {jax.default_backend()}", lambda: np.array(solve(sample.x, sample.y))
    )


def main() -> None:
    qfringe = Qfringe(sys.argv[1] if len(sys.argv) > 1 else str(SCENES.parents[1] / "build/qfringe"))
    has_gpu = "gpu:0" in finished([qfringe.program, "devices"]).stdout
    for device in [["cpu", "--threads", "1"], *[["gpu:0"]] * has_gpu]:
        print(finished([qfringe.program, "bench", "models", "--device", *device]).stdout, flush=True)
    if importlib.util.find_spec("qutip"):
        qutip_transmon(qfringe)
        qutip_ohmic(qfringe)
    if has_gpu and importlib.util.find_spec("dynamiqs"):
        dynamiqs_transmon(qfringe)


if __name__ == "__main__":
    main()
