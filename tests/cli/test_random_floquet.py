"""Seeded random scenes with Floquet modes, spectral baths and many levels, against a plain solver.

QFRINGE_SEED and QFRINGE_SCENES (of each kind) make a longer hunt of it.
"""

import os

import numpy as np
import pytest
from plain_floquet import CORNER_PLACES, System, dagger
from results import table

FIRST_SEED = int(os.environ.get("QFRINGE_SEED", "0"))
SEEDS = range(FIRST_SEED, FIRST_SEED + int(os.environ.get("QFRINGE_SCENES", "2")))
KINDS = ["floquet", "redfield", "secular", "closed", "lindblad", "jumps"]
CORNER = 2 * np.pi / CORNER_PLACES
# Each as a scene writes it, and as NumPy works it out.
DRIVES = {
    "cos(theta)": np.cos,
    "sin(theta) + 0.4*cos(3*theta)": lambda theta: np.sin(theta) + 0.4 * np.cos(3 * theta),
    "exp(2*cos(theta) - 2)": lambda theta: np.exp(2 * np.cos(theta) - 2),
    f"step({11 * CORNER!r} - theta)": lambda theta: 1.0 * (theta <= 11 * CORNER),
    f"abs(theta - {7 * CORNER!r})/3": lambda theta: np.abs(theta - 7 * CORNER) / 3,
    "abs(theta - pi)/pi": lambda theta: np.abs(theta - np.pi) / np.pi,
}
TEMPERATURE = 0.4
SPECTRA = {
    "ohmic(w)*exp(-abs(w)/20)": lambda w: ohmic(w) * np.exp(-np.abs(w) / 20),
    "1/(1 + (w - 1)^2)": lambda w: 1 / (1 + (w - 1) ** 2),
    "0.7": lambda w: 0.7 + 0 * w,
}


def ohmic(w):
    x = np.clip(np.where(w == 0, 1e-300, w / TEMPERATURE), -700, None)
    return TEMPERATURE * x / -np.expm1(-x)


def written(matrix):
    return np.stack([matrix.real, matrix.imag], axis=-1).tolist()


def times(function, matrix):
    return lambda theta: function(theta)[:, None, None] * matrix


