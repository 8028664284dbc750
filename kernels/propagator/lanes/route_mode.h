// The mode `floquet`, which follows the Floquet mode that overlaps most with the start: ROUTE_MODE.
#pragma once

#include "kernels/propagator/lanes/route_secular.h"

typedef struct {
    real number; // of the mode
    real overlap, runner_up;
} Followed;

LANEWISE Followed most_overlapping(const PointWork *work, Room room, const Modes *modes) {
    SCRATCH_VECTOR(work, room, real, overlaps);
    find_overlaps(work, modes, overlaps);
    Followed followed = {splat(0), overlaps[0], splat(0)};
    for (int a = 1; a < LEVELS(work); a++) {
        real overlap = overlaps[a];
        followed.number = choose(overlap > followed.overlap, splat((scalar)a), followed.number);
        followed.runner_up = real_max(followed.runner_up, real_min(overlap, followed.overlap));
        followed.overlap = real_max(overlap, followed.overlap);
    }
    work_wait(work);
    return followed;
}

// values[number·stride], for each lane's own number.
LANEWISE real of_mode(const PointWork *work, const real *values, int stride, real number) {
    work_wait(work);
    real value = values[0];
    for (int a = 1; a < LEVELS(work); a++)
        value = choose(number == (scalar)a, values[a * stride], value);
    work_wait(work);
    return value;
}

// In turns, to the nearest other mode.
LANEWISE real gap_of_mode(const PointWork *work, Room room, const Modes *modes, real number) {
    SCRATCH_VECTOR(work, room, real, gap);
    EACH(work, a, LEVELS(work)) {
        gap[a] = splat(1);
        for (int b = 0; b < LEVELS(work); b++)
            gap[a] = b == a ? gap[a] : real_min(gap[a], real_abs(turns_between(modes, a, b)));
    }
    return of_mode(work, gap, 1, number);
}

// The rate out of the mode for each span. The tolerance is relative to that plus *floor.
LANEWISE real loss_of_mode(const PointWork *work, Room room, Try which, const Modes *modes, real number,
                           real *floor) {
    const int levels = LEVELS(work);
    SCRATCH_MATRIX(work, room, real, rates);
    find_rates(work, room, which, modes, rates, NULL);
    SCRATCH_VECTOR(work, room, real, outflow);
    SCRATCH_VECTOR(work, room, real, largest);
    EACH(work, b, levels) {
        outflow[b] = largest[b] = splat(0);
        for (int a = 0; a < levels; a++)
            outflow[b] += rates[b * levels + a], largest[b] = real_max(largest[b], rates[b * levels + a]);
    }
    *floor = largest_of(work, largest, levels) * (scalar)(2e-7 / work->problem->tolerance);
    return of_mode(work, outflow, 1, number);
}

// In turns for `quasienergy` and `gap`, and for each span for `loss`.
LANEWISE real quantity_of_mode(const PointWork *work, Room room, Try which, const Modes *modes, real number,
                               real *floor) {
    const FloquetQuantity quantity = work->problem->quantity;
    if (quantity == FLOQUET_QUASIENERGY)
        return of_mode(work, modes->turns, 1, number);
    if (quantity == FLOQUET_GAP)
        return gap_of_mode(work, room, modes, number);
    if (quantity == FLOQUET_LOSS)
        return loss_of_mode(work, room, which, modes, number, floor);
    if (quantity == FLOQUET_OVERLAP) {
        SCRATCH_VECTOR(work, room, real, overlaps);
        find_overlaps(work, modes, overlaps);
        return of_mode(work, overlaps, 1, number);
    }
    SCRATCH_MATRIX(work, room, Complex, matrix);
    const Wanted wanted = {matrix, false, NULL, NULL};
    sample_period(work, room, which, modes->vectors, wanted);
    return of_mode(work, &matrix[0].re, 2 * (LEVELS(work) + 1), number);
}

LANEWISE void copy_mode(const PointWork *work, const Modes *modes, real number, Complex *vector) {
    const int levels = LEVELS(work);
    EACH(work, i, levels) {
        vector[i] = modes->vectors[i];
        for (int a = 1; a < levels; a++)
            vector[i] = complex_choose(number == (scalar)a, modes->vectors[a * levels + i], vector[i]);
    }
    work_wait(work);
}

