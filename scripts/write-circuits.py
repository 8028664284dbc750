#!/usr/bin/env python3
"""Writes the matrices of the gallery's transmon and fluxonium again, from their circuits. Units are GHz."""

import json
import pathlib
import re
from typing import Any

import numpy as np

Matrix = Any  # NumPy is not among the type checker's packages
SCENES = pathlib.Path(__file__).resolve().parents[1] / "scenes"


def in_eigenbasis(hamiltonian: Matrix, operator: Matrix, levels: int) -> tuple[Matrix, Matrix]:
    """The lowest energies from 0, and the operator with each entry above its diagonal made positive."""
    energies, states = np.linalg.eigh(hamiltonian)
    kept = states[:, :levels].T @ operator @ states[:, :levels]
    signs = np.cumprod([1, *np.sign(np.diag(kept, 1))])
    return energies[:levels] - energies[0], kept * np.outer(signs, signs)


def transmon(charging: float, josephson: float, offset: float, levels: int) -> tuple[Matrix, Matrix]:
    """4 E_C (n - n_g)^2 - E_J cos(phi), and n - n_g, from the states of a definite charge."""
    charge = np.diag(np.arange(-40, 41, dtype=np.float64) - offset)
    cosine = (np.eye(len(charge), k=1) + np.eye(len(charge), k=-1)) / 2
    return in_eigenbasis(4 * charging * charge**2 - josephson * cosine, charge, levels)


def fluxonium(charging: float, josephson: float, inductive: float, levels: int) -> tuple[Matrix, Matrix]:
    """4 E_C n^2 + E_L phi^2 / 2 + E_J cos(phi), which holds at half a flux quantum, and phi."""
    quanta = np.arange(120)
    lower = np.diag(np.sqrt(quanta[1:]), 1)
    phase = (2 * charging / inductive) ** 0.25 * (lower + lower.T)
    angles, states = np.linalg.eigh(phase)
    oscillator = np.diag(np.sqrt(8 * charging * inductive) * quanta)
    return in_eigenbasis(oscillator + josephson * (states * np.cos(angles)) @ states.T, phase, levels)


def row(numbers: Matrix) -> str:
    return json.dumps([round(float(number), 5) or 0 for number in numbers])


def rewrite(name: str, energies: Matrix, operator: Matrix) -> None:
    """Replaces the diagonal of the scene's first term, and every matrix that has a line for each row."""
    path = SCENES / name
    text = re.sub(r'"diagonal": \[.*?\]', f'"diagonal": {row(energies)}', path.read_text("utf-8"), count=1)

    def matrix(found: re.Match[str]) -> str:
        rows = ",\n".join(f"{found[1]}  {row(numbers)}" for numbers in operator)
        return f'{found[1]}"operator": [\n{rows}\n{found[1]}]'

    path.write_text(re.sub(r'(?ms)^( +)"operator": \[\n.*?^\1\]', matrix, text), "utf-8")


rewrite("16-transmon.json", *transmon(charging=0.25, josephson=15, offset=0.25, levels=20))
rewrite("17-sweet-spots.json", *fluxonium(charging=0.5, josephson=4, inductive=1.3, levels=4))
