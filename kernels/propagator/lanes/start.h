// A point's ρ(0), and the projector on an observed eigenstate of H₀.
#pragma once

#include "kernels/propagator/lanes/jacobi.h"
#include "kernels/propagator/lanes/sums.h"

LANEWISE Complex initial_amplitude(const PointWork *work, int level) {
    const scalar *parts = work->numbers + work->problem->initial_state + 2 * level;
    return complex_of(splat(parts[0]), splat(parts[1]));
}

// Σ weight·|v⟩⟨v| over the columns, over the sum of the weights if it is to be a state.
LANEWISE void mix_columns(const PointWork *work, const Complex *vectors, const real *weight, bool as_state,
                          Complex *mixture) {
    const int levels = LEVELS(work);
    real total = total_of(work, weight, levels), scale = as_state ? 1 / total : splat(1);
    EACH(work, e, ENTRIES(work)) {
        Complex sum = complex_zero();
        for (int a = 0; a < levels; a++)
            sum = plus_product(sum, complex_scaled(scale * weight[a], vectors[a * levels + e % levels]),
                               conjugate(vectors[a * levels + e / levels]));
        mixture[e] = sum;
    }
    work_wait(work);
}

// The k-th lowest. Equal energies count in the order of their columns.
LANEWISE real energy_of_rank(const PointWork *work, const Complex *energy, int k) {
    real found = splat(0);
    for (int a = 0; a < LEVELS(work); a++) {
        real below = splat(0);
        for (int b = 0; b < LEVELS(work); b++)
            below += one_where(b < a ? energy[b].re <= energy[a].re : energy[b].re < energy[a].re);
        found = choose(below == (scalar)k, energy[a].re, found);
    }
    return found;
}

// Gives the weight 1 to eigenstate k and those that are degenerate with it, and to those above them their
// Boltzmann factors where `temperature` is positive. Returns what rounding may do to that mixture.
LANEWISE_CALLED real weigh_eigenstates(const PointWork *work, const Complex *energy, int k, real temperature,
                                       real *weight) {
    const scalar degenerate = 256 * REAL_EPSILON;
    real own = energy_of_rank(work, energy, k), nearest = splat(1);
    for (int a = 0; a < LEVELS(work); a++) {
        real gap = real_abs(energy[a].re - own);
        nearest = choose(gap > degenerate, real_min(nearest, gap), nearest);
    }
    EACH(work, a, LEVELS(work)) {
        real above = energy[a].re - own;
        weight[a] =
            choose(temperature > 0, real_exp(-above / temperature), one_where(real_abs(above) <= degenerate));
    }
    return 4 * REAL_EPSILON / real_max(nearest, temperature);
}

LANEWISE real use_eigenstates(const PointWork *work, Room room, Complex *start, Complex *projector) {
    const Problem *problem = work->problem;
    const Moment no_time = {NULL, 0};
    SCRATCH_MATRIX(work, room, Complex, vectors);
    SCRATCH_MATRIX(work, room, Complex, images);
    SCRATCH_VECTOR(work, room, Complex, energy);
    SCRATCH_VECTOR(work, room, real, weight);
    assemble(work, problem->undriven, no_time, images, true);
    real scale = normalise_matrix(work, room, images), rounding = splat(0);
    set_identity(work, vectors);
    diagonalise(work, room, vectors, images, energy, every_pair());
    if (problem->initial >= INITIAL_EIGENSTATE) {
        bool thermal = problem->initial == INITIAL_THERMAL;
        real temperature =
            thermal ? choose(scale > 0, FAR(work->amplitude, problem->temperature) / scale, splat(1))
                    : splat(0);
        rounding +=
            weigh_eigenstates(work, energy, thermal ? 0 : problem->initial_eigenstate, temperature, weight);
        mix_columns(work, vectors, weight, true, start);
    }
    if (problem->observed_eigenstate != NO_EIGENSTATE) {
        rounding += weigh_eigenstates(work, energy, problem->observed_eigenstate, splat(0), weight);
        mix_columns(work, vectors, weight, false, projector);
    }
    return rounding;
}

// Fills both, and lets `work` point to them. Returns what rounding may have done to them.
LANEWISE_CALLED real find_start(PointWork *work, Room room, Complex *start, Complex *projector) {
    const Problem *problem = work->problem;
    const Moment no_time = {NULL, 0};
    work->start = start, work->projector = projector;
    if (problem->initial == INITIAL_DENSITY) {
        assemble(work, problem->start, no_time, start, true);
    } else {
        EACH(work, e, ENTRIES(work)) {
            start[e] = complex_product(initial_amplitude(work, e % LEVELS(work)),
                                       conjugate(initial_amplitude(work, e / LEVELS(work))));
        }
        work_wait(work);
    }
    return problem->initial >= INITIAL_EIGENSTATE || problem->observed_eigenstate != NO_EIGENSTATE
               ? use_eigenstates(work, room, start, projector)
               : splat(0);
}
