"""A scene's points as QuTiP's operators, written from docs/physics.md and docs/models.md."""

import dataclasses
import functools
import itertools
import math
import re
from collections.abc import Callable
from typing import Any

import numpy as np
import qutip
from scipy import constants

Json = dict[str, Any]
Values = dict[str, float]
Coefficient = Any  # a number, or a function of the time that gives one
Array = Any
Operator = Any  # a Qobj, or a function of the time that gives an array

DEFAULTS = {"delta": 1, "frequency": 1, "periods": 10} | dict.fromkeys(
    ["epsilon", "amplitude", "amplitude2", "temperature", "phase", "phase2", "relaxation", "dephasing"], 0
)
PREFIXES = {"p": 1e-12, "n": 1e-9, "u": 1e-6, "m": 1e-3, "": 1, "k": 1e3, "M": 1e6, "G": 1e9}
# In GHz, ns and radians.
UNITS = {
    "Hz": 1e-9,
    "eV": 1e-9 * constants.e / constants.h,
    "K": 1e-9 * constants.k / constants.h,
    "s": 1e9,
    "rad": 1,
    "deg": math.pi / 180,
}
FUNCTIONS = {name: getattr(math, name) for name in ("sin", "cos", "tan", "exp", "log", "sqrt", "tanh", "pi")}
FUNCTIONS |= {"abs": abs, "min": min, "max": max, "sign": np.sign, "step": lambda x: float(x >= 0)}
X, Y, Z = qutip.sigmax(), qutip.sigmay(), qutip.sigmaz()
LETTERS = {"I": qutip.qeye(2), "X": X, "Y": Y, "Z": Z, "-": qutip.destroy(2), "+": qutip.create(2)}
# Each named state's basis, and its place in that basis's pair.
STATES = {
    name: (basis, place)
    for basis, pair in {"fixed": "0 1", "static": "ground excited", "instantaneous": "lower upper"}.items()
    for place, name in enumerate(pair.split())
}


@dataclasses.dataclass
class System:
    """H is the sum of coefficient * operator, and each jump operator is sqrt(rate) * operator."""

    hamiltonian: list[tuple[Operator, Coefficient]]
    jumps: list[tuple[Operator, Coefficient]]
    start: qutip.Qobj  # a density matrix
    observable: Operator
    period: float
    periods: float
    restarts: list[float]  # the shares of a period at which a corner may lie
    periodic: bool
    forgets_start: bool


def quantity(given: float | str) -> float:
    if not isinstance(given, str):
        return given
    size, unit = given.split()
    scales = {prefix + name: PREFIXES[prefix] * UNITS[name] for prefix in PREFIXES for name in UNITS}
    return float(size) / scales[unit[1:]] if unit[0] == "/" else float(size) * scales[unit]


def axis_values(axis: Json) -> list[float]:
    if "values" in axis:
        return [quantity(value) for value in axis["values"]]
    space = np.geomspace if axis.get("scale") == "log" else np.linspace
    return space(quantity(axis["from"]), quantity(axis["to"]), axis["points"]).tolist()


def evaluated(parameters: Json) -> Values:
    def value_of(name: str) -> float:
        given = parameters[name]
        if not isinstance(given, str) or re.fullmatch(r"[-+.\de]+ /?[A-Za-z]+", given):
            return quantity(given)
        code = compile(given.replace("^", "**"), name, "eval")
        inputs = {each: value_of(each) for each in code.co_names if each in parameters}
        return eval(code, {"__builtins__": {}, **FUNCTIONS, **inputs})

    return {name: value_of(name) for name in parameters}


def points_of(scene: Json) -> list[Values]:
    """The parameters of each point, with x fastest."""
    given = DEFAULTS | scene.get("parameters", {})
    axes = [scene["sweep"][key] for key in "zyx" if key in scene.get("sweep", {})]
    names = [axis["parameter"] for axis in axes]
    points = itertools.product(*map(axis_values, axes))
    return [evaluated(given | dict(zip(names, at, strict=True))) for at in points]


def restarts_at(pieces: int, phase: float) -> list[float]:
    return [(k / pieces - phase / math.tau) % 1 for k in range(pieces)]


def waveform(drive: Json, theta: float) -> float:
    shape = drive.get("shape", "cosine")
    if shape == "samples":
        samples = drive["samples"]
        whole, part = divmod(theta / math.tau * len(samples), 1)
        here, following = (samples[(int(whole) + k) % len(samples)] for k in (0, 1))
        return here if drive.get("interpolation") == "step" else here + part * (following - here)
    if shape == "triangle":
        return 1 - 2 * abs(math.remainder(theta, math.tau)) / math.pi
    if shape == "square":
        return math.copysign(1, math.cos(theta))
    return {"cosine": math.cos, "sine": math.sin}[shape](theta)


