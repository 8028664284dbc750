#!/usr/bin/env python3
"""Writes the simulated data of the gallery's double dot again, with build/qfringe."""

import io
import json
import pathlib
import subprocess

import numpy as np

ROOT = pathlib.Path(__file__).resolve().parents[1]
TRUTH = {"delta": 0.6, "t2": 0.8, "spread": 0.4, "lever": 21, "reach": 11, "gate0": -412.3}
COLUMNS, ROWS = 121, 41

scene = json.loads((ROOT / "scenes/19-double-dot.json").read_bytes())
del scene["data"]
scene["parameters"].update(TRUTH)
scene["sweep"]["x"].update({"from": -413.6, "to": -411.2, "points": COLUMNS})
scene["sweep"]["y"].update({"from": -10, "to": 10, "points": ROWS})
printed = subprocess.check_output(
    [ROOT / "build/qfringe", "run", "-", "-q"], input=json.dumps(scene), text=True
)
table = np.loadtxt(io.StringIO(printed), delimiter=",", skiprows=1)

random = np.random.default_rng(19)
drift = np.repeat(np.cumsum(random.normal(0, 0.03, ROWS)), COLUMNS)
table[:, 2] = 48 + 4 * table[:, 2] + drift + random.normal(0, 0.08, len(table))
header = "# Simulated by scripts/simulate-double-dot.py, not measured\ngate (mV),power (dBm),current (pA)"
np.savetxt(ROOT / "scenes/19-double-dot.csv", table, "%g,%g,%.2f", header=header, comments="")
