// What is known of a point before it is solved: the steps to take first, how long it remembers an error, and
// how far rounding can move its value. docs/methods.md explains the rules.
#pragma once

#include "kernels/math/splitting_weights.h"
#include "kernels/math/trigonometry.h"
#include "kernels/qubit/point.h"

// Keeps a divisor away from zero; its square is still a normal number.
#define TINY BY_PRECISION(K(1e-18), K(1e-150))

// Radians of the fastest motion in a step. Above the range, stages leave small_turn's domain and steps
// come near to resonating with the motion; below it, rounding outweighs what is gained.
#define LONGEST_STEP 4.4
#define SHORTEST_STEP 0.01
// The series for the drive and the damping usually err by this times the fourth power of those radians.
#define USUAL_SERIES_ERROR 6e-7
// Of the tolerance, for crossings that are too narrow to resolve.
#define CROSSING_SHARE 0.05

// The master equation is integrated twice, the second time with so many times the steps. A larger ratio makes
// the first integration cheaper, as far as LONGEST_STEP allows.
#define LEAST_RATIO 1.33
#define MOST_RATIO 2

typedef struct {
    real density; // steps a segment
    // With a moving basis, a step spans at most `grading` of the time in which the field turns.
    real grading, shortest;
    // The steps between two corners are multiplied by each of these in turn and rounded up, so that even a
    // single step is divided. The ratio is 1 for the coarser integration.
    real refinement, ratio;
} Stepping;

// max |bias + amplitude·d(t)| + |amplitude2|, a bound on the field along z.
LANEWISE real field_reach(const Program *program, const Point *point) {
    real high = point->bias + point->amplitude * (scalar)program->highest_sample;
    real low = point->bias + point->amplitude * (scalar)program->lowest_sample;
    return real_max(real_abs(high), real_abs(low)) + real_abs(point->amplitude2);
}

// The angular frequency of the drive's fastest tone.
LANEWISE real drive_rate(const Program *program, const Point *point) {
    scalar first = K(TWO_PI) / (scalar)program->segments;
    return choose(point->amplitude2 != 0, splat(first * (scalar)program->harmonic), splat(first));
}

// Ω = √(max b_z² + transverse² + 9(γ₁ + γφ)²) + 2ω, a bound on the frequencies in the motion, for a fastest
// tone ω. Rates count three times, which keeps their series short.
LANEWISE real motion_rate(const Program *program, const Point *point) {
    real damping = 3 * (point->relaxation + point->dephasing);
    return real_sqrt(square(field_reach(program, point)) + square(point->transverse) + square(damping)) +
           2 * drive_rate(program, point);
}

LANEWISE real duration_of(const Program *program, const Point *point) {
    return program->mode == MODE_STEADY ? splat(1 / TINY) : point->periods * (scalar)program->segments;
}

// The least rate at which an error of the Bloch vector decays: min(1/T1, 1/T2) where both rates have one
// basis, and 1/(2·T1) otherwise.
LANEWISE real slowest_decay(const Program *program, const Point *point) {
    return program->dephasing_basis == program->relaxation_basis
               ? real_min(point->relaxation, decoherence(point))
               : K(0.5) * point->relaxation;
}

// A bound on ∫exp(−rate·s) ds from 0 to t: how long errors add up before they are read at t. That is the end,
// or for a mean the middle of its window, since the integral is concave in t.
LANEWISE real time_remembered(const Program *program, const Point *point, real rate) {
    real time =
        duration_of(program, point) * (scalar)(program->mode == MODE_MEAN ? (1 + program->skip) / 2 : 1);
    return time / real_max(1 + K(0.5) * rate * time, rate * time);
}

// τ, the time over which errors add up. It is 0 for a steady state with no relaxation, which is found
// directly.
LANEWISE real memory_time(const Program *program, const Point *point) {
    real time = time_remembered(program, point, slowest_decay(program, point));
    return program->mode == MODE_STEADY ? choose(point->relaxation == 0, splat(0), time) : time;
}

// 1 + τ/period bounds Σ‖Pᵏ‖, the factor by which the point magnifies an error in the period's map P.
LANEWISE real periods_remembered(const Program *program, const Point *point) {
    return 1 + memory_time(program, point) * (1 / (scalar)program->segments);
}

// ab/(a + b), for the rates of the splitting's two parts. It is exact if either vanishes.
LANEWISE real splitting_coupling(const Program *program, const Point *point) {
    real damping = point->relaxation + point->dephasing, along = field_reach(program, point) + damping;
    real across = real_abs(point->transverse) + (program->form == FORM_ALIGNED ? splat(0) : damping);
    return across * (along / (across + along + TINY));
}

// With steps of c radians, a Bloch component's error is below c⁴ times this. The constant term is for the
// series that stand for the drive and the damping.
LANEWISE real largest_step_error(const Program *program, const Point *point) {
    return K(SPLITTING_ERROR) * (1 + splitting_coupling(program, point) * memory_time(program, point));
}

// Most of the steps' errors cancel as the state turns. What is usually left of them in a period is c⁴ times
// this: a turn of the frame where a run of steps ends, a shift of the levels, and a wrong Rabi frequency.
LANEWISE real usual_period_error(const Program *program, const Point *point) {
    real coupling = splitting_coupling(program, point), per_rate = 1 / motion_rate(program, point);
    real period = real_min(duration_of(program, point), splat((scalar)program->segments));
    real coherent = period / (1 + period * decoherence(point));
    real ends = splat((scalar)sqrt((double)program->segments));
    if (program->cosine) {
        real field = real_abs(point->bias + point->amplitude * turn_of(point->start).cos) +
                     real_abs(point->amplitude2);
        ends = K(0.02) + field * per_rate * square(field * per_rate);
    }
    real shift = K(program->form == FORM_MOVING ? 0.3 : 0.1) * coupling * coherent;
    real rabi = K(0.1) * square(drive_rate(program, point)) * per_rate * coherent;
    return K(SPLITTING_ERROR) * coupling * per_rate * (4 * ends + shift + rabi);
}