def qubit_system(scene: Json, values: Values, scale: float) -> System:
    drive, bath = scene.get("drive", {}), scene.get("bath", {})
    driven = X if drive.get("axis") == "x" else Z
    still = -scale * (values["epsilon"] * Z + values["delta"] * X) / 2

    def push(t: float) -> float:
        theta = scale * values["frequency"] * t + values["phase"]
        second = math.cos(drive.get("harmonic", 2) * theta + values["phase2"])
        return -scale * (values["amplitude"] * waveform(drive, theta) + values["amplitude2"] * second) / 2

    @functools.lru_cache(4)
    def pair(basis: str, t: float) -> tuple[Array, float]:
        """The two states as rows, and their gap."""
        if basis == "fixed":
            return np.eye(2), scale * abs(values["epsilon"])
        energies, states = np.linalg.eigh(still.full() + (basis == "instantaneous") * push(t) * driven.full())
        gap = energies[1] - energies[0]
        return states.T if gap else np.eye(2), gap

    def following(basis: str, function: Callable[[float], Array]) -> Operator:
        return function if basis == "instantaneous" else qutip.Qobj(function(0))

    def projector(name: str, t: float) -> Array:
        basis, place = STATES[name]
        state = pair(basis, t)[0][place]
        return np.outer(state, state.conj())

    relaxing = bath.get("basis", "fixed")
    dephased = bath.get("dephasing_basis", relaxing)

    def transition(end: int, t: float) -> Array:
        states, gap = pair(relaxing, t)
        polarisation = math.tanh(gap / (2 * scale * values["temperature"])) if values["temperature"] else 1
        return math.sqrt((1 + (-1) ** end * polarisation) / 2) * np.outer(states[end], states[1 - end].conj())

    def flip(t: float) -> Array:
        first = pair(dephased, t)[0][0]
        return 2 * np.outer(first, first.conj()) - np.eye(2)

    start = scene.get("initial", "0")
    seen = scene.get("measure", {}).get("observable", "p1").removeprefix("p")
    pieces = {"triangle": 2, "square": 4}.get(drive.get("shape"), len(drive.get("samples", [])))
    return System(
        hamiltonian=[(still, 1)] + [(driven, push)] * bool(values["amplitude"] or values["amplitude2"]),
        jumps=[(following(relaxing, functools.partial(transition, k)), values["relaxation"]) for k in (0, 1)]
        + [(following(dephased, flip), values["dephasing"] / 2)],
        start=qutip.Qobj(projector(start, 0))
        if isinstance(start, str)
        else (1 + start[0] * X + start[1] * Y + start[2] * Z) / 2,
        observable=following(STATES[seen][0], functools.partial(projector, seen))
        if seen in STATES
        else LETTERS[seen[1].upper()],
        period=values["period"],
        periods=values["periods"],
        restarts=restarts_at(pieces, values["phase"]),
        periodic=True,
        forgets_start=values["relaxation"] > 0,
    )


def complex_number(given: float | list[float]) -> complex:
    return complex(*given) if isinstance(given, list) else given


def operator_of(given: str | list[Any]) -> qutip.Qobj:
    if isinstance(given, str):
        return qutip.Qobj(qutip.tensor(*(LETTERS[letter] for letter in given)).full())
    return qutip.Qobj([[complex_number(entry) for entry in row] for row in given])


def model_system(scene: Json, values: Values, scale: float) -> System:
    """A damped model must have one steady state. A pulse must be wide enough for adaptive steps to find."""
    model = scene["model"]

    def term(given: Json, key: str, factor: float) -> tuple[Operator, Coefficient]:
        code = compile(str(given.get(key, 1)).replace("^", "**"), key, "eval")
        names: Json = {"__builtins__": {}, **FUNCTIONS, **values}

        def at(t: float) -> float:
            theta = (scale * values["frequency"] * t + values["phase"]) % math.tau
            return factor * eval(code, names, {"t": t, "theta": theta})

        return operator_of(given["operator"]), at if {"t", "theta"} & set(code.co_names) else at(0)

    hamiltonian = [term(each, "coefficient", scale) for each in model.get("hamiltonian", [])]
    jumps = [term(each, "rate", 1) for each in model.get("jumps", [])]
    levels = (hamiltonian + jumps)[0][0].shape[0]
    start, seen = scene.get("initial", "0"), scene.get("measure", {}).get("observable", "p1")
    return System(
        hamiltonian=hamiltonian,
        jumps=jumps,
        start=qutip.Qobj([[complex_number(entry)] for entry in start["state"]]).unit().proj()
        if isinstance(start, dict)
        else qutip.fock_dm(levels, int(start)),
        observable=operator_of(seen["operator"])
        if isinstance(seen, dict)
        else qutip.fock_dm(levels, int(seen[1])),
        period=values["period"],
        periods=values["periods"],
        restarts=restarts_at(4, values["phase"]),
        periodic=not re.search(r"\bt\b", str(model)),
        forgets_start=any(rate for _, rate in jumps),
    )


def system_at(scene: Json, point: Values) -> System:
    scale = math.tau if scene.get("units") == "GHz" else 1
    values = point | {"period": math.tau / (scale * point["frequency"])}
    if "t1" in values:
        values["relaxation"] = 1 / values["t1"]
    if "t2" in values:
        values["dephasing"] = 1 / values["t2"] - values["relaxation"] / 2
    if "time" in values:
        values["periods"] = values["time"] / values["period"]
    values["time"] = values["periods"] * values["period"]
    return (model_system if "model" in scene else qubit_system)(scene, values, scale)
