// Raises a point's one-period map P to its whole periods, or to the steady state. All of it is in double.
//
// Maps and vectors are columns, `stride` apart. The back end first defines
// team_multiply(team, system, form, map, from, to, count), which applies a map to `count` columns.
#pragma once

#include "kernels/model/team.h"

enum { POWER_VECTORS = 6 };

typedef struct {
    Team team;
    const System *system;
    const Form *form;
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

// Rounding would otherwise let the trace drift without bound.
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

// Returns the observable's integral over the counted periods.
LANEWISE double powers_raise(Powers *powers, uint64_t skipped, uint64_t counted) {
    for (; skipped + counted > (uint64_t)SIZE(powers->form, components) + 4; skipped /= 2, counted /= 2) {
        powers_advance(powers, skipped % 2, counted % 2);
        powers_blend(powers, powers->block, 1);
        powers_square(powers);
    }
    powers_advance(powers, skipped, counted);
    return powers_integral(powers, powers->sum);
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

typedef struct {
    double integral, unsettled; // over a period
    double periods;             // that were looked ahead
    bool mixed, drifting;
} Settled;

// Squares the map until it forgets the start. If it never does, the steady state is not unique, and the limit
// is a mean over time. `averaging` then filters out each part that turns or decays, by (periods · its
// rate)⁻⁴.
LANEWISE Settled powers_settle(Powers *powers, double tolerance, double most_periods, bool averaging) {
    enum { FILTER_ORDER = 4 };
    Settled settled = {0, 0, 1, false, false};
    double change = 0;
    for (;; settled.periods *= 2) {
        if (powers_have_mixed(powers)) {
            ROLLED
            for (int halvings = (int)log2(256 / tolerance); halvings > 0; halvings--)
                powers_apply(powers, powers->state, 1);
            Settled unique = {powers_integral(powers, powers->state), 0, settled.periods, true, false};
            return unique;
        }
        if (averaging) {
            ROLLED
            for (int pass = 0; pass < FILTER_ORDER; pass++)
                powers_blend(powers, powers->state, 0.5);
            double integral = powers_integral(powers, powers->state);
            double before = change;
            change = fabs(integral - settled.integral);
            settled.unsettled = fmax(change, before / 4);
            settled.drifting = change > 1.2 * before;
            settled.integral = integral;
        }
        if (settled.periods >= most_periods)
            return settled;
        powers_square(powers);
    }
}

// `vectors` is the team's room for POWER_VECTORS columns. `maps` is quicker room for two maps, or NULL.
LANEWISE void raise_map(Team team, const System *system, const Batch *batch, uint32_t point, double *vectors,
                        double *maps) {
    const Form *form = batch->form;
    Course *course = &batch->courses[point];
    if (!course->active || !course->mapped)
        return;
    const int stride = SIZE(form, stride);
    double *numbers = batch_numbers(batch, point), *state = numbers + state_offset(form);
    const int size = stride * SIZE(form, components);
    double *stepped = numbers + map_offset(form, 0), *map = maps ? maps : stepped;
    Powers powers = {team,
                     system,
                     form,
                     map,
                     map + size,
                     numbers + row_offset(form),
                     vectors,
                     vectors + stride,
                     vectors + 2 * stride,
                     vectors + 3 * stride};
    UNROLLED_ON_GPU
    for (int i = 0; maps && i < size; i += team.size) // a stride is a multiple of the team's size
        map[i + team.rank] = stepped[i + team.rank];
    FOR_EACH_OF(team, i, stride) {
        powers.state[i] = powers.block[i] = i < SIZE(form, components) ? state[i] : 0;
        powers.sum[i] = 0;
    }
    team_wait(team);
    powers_keep_trace(&powers);
    if (batch->plan.mode != MODE_STEADY) {
        double integral = powers_raise(&powers, (uint64_t)course->skipped, (uint64_t)course->counted);
        FOR_EACH_OF(team, i, SIZE(form, components)) {
            state[i] = powers.state[i];
        }
        if (team.rank == 0)
            course->integral = integral;
        return;
    }
    // The steps were sized for the course's memory, so they cannot be trusted much beyond it.
    bool at_horizon = course->memory >= course->horizon;
    Settled settled = powers_settle(&powers, batch->tolerance,
                                    (at_horizon ? 0.5 : 4) * course->memory / course->period, at_horizon);
    if (team.rank == 0) {
        course->integral = settled.integral;
        course->unsettled = settled.unsettled / course->period;
        course->unmixed = !settled.mixed;
        course->drifting = settled.drifting;
        course->memory =
            settled.mixed ? fmin(course->memory, settled.periods * course->period) : course->memory;
    }
}
