// How many steps a point starts with, in which precision, and how many it may come to.
#pragma once

#include <float.h>

#include "kernels/propagator/launch.h"

enum {
    MOST_FIRST_LEVEL = 19,
    MOST_LEVEL = 21,
    MOST_EXTRA_LEVELS = 12,
    MOST_HARMONICS = 1 << 21, // over all of a point's series, in a first try
};

// Bounds, in radians a span.
typedef struct {
    double spread;  // of H's eigenvalues
    double size;    // of the largest
    double damping; // by the jump operators
} MotionBounds;

PORTABLE double product_peak(const Problem *problem, const Timetable *timetable, const Product *product,
                             PointIndex at) {
    return fabs(problem_amplitude(problem, product->amplitude, at)) *
           (product->waveform == NO_WAVEFORM ? 1 : timetable_peaks(timetable)[product->waveform]);
}

PORTABLE double sum_peak(const Problem *problem, const Timetable *timetable, ProductSum sum, PointIndex at) {
    double peak = 0;
    for (int p = 0; p < sum.count; p++)
        peak += product_peak(problem, timetable, problem_products(problem, sum) + p, at) *
                problem_products(problem, sum)[p].norm;
    return peak;
}

PORTABLE MotionBounds motion_at_point(const Problem *problem, const Timetable *timetable, PointIndex at) {
    MotionBounds motion = {0, sum_peak(problem, timetable, problem->hamiltonian, at), 0};
    for (int p = 0; p < problem->hamiltonian.count; p++) {
        const Product *product = problem_products(problem, problem->hamiltonian) + p;
        motion.spread +=
            product_peak(problem, timetable, product, at) * (product->spread + 2 * product->mixing);
    }
    for (int j = 0; j < problem->jumps; j++) {
        double size = sum_peak(problem, timetable, problem_channel(problem, j)->sum, at);
        motion.damping += sum_peak(problem, timetable, problem_channel(problem, j)->rate, at) * size * size;
    }
    double span = problem_amplitude(problem, problem->span, at);
    motion.spread *= span * problem->energy_scale, motion.size *= span * problem->energy_scale;
    motion.damping *= span;
    return motion;
}

PORTABLE double fastest_motion(MotionBounds motion, const Timetable *timetable) {
    return motion.spread + motion.damping + 2 * timetable->frequency;
}

// The radians that rounding may add to the propagator of one span. In double, the waveforms' fits count too.
PORTABLE double span_rounding(MotionBounds motion, int level, bool in_double) {
    double steps = (double)(1u << level);
    return (in_double ? DBL_EPSILON : (double)FLT_EPSILON) *
           ((in_double ? 8 : 0.5) * motion.size + 4 * sqrt(steps) + steps / 4);
}

// The radians of the fastest motion in a step. Near 2π, steps would resonate with the levels, and at π/2 the
// coarse try's nodes would alias it. The steps of trajectories are not checked, so they obey the bounds of
// safe_step_angle in kernels/model/evolution.h.
PORTABLE double first_step_angle(const Problem *problem, const Timetable *timetable, double fastest) {
    if (problem->route == ROUTE_TRAJECTORIES) {
        double tolerance = fmin(problem->step_tolerance / problem->norm, 0.01);
        double splitting = SPLITTING_ERROR * (1 + fastest * timetable->periods / 4);
        return fmin(sqrt(0.51 * tolerance / 0.031), sqrt(sqrt(0.29 * tolerance / splitting)));
    }
    bool nodes_idle = problem->route == ROUTE_MODE
                          ? problem->quantity != FLOQUET_OBSERVABLE && problem->quantity != FLOQUET_LOSS
                          : problem->mode == MODE_FINAL && problem->jumps + problem->spectra == 0;
    return fmin(nodes_idle ? 5 : 1.5, 30 * sqrt(sqrt(problem->tolerance / problem->norm)));
}

// It may be above any limit. Runge-Kutta's coarse panels of four steps are stable for damping of 2.8 in each.
PORTABLE int first_level(const Problem *problem, const Timetable *timetable, MotionBounds motion) {
    double fastest = fastest_motion(motion, timetable);
    double steps =
        fmax(fmax(fastest / first_step_angle(problem, timetable, fastest), 1.25 * timetable->frequency),
             problem->route == ROUTE_MAP || problem->route == ROUTE_STEPPING ? 3 * motion.damping : 0);
    steps = fmax(steps, 8.0) * problem->refinement;
    return steps < 0x1p62 ? ilogb(steps * (1 - DBL_EPSILON)) + 1 : 63;
}

// The highest level that a first try may have, or with `later` any try.
PORTABLE int most_level(const Problem *problem, const Timetable *timetable, bool later) {
    const double most_numbers = 0x1p25; // in a stretch
    double steps = fmin((double)(1 << MOST_FIRST_LEVEL), most_numbers / panel_numbers(problem));
    if (!problem_has_modes(problem))
        steps = fmin(steps, MAX_MODEL_STEPS / fmax(timetable->periods, 1.0));
    if (problem_series(problem))
        return ilogb(fmin(steps, (double)MOST_HARMONICS / problem_series(problem))) + later;
    return ilogb(steps) + (later ? MOST_LEVEL - MOST_FIRST_LEVEL : 0);
}

// Eigenstates of H₀ and the rates between modes may hang on far less than single precision can tell.
PORTABLE bool starts_in_double(const Problem *problem, const Timetable *timetable, MotionBounds motion,
                               int level) {
    if (problem->route == ROUTE_TRAJECTORIES || problem->precision != PRECISION_AUTO)
        return problem->route == ROUTE_TRAJECTORIES || problem->precision == PRECISION_DOUBLE;
    bool adds_up =
        problem->route == ROUTE_STEPPING || (problem->route == ROUTE_CLOSED && problem->mode == MODE_FINAL);
    bool faint_damping = problem->route == ROUTE_MAP && problem->mode == MODE_STEADY && !problem->spectra &&
                         motion.damping < 1e-4;
    double rounding = span_rounding(motion, level, false) * (adds_up ? fmax(timetable->periods, 1.0) : 1);
    return problem->undriven.count > 0 || problem_needs_rates(problem) || faint_damping ||
           4 * rounding * (problem->quantity == FLOQUET_LOSS ? 1 : problem->norm) > problem->tolerance;
}

// STAGE_REFUSED where the point needs too many steps.
PORTABLE int first_stage(const Problem *problem, const Timetable *timetable, PointIndex at) {
    MotionBounds motion = motion_at_point(problem, timetable, at);
    int level = first_level(problem, timetable, motion);
    if (level > MOST_FIRST_LEVEL || level > most_level(problem, timetable, false))
        return STAGE_REFUSED;
    return level + (starts_in_double(problem, timetable, motion, level) ? STAGE_IN_DOUBLE : 0);
}
