// Raises a point's one-period map P to its whole periods. All of it is in double.
//
// Maps and vectors are columns, `stride` apart. The back end first defines
// team_multiply(team, system, form, map, from, to, count), which applies a map to `count` columns.
#pragma once

#include "kernels/model/report.h"

enum { POWER_VECTORS = 6 };

typedef struct {
    Team team;
    const System *system;
    const ModelForm *form;
    double *map, *spare;
    const double *row; // gives the observable's integral over a period
    // In the team's own memory, one after another. With `map` at Pᵐ, `block` is Σ Pᵏ·state over k < m, and
    // `sum` is the sum of the states at the starts of the counted periods so far.
    double *state, *block, *sum, *scratch;
} Powers;

LANEWISE void powers_apply(const Powers *powers, double *vectors, int count) {
    team_multiply(powers->team, powers->system, powers->form, powers->map, vectors, powers->scratch, count);
    team_wait(powers->team);
    FOR_EACH_OF(powers->team, i, count * SIZE(powers->form, stride)) {
        vectors[i] = powers->scratch[i];
    }
    team_wait(powers->team);
}

// vector ← weight · (vector + map · vector)
LANEWISE void powers_blend(const Powers *powers, double *vector, double weight) {
    team_multiply(powers->team, powers->system, powers->form, powers->map, vector, powers->scratch, 1);
    team_wait(powers->team);
    FOR_EACH_OF(powers->team, i, SIZE(powers->form, components)) {
        vector[i] = weight * (vector[i] + powers->scratch[i]);
    }
    team_wait(powers->team);
}

// Restores tr(Pρ) = tr ρ in each column. Rounding would otherwise let the trace drift without bound.
LANEWISE void powers_keep_trace(const Powers *powers) {
    FOR_EACH_OF(powers->team, c, SIZE(powers->form, components)) {
        double *column = powers->map + c * SIZE(powers->form, stride),
               excess = -(c < SIZE(powers->form, populations));
        int largest = 0;
        for (int i = 0; i < SIZE(powers->form, populations); i++) {
            excess += column[i];
            largest = fabs(column[i]) > fabs(column[largest]) ? i : largest;
        }
        column[largest] -= excess;
    }
    team_wait(powers->team);
}

LANEWISE void powers_square(Powers *powers) {
    double *squared = powers->spare;
    team_multiply(powers->team, powers->system, powers->form, powers->map, powers->map, squared,
                  SIZE(powers->form, components));
    team_wait(powers->team);
    powers->spare = powers->map;
    powers->map = squared;
    powers_keep_trace(powers);
}

// ∫tr(Oρ) dt over a period that starts at `vector`.
LANEWISE double powers_integral(const Powers *powers, const double *vector) {
    double integral = 0;
    for (int i = 0; i < SIZE(powers->form, components); i++)
        integral += powers->row[i] * vector[i];
    team_wait(powers->team);
    return integral;
}

// Powers of one map commute, so skipped periods may be applied at any time, to all three vectors.
LANEWISE void powers_advance(const Powers *powers, uint64_t skipped, uint64_t counted) {
    ROLLED
    for (; skipped > 0; skipped--)
        powers_apply(powers, powers->state, 3);
    ROLLED
    for (; counted > 0; counted--) {
        FOR_EACH_OF(powers->team, i, SIZE(powers->form, components)) {
            powers->sum[i] += powers->block[i];
        }
        powers_apply(powers, powers->state, 2);
    }
}

// Whether the map at least halves every difference between two states.
LANEWISE bool powers_have_mixed(const Powers *powers) {
    FOR_EACH_OF(powers->team, c, SIZE(powers->form, components)) {
        const double *column = powers->map + c * SIZE(powers->form, stride);
        double distance = 0, trace = c < SIZE(powers->form, populations);
        for (int i = 0; i < SIZE(powers->form, components); i++)
            distance += fabs(column[i] - trace * powers->map[i]);
        powers->scratch[c] = distance;
    }
    team_wait(powers->team);
    bool mixed = true;
    for (int c = 0; c < SIZE(powers->form, components); c++)
        mixed = mixed && powers->scratch[c] <= 0.5;
    team_wait(powers->team);
    return mixed;
}

// state ← P^(skipped + counted)·state and sum ← Σ Pᵏ·state over the counted periods, by squaring. Returns the
// periods after which the map has forgotten the start, or infinity if it is not seen to.
LANEWISE double powers_raise(Powers *powers, uint64_t skipped, uint64_t counted) {
    double forgotten = HUGE_VAL;
    for (double periods = 1;; periods *= 2, skipped /= 2, counted /= 2) {
        if (isinf(forgotten) && powers_have_mixed(powers))
            forgotten = periods;
        if (skipped + counted <= (uint64_t)SIZE(powers->form, components) + 4)
            break;
        powers_advance(powers, skipped % 2, counted % 2);
        powers_blend(powers, powers->block, 1);
        powers_square(powers);
    }
    powers_advance(powers, skipped, counted);
    return forgotten;
}