// The sine of the angle between two unit vectors.
LANEWISE real vectors_differ(const PointWork *work, const Complex *a, const Complex *b) {
    Complex shared = inner_product(a, b, LEVELS(work));
    real squares = splat(0);
    for (int i = 0; i < LEVELS(work); i++)
        squares += squared_size(complex_difference(b[i], complex_product(shared, a[i])));
    return real_sqrt(squares);
}

// What the two tries say of the followed mode itself, for values of size 1.
typedef struct {
    real turned, unsure, rounding, drift;
} ModeErrors;

LANEWISE ModeErrors errors_of_mode(const PointWork *work, Room room, const Modes *modes, real number,
                                   const Complex *fine) {
    SCRATCH_VECTOR(work, room, Complex, coarse);
    SCRATCH_VECTOR(work, room, real, magnification);
    SCRATCH_VECTOR(work, room, real, unsure);
    copy_mode(work, modes, number, coarse);
    EACH(work, a, LEVELS(work)) {
        Sensitivity found = mode_sensitivity(work, modes, a, splat(0), NULL);
        magnification[a] = found.magnification, unsure[a] = one_where(found.unsure);
    }
    ModeErrors errors;
    errors.turned = vectors_differ(work, fine, coarse), errors.unsure = of_mode(work, unsure, 1, number);
    errors.rounding = work->rounding * (1 + of_mode(work, magnification, 1, number));
    errors.drift = of_mode(work, modes->drift, 1, number);
    return errors;
}

// A quasienergy is as good as U(T), however close its neighbours. The mode itself must then be known only
// where another overlaps nearly as much.
LANEWISE_CALLED void solve_mode(const PointWork *work, Room room, Evidence *evidence) {
    const FloquetQuantity quantity = work->problem->quantity;
    SCRATCH_MODES(work, room, modes);
    SCRATCH_VECTOR(work, room, Complex, vector);
    Followed followed = {splat(0), splat(0), splat(0)};
    real value[TRIES] = {0}, floor = splat(0);
    ROLLED
    for (int which = 0; which < (takes_no_steps(work) ? 1 : TRIES); which++) {
        find_modes(work, room, (Try)which, &modes);
        if (which == TRY_FINE) {
            followed = most_overlapping(work, room, &modes);
            copy_mode(work, &modes, followed.number, vector);
        }
        value[TRY_COARSE] = quantity_of_mode(work, room, (Try)which, &modes, followed.number, &floor);
        value[which] = value[TRY_COARSE];
    }
    const ModeErrors errors = errors_of_mode(work, room, &modes, followed.number, vector);
    const real difference = value[TRY_FINE] - value[TRY_COARSE];
    evidence->value = value[TRY_FINE], evidence->top = squared_size(vector[LEVELS(work) - 1]);
    evidence->difference = worse_of(real_abs(difference) / evidence->scale, errors.turned);
    evidence->unsure = errors.unsure, evidence->rounding += errors.rounding;
    if (quantity == FLOQUET_LOSS) {
        const real size = real_max(value[TRY_FINE] + floor, splat(BY_PRECISION(FLT_MIN, DBL_MIN)));
        evidence->value = value[TRY_FINE] / work->span, evidence->scale = splat(1);
        evidence->difference = worse_of(real_abs(difference) / size, errors.turned);
        evidence->rounding *= 1 + real_sqrt(floor * (scalar)(work->problem->tolerance / 2e-7) / size);
    } else if (quantity == FLOQUET_QUASIENERGY || quantity == FLOQUET_GAP) {
        const mask contested =
            followed.overlap - followed.runner_up <= 4 * (errors.turned + errors.rounding + errors.unsure);
        const real in_turns =
            worse_of(real_abs(wrapped_turns(difference)), errors.drift * K(1 / TWO_PI)) * work->frequency;
        evidence->value = value[TRY_FINE] * work->frequency, evidence->scale = splat(1);
        evidence->difference = choose(contested, worse_of(in_turns, errors.turned), in_turns);
        evidence->unsure = choose(contested, errors.unsure, splat(0));
        evidence->rounding = choose(contested, evidence->rounding, splat(0)) +
                             work->rounding * K(2 / TWO_PI) * work->frequency;
    }
}
