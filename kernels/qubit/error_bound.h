// A bound on the error of one point of the master equation.
//
// Let P be the map of a period as it was integrated, and δ its error. The true states r are no longer than 1,
// so after n periods the error is Σ Pᵏ·δ·r(n − 1 − k), which is below ‖δ‖·Σ‖Pᵏ‖. ‖δ‖ is measured, and is as
// smooth in the parameters as the map. No line is then too narrow to be seen.
#pragma once

#include "kernels/qubit/bloch_map.h"

// Of the maps that make up a duration, in a Bloch vector's length.
typedef struct {
    real period; // made again in each period
    real once;   // the most in any part of a period at the ends
    real mean;   // the most that any leg's integral adds to a mean, given the right states
} MapErrors;

// Bounds on the error of a component of the Bloch vector.
typedef struct {
    real steps, rounding;
} ErrorBound;

// The finer integration's error is the difference between the two over ratio⁴ − 1. With a large ratio, less
// is taken on trust, since the coarser steps may be too long to have reached their order.
LANEWISE real error_over_difference(Stepping stepping) {
    return 1 / real_min(square(square(stepping.ratio)) - 1, splat(8));
}

// Two integrations can agree by chance, so the error is never taken to be below the usual one.
LANEWISE MapErrors usual_map_errors(const Program *program, const Point *point, Stepping stepping) {
    real c4 = square(square(step_radians(program, point, stepping)));
    real periods = real_min(duration_of(program, point) / (scalar)program->segments, splat(1));
    real in_period = c4 * usual_period_error(program, point);
    MapErrors errors = {in_period * real_floor(periods),
                        K(0.5) * (in_period + c4 * K(USUAL_SERIES_ERROR)) * periods, splat(0)};
    return errors;
}

LANEWISE MapErrors scaled_map_errors(MapErrors errors, real factor) {
    MapErrors product = {factor * errors.period, factor * errors.once, factor * errors.mean};
    return product;
}

// Nor below what an earlier try leads one to expect, once its steps are shorter by a factor.
LANEWISE MapErrors refined_map_errors(MapErrors errors, real factor) {
    return scaled_map_errors(errors, 1 / square(square(factor)));
}

// Frobenius norms of the difference between two maps: of what moves the state, and of the integral's row.
LANEWISE real state_difference(const BlochMap *a, const BlochMap *b, real source_strength,
                               real *in_integral) {
    real linear = splat(0), row = splat(0);
    UNROLLED
    for (int c = 0; c < SOURCE; c++) {
        State d = add_multiple(a->column[c], b->column[c], splat(-1));
        linear += dot(vector_of(d), vector_of(d));
        row += square(d.integral);
    }
    State d = add_multiple(a->column[SOURCE], b->column[SOURCE], splat(-1));
    *in_integral = real_sqrt(row) + source_strength * real_abs(d.integral);
    return real_sqrt(linear) + source_strength * real_sqrt(dot(vector_of(d), vector_of(d)));
}

// A bound on Σ‖Pᵏ‖ over k < periods. The sum S up to m gives S·(1 + ‖Pᵐ‖) up to 2m, and S/(1 − ‖Pᵐ‖) for
// ever.
LANEWISE_CALLED real sum_of_powers(BlochMap map, real periods, mask wanted) {
    real sum = splat(1), best = periods;
    for (scalar m = 1; any(wanted); m *= 2) {
        real norm = splat(0);
        UNROLLED
        for (int c = 0; c < SOURCE; c++)
            norm += dot(vector_of(map.column[c]), vector_of(map.column[c]));
        norm = real_min(real_sqrt(norm), splat(1));
        best = choose(wanted & (norm < 1), real_min(sum / (1 - norm), best), best);
        sum *= 1 + norm;
        wanted = wanted & (norm > K(0.25)) & (sum < best) & (m < periods);
        map = compose(&map, map);
    }
    return best;
}

// Σ‖Pᵏ‖, for which `periods` is the bound that the rates give. A drive passes dephasing on to the
// populations, so the sum may be much less. It is worked out from the map's powers in the lanes that `ask`,
// where there is enough to gain.
LANEWISE real transient_magnification(const Point *point, real periods, const BlochMap *period, mask ask) {
    ask = ask & (point->dephasing > 2 * point->relaxation) & (periods > 32);
    return any(ask) ? sum_of_powers(*period, periods, ask) : periods;
}

// With S = Σ‖Pᵏ‖, the steps err by at most (S + 1)·period + 2·once + 3·mean, and rounding by S times that of
// a period. At most two parts of a period lead to any state that is read, and three legs to a mean. The 1
// leaves the bound some slack under strong damping.
LANEWISE ErrorBound error_bound(MapErrors errors, real rounding_a_period, real magnification) {
    ErrorBound bound = {errors.period * (magnification + 1) + 2 * errors.once + 3 * errors.mean,
                        rounding_a_period * magnification};
    return bound;
}

LANEWISE scalar crossings_error(const Program *program) {
    return (scalar)(program->form == FORM_MOVING ? CROSSING_SHARE * program->tolerance : 0);
}

// |gain|·√(steps² + rounding²), since the two are independent, plus the share of narrow crossings.
LANEWISE real total_error(const Program *program, ErrorBound bound) {
    return (scalar)fabs(program->observable_gain) * real_sqrt(square(bound.steps) + square(bound.rounding)) +
           crossings_error(program);
}

// (error/aim)^¼, from 1.1 to 4: the factor by which to shorten the steps. It is 1 where the bound is met, and
// where shorter steps cannot help.
LANEWISE real refinement_wanted(const Program *program, Stepping stepping, ErrorBound bound) {
    scalar allowed = (K(0.999) * (scalar)program->tolerance - crossings_error(program)) /
                     (scalar)fabs(program->observable_gain);
    real room = real_sqrt(real_max(allowed * allowed - square(bound.rounding), splat(0)));
    real aim = K(0.5) * real_max(room, bound.rounding);
    real factor = real_clamp(real_sqrt(real_sqrt(bound.steps / aim)), splat(K(1.1)), splat(4));
    real steps = steps_per_period(program, stepping) * (scalar)program->longest_leg;
    mask helps =
        (bound.steps > real_max(room, K(0.5) * bound.rounding)) & (steps * factor <= 2 * K(MOST_STEPS));
    return choose(helps, factor, splat(1));
}
