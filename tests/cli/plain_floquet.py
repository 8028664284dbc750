"""Floquet modes, Redfield's equation and the secular rates, written plainly from the manual in NumPy.

A system is given by functions of theta that return stacks of matrices. Its corners lie at multiples of
2π/CORNER_PLACES, which are ends of steps here and of no step of the program's.
"""

import dataclasses
from collections.abc import Callable

import numpy as np
import scipy.linalg

CORNER_PLACES = 30
BESIDE = 1e-11  # a step takes its ends' values from its own side of a corner


def dagger(matrices):
    return np.conj(np.swapaxes(matrices, -1, -2))


def exponentials(generators):
    """By Taylor's series, for steps that are far below 1."""
    term = total = np.broadcast_to(np.eye(generators.shape[-1]), generators.shape)
    order = 0
    while np.abs(term).max() > 1e-16:
        order += 1
        term = term @ generators / order
        total = total + term
    return total


def magnus(first, middle, last, step):
    return exponentials(step / 6 * (first + 4 * middle + last) - step**2 / 12 * (first @ last - last @ first))


def running_products(maps):
    products = [np.eye(maps.shape[-1], dtype=complex)]
    for one in maps:
        products.append(one @ products[-1])
    return np.array(products)


def left_and_right(left, right):
    """The map of ρ → left·ρ·right, where ρ is flattened by rows."""
    size = left.shape[-1] ** 2
    return np.einsum("tik,tlj->tijkl", left, right).reshape(-1, size, size)