class Draw:
    """A scene with `amplitude` along x, and the same system for the plain solver at each point."""

    def __init__(self, kind, seed):
        self.random = np.random.default_rng([KINDS.index(kind), seed])
        few = kind == "redfield" or (kind in ("floquet", "secular") and self.chance(0.6))
        self.levels = int(self.random.choice([2, 2, 3, 4]) if few else self.random.integers(9, 13))
        self.frequency = self.random.uniform(0.8, 3)
        self.tolerance = self.pick([1e-3, 1e-3, 1e-5])
        self.amplitudes = np.sort(self.random.uniform(0, 3, 2 if few else 1))
        self.scene = {
            "parameters": {"frequency": self.frequency},
            "sweep": {"x": {"parameter": "amplitude", "values": self.amplitudes.tolist()}},
            "solver": {"tolerance": self.tolerance},
            "model": {"levels": self.levels},
            "measure": {},
        }
        self.draw_hamiltonian()
        self.draw_start_and_observable()
        self.jumps, self.spectra = [], []
        if kind in ("lindblad", "jumps") or (kind != "closed" and self.chance(0.4)):
            self.draw_jump()
        if kind in ("floquet", "redfield", "secular"):
            self.draw_spectrum()

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return list(choices)[self.random.integers(len(choices))]

    def matrix(self, is_real=False, hermitian=True):
        matrix = self.random.normal(size=(2, self.levels, self.levels)).T @ [1, 0 if is_real else 1j]
        matrix = matrix + dagger(matrix) if hermitian else matrix
        return matrix / np.linalg.norm(matrix, 2)

    def draw_hamiltonian(self):
        is_real, drive = self.chance(0.6), self.pick(DRIVES)
        still = np.diag(np.sort(self.random.uniform(-3, 3, self.levels))).astype(complex)
        self.still = still + (self.matrix(is_real) if self.chance(0.5) else 0)
        driven = self.matrix(is_real)
        self.driven = times(DRIVES[drive], driven)
        self.scene["model"]["hamiltonian"] = [
            {"operator": written(self.still), "coefficient": 1},
            {"operator": written(driven), "coefficient": f"amplitude*({drive})"},
        ]

    def draw_start_and_observable(self):
        vectors = np.linalg.eigh(self.still)[1]
        state = self.matrix(hermitian=False)[0]
        mixed = self.matrix() @ np.diag(self.random.random(self.levels) ** 4)
        self.scene["initial"], start = self.pick(
            [
                ({"state": written(state)}, state[:, None]),
                ({"eigenstate": 1}, vectors[:, 1:2]),
                ({"density": written(mixed @ dagger(mixed))}, mixed),
            ]
        )
        self.start = start @ dagger(start) / np.linalg.norm(start) ** 2
        operator = self.matrix()
        self.scene["measure"]["observable"], self.observable = self.pick(
            [
                ({"operator": written(operator)}, times(np.ones_like, operator)),
                ({"operator": written(operator), "coefficient": "sin(theta)"}, times(np.sin, operator)),
                ({"eigenstate": 0}, times(np.ones_like, vectors[:, :1] @ dagger(vectors[:, :1]))),
            ]
        )

    def draw_jump(self):
        rate = 10 ** self.random.uniform(-3, -0.5)
        first, second = self.matrix(hermitian=False), self.matrix(hermitian=False)
        terms = [
            {"operator": written(first), "coefficient": 1},
            {"operator": written(second), "coefficient": "cos(theta)"},
        ]
        self.scene["model"]["jumps"] = [{"terms": terms, "rate": rate}]
        self.jumps = [lambda theta: np.sqrt(rate) * (first + times(np.cos, second)(theta))]

    def draw_spectrum(self):
        strength, shape, operator = (
            10 ** self.random.uniform(-5, -1.3),
            self.pick(SPECTRA),
            self.matrix(self.chance(0.5)),
        )
        if "ohmic" in shape:
            self.scene["parameters"]["temperature"] = TEMPERATURE
        self.scene["bath"] = {
            "spectra": [{"operator": written(operator), "spectrum": f"{strength!r}*{shape}"}]
        }
        self.spectra = [(operator, lambda w: strength * SPECTRA[shape](w))]

    def draw_duration(self, most_periods):
        """Returns the periods at which the window opens and ends."""
        places = self.random.integers(2, most_periods * CORNER_PLACES)
        opens, ends = self.random.integers(places) / CORNER_PLACES, places / CORNER_PLACES
        self.scene["parameters"]["periods"] = ends
        self.scene["measure"]["mode"] = self.pick(["final", "mean"])
        if self.scene["measure"]["mode"] == "mean":
            self.scene["measure"]["skip"] = opens / ends
        return opens, ends

    def systems(self):
        steps = CORNER_PLACES * (10 if self.tolerance > 1e-4 else 40)
        for amplitude in self.amplitudes:
            yield System(
                self.frequency,
                lambda theta, amplitude=amplitude: self.still + amplitude * self.driven(theta),
                self.observable,
                self.start,
                self.jumps,
                self.spectra,
                steps,
            )

    def in_time(self, system, window):
        states, integrals = system.follow(window)
        if self.scene["measure"]["mode"] == "final":
            return system.values_at(window, states)[1]
        return np.diff(integrals)[0] / (np.diff(window)[0] * system.period)

    def run(self, qfringe, device):
        return np.atleast_1d(table(qfringe("run", "-", "--device", device, scene=self.scene).stdout))


