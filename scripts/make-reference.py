#!/usr/bin/env python3
"""Computes the cases in tests/reference/ with QuTiP. It needs the packages of scripts/reference-tools.txt.

A case is a JSON file. To add one, write all but its numbers, and run this on it.

  why, methods, scene  what it shows, the solvers that it tests, and the scene
  values               the right values, with x fastest
  places               optional: the indices of the only points that `values` lists
  deviations           optional: the standard deviation between trajectories, by mcsolve; begin with []
  trajectories         optional: how many the tests use
  may_be_inaccurate    optional: qfringe may give up, with exit status 3

Stored numbers are kept where they agree: values to a hundredth of the scene's tolerance, and deviations to
five standard errors.
"""

import argparse
import functools
import itertools
import json
import math
import pathlib
import sys
from collections.abc import Callable

import numpy as np
import qutip
import scipy.linalg
from qutip_scene import Array, Coefficient, Json, Operator, System, points_of, system_at

CASES = pathlib.Path(__file__).resolve().parents[1] / "tests/reference"
# D[L] is the sum of L[a] * conj(L[b]) * DISSIPATORS[a, b], over the four entries of a qubit's L.
ENTRIES = [qutip.Qobj(each.reshape(2, 2)) for each in np.eye(4)]
DISSIPATORS = np.array([[qutip.lindblad_dissipator(a, b).full() for b in ENTRIES] for a in ENTRIES])


def varies(item: Operator | Coefficient) -> bool:
    return callable(item) and not isinstance(item, qutip.Qobj)


def flat(matrix: Array) -> Array:
    """By columns, as QuTiP's superoperators take it."""
    return matrix.ravel("F")


def widened(superoperator: Array | float, reading: Array | float, size: int) -> qutip.Qobj:
    matrix = np.zeros((size, size), complex)
    matrix[:-1, :-1], matrix[-1, :-1] = superoperator, reading
    return qutip.Qobj(matrix, copy=False)


class Evolution:
    """Acts on the flattened density matrix, with the observable's integral as one more component."""

    def __init__(self, system: System) -> None:
        self.system = system
        self.start = np.append(flat(system.start.full()), 0)
        size, seen = self.start.size, system.observable
        terms = [(qutip.liouvillian, *term) for term in system.hamiltonian]
        terms += [(qutip.lindblad_dissipator, *term) for term in system.jumps if term[1]]
        self.fixed_part = widened(0, 0 if varies(seen) else flat(seen.full()).conj(), size)
        self.driven_parts, self.moving_jumps = [], []
        for rule, operator, factor in terms:
            if varies(operator):
                self.moving_jumps.append((operator, factor))
            elif varies(factor):
                self.driven_parts.append((widened(rule(operator).full(), 0, size), factor))
            else:
                self.fixed_part += factor * widened(rule(operator).full(), 0, size)
        self.moves = bool(self.moving_jumps) or varies(seen)
        self.constant = not self.moves and not self.driven_parts

    def moving_part(self, t: float) -> qutip.Qobj:
        """What follows the qubit's instantaneous basis."""
        weights, seen = np.zeros((4, 4), complex), self.system.observable
        for operator, rate in self.moving_jumps:
            jump = operator(t)
            weights += rate * np.outer(jump, jump.conj())
        reading = flat(seen(t)).conj() if varies(seen) else 0
        return widened(np.einsum("ab,abij", weights, DISSIPATORS), reading, self.start.size)

    def generator(self, first: float = 0, last: float = math.inf) -> qutip.QobjEvo:
        """Outside these times, it keeps the value that it has at the nearer."""

        def held(function: Callable[[float], Operator]) -> Callable[[float], Operator]:
            return lambda t: function(min(max(t, first), last))

        driven = [[part, held(factor)] for part, factor in self.driven_parts]
        return qutip.QobjEvo([self.fixed_part, *driven, *[held(self.moving_part)] * self.moves])

    def between_corners(self, first: float, last: float) -> Array:
        if self.constant:
            return (self.fixed_part * (last - first)).expm().full()
        margin = min(1e-14 * self.system.period, (last - first) / 2)
        error = 1e-14 if self.system.periods > 1000 else 1e-12
        options = {
            "method": "vern9",
            "atol": error,
            "rtol": error,
            "nsteps": 10**7,
            "normalize_output": False,
        }
        hamiltonian = 1j * self.generator(first + margin, last - margin)
        identity = qutip.qeye(self.start.size, dtype="dense")
        return qutip.sesolve(hamiltonian, identity, [first, last], options=options).final_state.full()

    def propagator(self, periods: float) -> Array:
        """From time 0, by stepping all the way."""
        corners = (whole + share for whole in range(math.ceil(periods)) for share in self.system.restarts)
        times = sorted({0, periods, *(corner for corner in corners if corner < periods)})
        product = np.eye(self.start.size)
        for first, last in itertools.pairwise(times):
            product = self.between_corners(first * self.system.period, last * self.system.period) @ product
        return product

    @functools.cached_property
    def period_map(self) -> Array:
        return self.propagator(1)

    def state(self, periods: float) -> Array:
        whole = int(periods) if self.system.periodic else 0
        state = np.linalg.matrix_power(self.period_map, whole) @ self.start if whole else self.start
        return self.propagator(periods - whole) @ state

    def steady_state(self) -> Array:
        """At the start of a period. The generator keeps rates that are too slow to show in the map."""
        change = self.fixed_part.full() if self.constant else self.period_map - np.eye(self.start.size)
        change = change[:-1, :-1]
        if self.system.forgets_start:
            dimensions = [self.system.start.dims] * 2
            return flat(qutip.steadystate(qutip.Qobj(change, dims=dimensions), solver="solve").full())
        kept, conserved = (scipy.linalg.null_space(each, 1e-9) for each in (change, change.T))
        return kept @ np.linalg.solve(conserved.T @ kept, conserved.T @ self.start[:-1])

    def value(self, measure: Json) -> float:
        mode, skip = measure.get("mode", "final"), measure.get("skip", 0)
        period, periods = self.system.period, self.system.periods
        if mode == "steady":
            return (self.period_map[-1, :-1] @ self.steady_state()).real / period
        if mode == "final" or periods == 0:
            return (self.generator()(periods * period).full()[-1] @ self.state(periods)).real
        return (self.state(periods) - self.state(skip * periods))[-1].real / ((1 - skip) * periods * period)


