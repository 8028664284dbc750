"""The runs, and the targets that they bear on, as Markdown tables."""

import dataclasses
from collections.abc import Iterable, Iterator

from problem import Run

GPU, ONE_CORE, TWO_CORES = "qfringe, GPU", "qfringe, one core", "qfringe, two cores"
# The first is how many times faster than the second, and the least that it should be.
SPEED_UPS = [
    ("wide", GPU, "GQIS, tuned", 50),
    ("wide", GPU, "GQIS, usual", 50),
    ("wide", GPU, "dynamiqs", None),
    ("classic", GPU, "dynamiqs", None),
    ("wide", ONE_CORE, "QuTiP, tuned", 15_000),
    ("wide", ONE_CORE, "QuTiP, usual", 15_000),
    ("classic", ONE_CORE, "QuTiP, tuned", 200_000),
    ("classic", ONE_CORE, "QuTiP, usual", 200_000),
    ("wide", TWO_CORES, ONE_CORE, 1.8),
    ("classic", TWO_CORES, ONE_CORE, 1.8),
]
MEMORY_JITTER = 1.02  # between runs of one command


@dataclasses.dataclass
class Target:
    what: str
    measured: float
    least: float | None = None
    most: float | None = None
    extrapolated: bool = False

    def cells(self) -> list[str]:
        measured = number(self.measured) + " (extrapolated)" * self.extrapolated
        if self.least:
            goal, met = f"{number(self.least)} or more", self.measured >= self.least
        elif self.most:
            goal, met = f"{number(self.most)} or less", self.measured <= self.most
        else:
            return [self.what, measured, "", ""]
        return [self.what, measured, goal, "met" if met else "MISSED"]


def number(value: float | None) -> str:
    if value is None:
        return ""
    return f"{float(f'{value:.3g}'):,.0f}" if value >= 1000 else f"{value:.3g}"


def run_cells(run: Run) -> list[str]:
    how = "measured" if run.scale == 1 else "extrapolated" + (f" x {number(run.scale)}" if run.scale else "")
    errors = ["" if each is None else f"{each:.1e}" for each in (run.largest_error, run.rms_error, run.noise)]
    return [run.scene, run.solver, run.settings, number(run.seconds), how, *errors, number(run.megabytes)]


def targets(runs: list[Run]) -> Iterator[Target]:
    """Those whose parts have run."""

    def find(scene: str, solver: str, settings: str = "") -> Run | None:
        """qfringe's run with exactly these settings, or a peer's fastest."""
        ours = solver.startswith("qfringe")
        found = [
            r for r in runs if (r.scene, r.solver) == (scene, solver) and (r.settings == settings or not ours)
        ]
        return min(found, key=lambda run: run.seconds, default=None)

    for scene, solver, rival, least in SPEED_UPS:
        if (fast := find(scene, solver)) and (slow := find(scene, rival)):
            what = f"{scene}: speed of {solver} over {rival}"
            yield Target(what, slow.seconds / fast.seconds, least, extrapolated=slow.scale != 1)
    if run := find("classic", GPU):
        yield Target(f"classic: ms of {GPU}", 1e3 * run.seconds, most=2)
    widest = find("classic", ONE_CORE, "its kernels")
    if widest and (scalar := find("classic", ONE_CORE, "kernels on scalar lanes")):
        what = "classic: speed of the widest lanes over scalar ones"
        yield Target(what, scalar.seconds / widest.seconds, least=3, extrapolated=scalar.scale != 1)
    if (run := find("wide", "qfringe run", "beyond the solver")) and run.megabytes:
        yield Target("wide to .npz: seconds beyond the solver's", run.seconds, most=0.3)
        yield Target("wide to .npz: peak MB", run.megabytes, most=150)
    few, many = (find("classic", "qfringe run", each) for each in ("as it is", "ten times the trajectories"))
    if few and many and few.megabytes and many.megabytes:
        what = "classic with ten times the trajectories"
        yield Target(f"{what}: times the time", many.seconds / few.seconds, most=11)
        yield Target(f"{what}: times the memory", many.megabytes / few.megabytes, most=MEMORY_JITTER)


def line(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def print_table(columns: list[str], rows: list[list[str]]) -> None:
    if rows:
        print("", line(columns), line("---" for _ in columns), *map(line, rows), sep="\n")


def print_tables(runs: list[Run]) -> None:
    columns = [
        "scene",
        "solver",
        "settings",
        "seconds",
        "time is",
        "largest error",
        "rms error",
        "noise",
        "peak MB",
    ]
    print_table(columns, [run_cells(run) for run in sorted(runs, key=lambda run: run.scene, reverse=True)])
    print_table(["figure", "measured", "target", "verdict"], [target.cells() for target in targets(runs)])
