"""The two benchmark scenes as arrays and operators, and what is recorded of a solver that runs them."""

import contextlib
import dataclasses
import fcntl
import json
import math
import pathlib
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np

Array = Any  # NumPy's, CuPy's or JAX's
Setting = TypeVar("Setting")

SCENES = pathlib.Path(__file__).resolve().parents[2] / "assets/bench"
TOLERANCE = 1e-3  # qfringe's default
SIGMA_X, SIGMA_Z, LOWERING = np.array([[[0.0, 1], [1, 0]], [[1, 0], [0, -1]], [[0, 1], [0, 0]]])
START = np.diag([1.0, 0])
# For adaptive integrators, loosest first.
STEP_TOLERANCES = [10 ** (-k / 2) for k in range(4, 17)]


class Problem:
    """A benchmark scene, or the same ranges with `side` points an axis. Its arrays are indexed [y, x].

    Both scenes sweep epsilon and amplitude, start in |0>, and have a fixed bath at temperature 0.
    """

    def __init__(self, name: str, side: int | None = None) -> None:
        self.name = name
        self.scene = json.loads((SCENES / f"{name}.json").read_text())
        axes = [self.scene["sweep"][axis] for axis in "yx"]
        self.whole_points: int = math.prod(axis["points"] for axis in axes)
        for axis in axes:
            axis["points"] = side or axis["points"]
        self.axes = {
            axis["parameter"]: np.linspace(axis["from"], axis["to"], axis["points"]) for axis in axes
        }
        grids = dict(zip(self.axes, np.meshgrid(*self.axes.values(), indexing="ij"), strict=True))
        self.epsilon, self.amplitude = grids["epsilon"], grids["amplitude"]
        self.trajectories: int = self.scene["solver"].get("trajectories", 1)

        parameters = self.scene["parameters"]
        self.frequency: float = parameters["frequency"]
        self.periods: int = parameters["periods"]
        self.period = 2 * math.pi / self.frequency
        self.duration = self.periods * self.period
        # H = tunnelling + (epsilon + amplitude * wave(frequency * t)) * bias
        self.tunnelling, self.bias = -parameters["delta"] / 2 * SIGMA_X, -SIGMA_Z / 2
        self.wave = {"sine": "sin", "cosine": "cos"}[self.scene.get("drive", {}).get("shape", "cosine")]
        self.jumps = [
            parameters["relaxation"] ** 0.5 * LOWERING,
            (parameters["dephasing"] / 2) ** 0.5 * SIGMA_Z,
        ]
        self.level: int = {"p0": 0, "p1": 1}[self.scene["measure"]["observable"]]
        self.observable = np.diag(np.eye(2)[self.level])
        self.observed = 3 * self.level  # its index in a flattened density matrix

    def mean_over_periods(self, rows: Array, period_map: Array) -> Array:
        """The trapezoid rule over every period, from the propagators of one.

        rows[..., k, :] is the observed row of the propagator to the k-th of equally spaced times, both ends
        included.
        """
        samples = rows.shape[-2] - 1
        weights = (rows.sum(-2) - (rows[..., 0, :] + rows[..., -1, :]) / 2) / samples
        state = period_map[..., :1]
        total = START.reshape(4, 1) + state
        for _ in range(self.periods - 2):
            state = period_map @ state
            total = total + state
        return (weights * total[..., 0]).sum(-1).real / self.periods

    def record(
        self, solver: str, settings: str, seconds: float, errors: Array, trajectories: int = 1
    ) -> "Run":
        """Scales the seconds for these points, with this many trajectories each, to the whole scene."""
        scale = self.whole_points * self.trajectories / (errors.size * trajectories)
        return Run(self.name, solver, settings, seconds * scale, scale, largest(errors), rms(errors))


@dataclasses.dataclass
class Run:
    scene: str
    solver: str
    settings: str
    seconds: float  # for the whole scene
    scale: float | None = (
        1  # the whole scene over the part that was timed; None if scaled by an unknown factor
    )
    largest_error: float | None = None
    rms_error: float | None = None
    noise: float | None = None  # the rms error that sampling alone would give
    megabytes: float | None = None


def largest(errors: Array) -> float:
    return float(np.abs(errors).max())


def rms(errors: Array) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


def sampling_noise(values: Array) -> float:
    """Of means over the last axis."""
    return rms(values.std(-1, ddof=1)) / math.sqrt(values.shape[-1])


def first_accurate(settings: Iterable[Setting], errors_with: Callable[[Setting], Array]) -> Setting | None:
    return next((setting for setting in settings if largest(errors_with(setting)) <= TOLERANCE), None)


def timed(call: Callable[[], Array], runs: int = 1) -> tuple[Array, float]:
    """The call's result and its median seconds."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - start)
    return result, statistics.median(times)


@contextlib.contextmanager
def gpu_alone() -> Iterator[None]:
    """Keeps the parts that run side by side from using the GPU at the same time."""
    with open(__file__, "rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