def deviation(system: System, count: int) -> tuple[float, float]:
    """Between trajectories at the end, and its standard error. For a pure start and a constant bath."""
    jumps = [np.sqrt(rate) * each for each, rate in system.jumps if rate and each.norm() > 0]
    if not jumps or system.periods == 0:
        return 0, 0
    result = qutip.mcsolve(
        [[each, factor] if varies(factor) else factor * each for each, factor in system.hamiltonian],
        system.start.eigenstates()[1][-1],
        [0, system.periods * system.period],
        jumps,
        e_ops=[system.observable],
        ntraj=count,
        seeds=1,
        options={"progress_bar": False, "keep_runs_results": True, "nsteps": 10**6},
    )
    ends = np.real(result.runs_expect)[0, :, -1]
    squares = (ends - ends.mean()) ** 2
    return ends.std(), squares.std() / (2 * math.sqrt(count) * ends.std()) if ends.std() else 0


def update(case: Json, key: str, numbers: Array, allowed: Array, decimals: int) -> tuple[bool, str]:
    """Replaces the case's list unless it agrees. Returns whether it did agree, and by how much."""
    if not np.all(np.isfinite(numbers)):
        raise ArithmeticError(f"QuTiP's {key} are not all numbers")
    stored = case.get(key, [])
    differences = np.abs(np.subtract(numbers, stored)) if len(stored) == len(numbers) else np.inf
    agrees = bool(np.all(differences <= allowed))
    if not agrees:
        case[key] = [round(float(number), decimals) + 0.0 for number in numbers]
    return agrees, f"{key} {'agree to' if agrees else 'DIFFER by'} {np.max(differences):.0e}"


def recompute(case: Json, trajectories: int) -> list[tuple[bool, str]]:
    scene = case["scene"]
    points = points_of(scene)
    systems = [system_at(scene, points[place]) for place in case.get("places", range(len(points)))]
    values = [Evolution(system).value(scene.get("measure", {})) for system in systems]
    allowed = max(scene.get("solver", {}).get("tolerance", 1e-3) / 100, 1e-10)
    outcomes = [update(case, "values", values, allowed, 10)]
    if "deviations" in case:
        deviations, errors = np.transpose([deviation(system, trajectories) for system in systems])
        outcomes.append(update(case, "deviations", deviations, 5 * errors + 1e-4, 4))
    return outcomes


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("cases", nargs="*", type=pathlib.Path, help="all of them if none is named")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail where a case differs")
    parser.add_argument("--trajectories", type=int, default=20000, help="for each of the deviations")
    options = parser.parse_args()
    differing = 0
    for path in options.cases or sorted(CASES.glob("*/*.json")):
        case = json.loads(path.read_text("utf-8"))
        outcomes = recompute(case, options.trajectories)
        print(f"{path.parent.name}/{path.stem}:", ", ".join(words for _, words in outcomes), flush=True)
        if all(agrees for agrees, _ in outcomes):
            continue
        differing += 1
        if not options.check:
            lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in case.items())
            path.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
    print(f"Cases that {'differ' if options.check else 'were written'}: {differing}")
    return int(options.check and differing > 0)


if __name__ == "__main__":
    sys.exit(main())