// The same for the whole duration. It sets the master equation's first try, whose error is then measured.
LANEWISE real usual_step_error(const Program *program, const Point *point) {
    real periods = periods_remembered(program, point) + 2;
    return K(USUAL_SERIES_ERROR) + usual_period_error(program, point) * periods;
}

// c = (budget/factor)^¼: the radians in a step at which the error, factor·c⁴, is the program's budget.
LANEWISE real radians_within_budget(const Program *program, real factor, scalar longest) {
    real radians = real_sqrt(real_sqrt((scalar)program->step_budget / factor));
    return real_clamp(radians, splat(K(SHORTEST_STEP)), splat(longest));
}

// Nodes with the same steps have errors as smooth as their maps. Graded steps differ from node to node, and
// interpolating can magnify their errors by Lebesgue's constant.
LANEWISE scalar node_error_gain(const Program *program) {
    return K(program->form == FORM_MOVING && program->span_points && !spans_are_durations(program) ? 2.73
                                                                                                   : 1);
}

// `radians` is that of the coarser integration.
LANEWISE Stepping stepping_of(const Program *program, const Point *point, real radians, real ratio) {
    Stepping stepping = {splat(0), splat(0), splat(0), splat((scalar)program->refinement), ratio};
    // A turn about x is kept as its tangent, so it must stay well short of a right angle.
    stepping.density =
        real_max(motion_rate(program, point) / radians, real_abs(point->transverse) * K(1.0 / 3));
    if (program->form == FORM_MOVING) {
        // The shortest step may straddle a crossing. In it the bath and the observable are wholly wrong.
        real window = duration_of(program, point) * (scalar)(1 - program->skip);
        real damping = (point->relaxation + point->dephasing) * periods_remembered(program, point);
        real briefest = real_min(real_min(splat((scalar)program->segments), window), 1 / (damping + TINY));
        scalar crossings = (scalar)(program->segments + 2 * program->harmonic + 1) * node_error_gain(program);
        stepping.grading = real_min(radians * K(0.2), splat(K(0.6)));
        stepping.shortest = briefest * (scalar)(CROSSING_SHARE * program->step_budget) / crossings + TINY;
    }
    return stepping;
}

// The master equation's first try. Graded steps are taken one at a time, so they can only be halved.
LANEWISE Stepping master_stepping(const Program *program, const Point *point) {
    const scalar least_ratio = K(program->form == FORM_MOVING ? MOST_RATIO : LEAST_RATIO);
    real radians = radians_within_budget(program, node_error_gain(program) * usual_step_error(program, point),
                                         K(LONGEST_STEP) / least_ratio);
    real ratio = real_min(K(LONGEST_STEP) / radians, splat(MOST_RATIO));
    return stepping_of(program, point, radians * ratio, ratio);
}

// A table is a small part of the work of jumps, so it can afford steps that need no check.
LANEWISE Stepping jumps_stepping(const Program *program, const Point *point) {
    return stepping_of(program, point,
                       radians_within_budget(program, largest_step_error(program, point), K(LONGEST_STEP)),
                       splat(1));
}

LANEWISE Stepping coarser_stepping(Stepping stepping) {
    stepping.ratio = splat(1);
    return stepping;
}

// Makes the finer steps shorter by a factor.
LANEWISE Stepping refined_stepping(Stepping stepping, real factor) {
    real ratio = real_min(stepping.ratio * factor, splat(MOST_RATIO));
    stepping.refinement *= stepping.ratio * factor / ratio;
    stepping.ratio = ratio;
    return stepping;
}

// c = Ωh, the most radians in a step h.
LANEWISE real step_radians(const Program *program, const Point *point, Stepping stepping) {
    return motion_rate(program, point) / (stepping.density * stepping.refinement * stepping.ratio);
}

LANEWISE real steps_per_period(const Program *program, Stepping stepping) {
    scalar runs =
        (program->cosine ? 0 : (scalar)program->segments) + K(program->form == FORM_MOVING ? 20 : 1);
    return (stepping.density * (scalar)program->segments + runs) * stepping.refinement * stepping.ratio +
           runs;
}

// The most that rounding moves a Bloch vector in a period, in units of epsilon. Equal steps repeat one
// rounding, which reaches 4 a step. The rest is room for the steps' own error, which is added only in
// quadrature.
LANEWISE real period_rounding(const Program *program, Stepping stepping) {
    return 5 * steps_per_period(program, stepping);
}

// A step across a crossing is no shorter than the rounding of time, which a brief mean of a moving observable
// feels. In units of epsilon.
LANEWISE real window_rounding(const Program *program, const Point *point) {
    if (program->mode != MODE_MEAN || program->observable.basis != BASIS_INSTANTANEOUS)
        return splat(0);
    real periods = point->periods * (scalar)(1 - program->skip);
    return choose(periods > 0, 16 / periods, splat(0));
}

// Rounding in the field turns the instantaneous basis by up to 4·max |b_z|/gap, in units of epsilon.
LANEWISE real basis_rounding(const Program *program, const Point *point, real field) {
    real turned =
        field_reach(program, point) * real_rsqrt(square(point->transverse) + square(field) + TINY * TINY);
    return choose(point->transverse == 0, splat(0), 4 * turned);
}
