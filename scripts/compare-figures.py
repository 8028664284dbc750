#!/usr/bin/env python3
"""Draws the same figures with qfringe and with Matplotlib, and times both on a 2048 x 2048 map.

Usage: compare-figures.py FOLDER. The pairs of PNG files are left there. QFRINGE names the program.
"""

import os
import pathlib
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np  # type: ignore
from matplotlib.axes import Axes  # type: ignore
from matplotlib.figure import Figure  # type: ignore

PROGRAM = os.environ.get("QFRINGE", str(pathlib.Path(__file__).resolve().parents[1] / "build" / "qfringe"))
X_LABEL, Y_LABEL, VALUE_LABEL = r"Detuning $\varepsilon$", "Drive amplitude $A$", "Mean population $P_1$"
CUT_AT = 6


def qfringe(command: str, source: str, output: str, *edits: str) -> None:
    subprocess.run([PROGRAM, command, source, "-q", "-o", output, *(f"--set={e}" for e in edits)], check=True)


def draw_map(figure: Figure, axes: Axes, result: Mapping[str, np.ndarray]) -> None:
    x, y = result["x"], result["y"]
    dx, dy = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
    extent = (x[0] - dx, x[-1] + dx, y[0] - dy, y[-1] + dy)
    image = axes.imshow(result["values"], origin="lower", aspect="auto", extent=extent)
    axes.set(xlabel=X_LABEL, ylabel=Y_LABEL)
    figure.colorbar(image, label=VALUE_LABEL)


def draw_curve(axes: Axes, x: np.ndarray, values: np.ndarray, errors: np.ndarray) -> None:
    axes.fill_between(x, values - errors, values + errors, alpha=0.3)
    axes.plot(x, values)
    axes.set(xlabel=X_LABEL, ylabel=VALUE_LABEL)


def with_matplotlib(kind: str, source: str, output: str, size: tuple[float, float]) -> None:
    result = np.load(source)
    figure = Figure(figsize=size, dpi=300, layout="constrained")
    if kind == "map":
        draw_map(figure, figure.subplots(), result)
    elif kind == "curve":
        draw_curve(figure.subplots(), result["x"], result["values"], result["stderr"])
    else:
        left, right = figure.subplots(1, 2)
        row = np.abs(result["y"] - CUT_AT).argmin()
        draw_map(figure, left, result)
        draw_curve(right, result["x"], result["values"][row], result["stderr"][row])
        left.axhline(result["y"][row], color="C1")
        left.set_title("(a)", loc="left")
        right.set_title("(b)", loc="left")
    figure.savefig(output)


def with_qfringe(kind: str, source: str, output: str, size: tuple[float, float]) -> None:
    panels = ["view.panels=[map,cut_x]", f"view.probe=[0,{CUT_AT}]"] if kind == "panels" else []
    qfringe("render", source, output, f"view.width={size[0]} in", f"view.height={size[1]} in", *panels)


def median_seconds(work: Callable[[], None]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main() -> None:
    os.makedirs(sys.argv[1], exist_ok=True)
    os.chdir(sys.argv[1])
    plain = ("title=", "view={}")
    qfringe("run", "fringes", "map.npz", *plain)
    qfringe("run", "fringes", "curve.npz", *plain, "sweep.y=null", f"amplitude={CUT_AT}")
    large = ("solver.method=master", "sweep.x.points=2048", "sweep.y.points=2048")
    qfringe("run", "fringes", "large.npz", *plain, *large)

    for name, draw in (("qfringe", with_qfringe), ("matplotlib", with_matplotlib)):
        draw("map", "map.npz", f"map-{name}.png", (3.4, 2.6))
        draw("curve", "curve.npz", f"curve-{name}.png", (3.4, 2.6))
        draw("panels", "map.npz", f"panels-{name}.png", (7, 2.8))
        for size in ((4.8, 3.6), (8.5, 7.5)):
            seconds = median_seconds(partial(draw, "map", "large.npz", f"large-{name}.png", size))
            print(f"{name:10} to {size[0] * 300:.0f} x {size[1] * 300:.0f} pixels: {seconds:.3f} s")


if __name__ == "__main__":
    main()