@dataclasses.dataclass
class System:
    frequency: float
    hamiltonian: Callable
    observable: Callable
    start: np.ndarray  # ρ(0)
    jumps: list  # of functions that give L, with the root of its rate
    spectra: list  # of (X, S)
    steps: int  # in a period; a multiple of CORNER_PLACES

    def __post_init__(self):
        self.period = 2 * np.pi / self.frequency
        nodes = self.nodes(2 * self.steps)
        maps = magnus(*(-1j * self.hamiltonian(theta) for theta in nodes), self.period / (2 * self.steps))
        self.propagators = running_products(maps)  # at every half step
        diagonal, vectors = scipy.linalg.schur(self.propagators[-1], output="complex")
        self.quasienergies = -np.angle(np.diag(diagonal)) / self.period
        times = np.linspace(0, self.period, len(self.propagators))
        self.modes = self.propagators @ vectors * np.exp(1j * np.outer(times, self.quasienergies))[:, None, :]
        self.overlaps = np.diag(dagger(vectors) @ self.start @ vectors).real

    @staticmethod
    def nodes(steps):
        ends = np.linspace(0, 2 * np.pi, steps + 1)
        return ends[:-1] + BESIDE, (ends[:-1] + ends[1:]) / 2, ends[1:] - BESIDE

    @staticmethod
    def at_nodes(half_steps):
        return half_steps[:-1:2], half_steps[1::2], half_steps[2::2]

    def period_mean(self, function):
        """Of function(θ, modes), by Simpson's rule."""
        first, middle, last = map(function, self.nodes(self.steps), self.at_nodes(self.modes))
        return np.mean(first + 4 * middle + last, axis=0) / 6

    def mode_values(self):
        return np.diag(self.period_mean(lambda theta, u: dagger(u) @ self.observable(theta) @ u)).real

    def harmonics(self, operator, spectrum):
        """X_abk and S_abk, with k first."""
        modes = self.modes[:-1]
        harmonics = np.fft.fft(dagger(modes) @ operator @ modes, axis=0) / len(modes)
        k = np.fft.fftfreq(len(modes), 1 / len(modes))[:, None, None]
        return harmonics, spectrum(self.quasienergies - self.quasienergies[:, None] - k * self.frequency)

    def rates(self):
        """W(a←b) at [a, b]."""
        rates = np.zeros(self.start.shape)
        for jump in self.jumps:
            rates += self.period_mean(lambda theta, u, jump=jump: np.abs(dagger(u) @ jump(theta) @ u) ** 2)
        for bath in self.spectra:
            harmonics, spectrum = self.harmonics(*bath)
            rates += np.sum(spectrum * np.abs(harmonics) ** 2, axis=0)
        return rates - np.diag(np.diag(rates))

    def secular(self):
        rates = self.rates()
        populations = np.linalg.svd(rates - np.diag(rates.sum(axis=0)))[2][-1]
        return populations @ self.mode_values() / populations.sum()

    def of_each_mode(self, quantity):
        apart = (self.quasienergies - self.quasienergies[:, None]) / self.frequency
        return {
            "observable": self.mode_values,
            "overlap": lambda: self.overlaps,
            "quasienergy": lambda: self.quasienergies,
            "gap": lambda: (
                (np.abs(apart - np.round(apart)) + np.eye(len(apart))).min(axis=0) * self.frequency
            ),
            "loss": lambda: self.rates().sum(axis=0),
        }[quantity]()

    def baths(self):
        """For each of a step's three nodes, the pairs (Λ, X) of Λ·ρ·X − X·Λ·ρ + h.c."""
        pairs = [
            [(jump(theta) / 2, dagger(jump(theta))) for jump in self.jumps]
            for theta in self.nodes(self.steps)
        ]
        for operator, spectrum in self.spectra:
            harmonics, weights = self.harmonics(operator, spectrum)
            filtered = np.fft.ifft(harmonics * weights / 2, axis=0) * len(harmonics)
            whole = self.modes @ np.concatenate([filtered, filtered[:1]]) @ dagger(self.modes)
            for at_node, part in zip(pairs, self.at_nodes(whole), strict=True):
                at_node.append((part, np.broadcast_to(operator, part.shape)))
        return pairs

    def maps(self):
        """From time 0 to each step's end, of ρ with the observable's integral appended."""
        generators = []
        for theta, pairs in zip(self.nodes(self.steps), self.baths(), strict=True):
            effective = -1j * self.hamiltonian(theta) - sum(x @ part for part, x in pairs)
            one = np.broadcast_to(np.eye(len(self.start)), effective.shape)
            generator = left_and_right(effective, one) + left_and_right(one, dagger(effective))
            for part, x in pairs:
                generator = generator + left_and_right(part, x) + left_and_right(dagger(x), dagger(part))
            generators.append(np.pad(generator, ((0, 0), (0, 1), (0, 1))))
            generators[-1][:, -1, :-1] = np.conj(self.observable(theta)).reshape(len(theta), -1)
        return running_products(magnus(*generators, self.period / self.steps))

    def follow(self, periods):
        """ρ and the observable's integral after each of some durations, which are whole numbers of steps."""
        whole, rest = np.divmod(np.rint(np.array(periods) * self.steps).astype(int), self.steps)
        if len(self.start) > 4:
            return self.follow_step_by_step(whole * self.steps + rest)
        maps, start = self.maps(), np.append(self.start, 0)
        ends = np.array(
            [maps[r] @ np.linalg.matrix_power(maps[-1], w) @ start for w, r in zip(whole, rest, strict=True)]
        )
        return ends[:, :-1].reshape(-1, *self.start.shape), ends[:, -1].real

    def follow_step_by_step(self, counts):
        """By Runge and Kutta, in the frame of the propagator, for more levels than a map is good for."""
        frames, step = self.at_nodes(self.propagators), self.period / self.steps
        observables = [
            dagger(u) @ self.observable(theta) @ u
            for u, theta in zip(frames, self.nodes(self.steps), strict=True)
        ]
        baths = [
            [(dagger(u) @ part @ u, dagger(u) @ x @ u) for part, x in pairs]
            for u, pairs in zip(frames, self.baths(), strict=True)
        ]
        state, integral, found = self.start.astype(complex), 0, {}
        for count in range(max(counts) + 1):
            k = count % self.steps
            if count and not k:
                state = self.propagators[-1] @ state @ dagger(self.propagators[-1])
            if count in counts:
                found[count] = frames[0][k] @ state @ dagger(frames[0][k]), integral
            slope, before = np.zeros_like(state), state
            for node, reach, weight in (0, 0, 1), (1, 0.5, 2), (1, 0.5, 2), (2, 1, 1):
                at = before + step * reach * slope
                slope = sum((part[k] @ at @ x[k] - x[k] @ part[k] @ at for part, x in baths[node]), 0 * at)
                slope = slope + dagger(slope)
                state = state + step * weight / 6 * slope
                integral += step * weight / 6 * np.vdot(observables[node][k], at).real
        return (np.array([found[count][part] for count in counts]) for part in (0, 1))

    def values_at(self, periods, states):
        return np.einsum("tij,tji->t", self.observable(2 * np.pi * (np.array(periods) % 1)), states).real

    def steady(self):
        if not self.jumps and not self.spectra:
            return self.overlaps @ self.mode_values()
        period = self.maps()[-1]
        state = np.conj(np.linalg.svd(period[:-1, :-1] - np.eye(len(period) - 1))[2][-1])
        return (period[-1, :-1] @ state / np.trace(state.reshape(self.start.shape))).real / self.period