@pytest.mark.parametrize("seed", SEEDS)
def test_the_followed_mode(qfringe, device, seed):
    draw = Draw("floquet", seed)
    systems = list(draw.systems())
    for quantity in "observable", "overlap", "quasienergy", "gap", "loss":
        draw.scene["measure"] |= {"mode": "floquet", "quantity": quantity}
        for got, system in zip(draw.run(qfringe, device)["value"], systems, strict=True):
            wanted = system.of_each_mode(quantity)[system.overlaps >= system.overlaps.max() - draw.tolerance]
            error, allowed = got - wanted, draw.tolerance
            if quantity == "quasienergy":
                assert -draw.frequency / 2 <= got < draw.frequency / 2
                error -= draw.frequency * np.round(error / draw.frequency)
            if quantity == "loss":
                allowed = draw.tolerance * wanted + 1e-6 * system.rates().max()
            assert np.any(np.abs(error) <= allowed), (quantity, got, wanted)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_secular_rates(qfringe, device, seed):
    draw = Draw("secular", seed)
    draw.scene["measure"]["mode"] = "steady"
    draw.scene["bath"]["approximation"] = "secular"
    wanted = [system.secular() for system in draw.systems()]
    np.testing.assert_allclose(
        draw.run(qfringe, device)["value"], wanted, atol=draw.tolerance, rtol=0, equal_nan=False
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind", ["redfield", "closed"])
def test_the_steady_state(qfringe, device, kind, seed):
    draw = Draw(kind, seed)
    draw.scene["measure"]["mode"] = "steady"
    wanted = [system.steady() for system in draw.systems()]
    np.testing.assert_allclose(
        draw.run(qfringe, device)["value"], wanted, atol=draw.tolerance, rtol=0, equal_nan=False
    )


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("kind, most_periods", [("redfield", 200), ("closed", 8), ("lindblad", 3)])
def test_a_duration(qfringe, device, kind, most_periods, seed):
    draw = Draw(kind, seed + 1_000_000)
    window = draw.draw_duration(most_periods)
    wanted = [draw.in_time(system, window) for system in draw.systems()]
    np.testing.assert_allclose(
        draw.run(qfringe, device)["value"], wanted, atol=draw.tolerance, rtol=0, equal_nan=False
    )


@pytest.mark.parametrize("seed", SEEDS)
def test_jumps(qfringe, device, seed):
    draw = Draw("jumps", seed)
    draw.tolerance = 1e-3
    draw.scene["solver"] = {"method": "jumps", "trajectories": 3000, "seed": seed}
    window = draw.draw_duration(2)
    for got, system in zip(draw.run(qfringe, device), draw.systems(), strict=True):
        assert got["stderr"] < 0.02
        assert abs(got["value"] - draw.in_time(system, window)) <= 5 * got["stderr"] + 10 / 3000


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "kind, most_periods", [("redfield", 200), ("closed", 3), ("lindblad", 2), ("jumps", 2)]
)
def test_a_trace(qfringe, kind, most_periods, seed):
    draw = Draw(kind, seed + 2_000_000)
    draw.draw_duration(most_periods)
    allowed = draw.tolerance
    if kind == "jumps":
        draw.tolerance, allowed = 1e-3, 5 / np.sqrt(1000)
        draw.scene["solver"] = {"method": "jumps", "trajectories": 1000}
    del draw.scene["sweep"]
    draw.scene["parameters"]["amplitude"] = draw.amplitudes[0]
    system = next(draw.systems())
    periods = np.linspace(0, draw.scene["parameters"]["periods"], 11)
    states, _ = system.follow(periods)
    got = table(qfringe("trace", "-", "--samples", len(periods), scene=draw.scene).stdout)
    wanted = [periods * system.period, *np.einsum("tii->it", states).real, system.values_at(periods, states)]
    np.testing.assert_allclose(
        [got[name] for name in got.dtype.names], wanted, atol=allowed, rtol=0, equal_nan=False
    )
