"""qfringe's own figures, and the accurate solutions that every solver's error is measured against."""

import dataclasses
import json
import pathlib
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

import numpy as np
from problem import Array, Problem, Run

PEAK_MEMORY = [sys.executable, "-I", "-S", str(pathlib.Path(__file__).with_name("peak_memory.py"))]


class NoGpuError(Exception):
    pass


@dataclasses.dataclass
class Process:
    values: Array
    solver_seconds: float  # without start-up or writing
    seconds: float
    megabytes: float


def finished(command: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)} ended with status {done.returncode}:\n{done.stderr}")
    return done


@dataclasses.dataclass
class Qfringe:
    program: str
    quick: bool = False

    def run(self, scene: dict[str, Any], device: str, *edits: str) -> Process:
        with tempfile.TemporaryDirectory() as folder:
            output = f"{folder}/map.npz"
            options = ["--device", device, "-o", output, *(f"--set={edit}" for edit in edits)]
            done = finished([*PEAK_MEMORY, self.program, "run", "-", *options], json.dumps(scene))
            with np.load(output) as result:
                values = result["values"]
        took = re.search(r"points.* in ([\d.]+) (ms|s|min)", done.stderr)
        if not took:
            raise RuntimeError(f"qfringe did not give its time:\n{done.stderr}")
        seconds, peak = map(float, done.stdout.split())
        return Process(values, float(took[1]) * {"ms": 1e-3, "s": 1, "min": 60}[took[2]], seconds, peak / 1e6)

    def exact(self, problem: Problem, device: str) -> Array:
        return self.run(problem.scene, device, "solver.method=master", "solver.tolerance=1e-9").values

    def require_gpu(self) -> None:
        if "gpu:0" not in finished([self.program, "devices"]).stdout:
            raise NoGpuError

    def bench(self, solver: str, *options: str) -> Iterator[Run]:
        """The solver's row of each scene has no settings. Its other rows have their method there."""
        command = [self.program, "bench", "solvers", "--json", *options, *["--quick"] * self.quick]
        ((title, rows),) = json.loads(finished(command).stdout).items()
        print(title, file=sys.stderr)
        for row in rows:
            method = "" if row["method"].startswith("solver") else row["method"]
            scale = 1 if row["time is"] == "measured" else None
            yield Run(row["scene"], solver, method, row["ms"] / 1e3, scale, row["largest error"])


def on_gpu(qfringe: Qfringe) -> Iterator[Run]:
    qfringe.require_gpu()
    yield from qfringe.bench("qfringe, GPU", "--device", "gpu:0")


def on_one_core(qfringe: Qfringe) -> Iterator[Run]:
    return qfringe.bench("qfringe, one core", "--device", "cpu", "--threads", "1")


def on_two_cores(qfringe: Qfringe) -> Iterator[Run]:
    return qfringe.bench("qfringe, two cores", "--device", "cpu", "--threads", "2")


def as_process(qfringe: Qfringe) -> Iterator[Run]:
    wide = Problem("wide", 64 if qfringe.quick else None)
    runs = [qfringe.run(wide.scene, "cpu") for _ in range(5)]
    beyond = statistics.median(run.seconds - run.solver_seconds for run in runs)
    yield Run(
        "wide", "qfringe run", "beyond the solver", beyond, megabytes=max(run.megabytes for run in runs)
    )
    classic = Problem("classic", 8 if qfringe.quick else None)
    for settings, factor in ("as it is", 1), ("ten times the trajectories", 10):
        run = qfringe.run(classic.scene, "cpu", f"solver.trajectories={factor * classic.trajectories}")
        yield Run("classic", "qfringe run", settings, run.solver_seconds, megabytes=run.megabytes)
