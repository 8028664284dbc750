// Judges a try at a point of the master equation, and writes its value or sets up a better try.
//
// Every point is solved at least twice, and the difference shows the error as that point magnifies it. Whole
// states are compared, since two values can agree by chance. Two tries can also both pass beside a narrow
// line, but only if the map's error δ, times the periods S for which it is remembered, nears 1. So (δS)² is
// added.
#pragma once

#include "kernels/model/course.h"

// tr(Oρ) at the end, or for `mean` and `steady` its integral over the window divided by the window's length.
LANEWISE double course_value(const Batch *batch, uint32_t point, const Course *course) {
    const Form *form = batch->form;
    if (batch->plan.mode == MODE_STEADY)
        return course->integral / course->period;
    if (batch->plan.mode == MODE_MEAN && course->tail_covered + course->counted > 0)
        return course->integral /
               (course->tail_covered + (course->mapped ? course->counted * course->period : 0));
    double value = 0;
    for (int i = 0; i < SIZE(form, components); i++)
        value += form->observable[i] * batch_numbers(batch, point)[state_offset(form) + i];
    return value;
}

// The map has left the sum of the counted periods' states in the outcome, or the steady state.
LANEWISE void complete_outcome(const Batch *batch, uint32_t point, const Course *course) {
    const Form *form = batch->form;
    if (batch->plan.mode == MODE_STEADY)
        return;
    double *numbers = batch_numbers(batch, point), *outcome = numbers + outcome_offset(form, false);
    bool summed = batch->plan.mode == MODE_MEAN && course->counted > 0;
    double tail = course->tail_covered / course->period;
    for (int i = 0; i < SIZE(form, components); i++) {
        double end = numbers[state_offset(form) + i];
        outcome[i] = summed ? (outcome[i] + tail * end) / (course->counted + tail) : end;
    }
}

// The difference between two tries is finer⁴ − 1 times this one's error. With a large factor less is taken on
// trust, since the coarser steps may be too long to have reached their order.
LANEWISE double error_over_difference(const Course *course) {
    return 1 / fmin(square(square(course->finer)) - 1, 10.0);
}

// How far this try's vector at `offset` in the outcome is from the coarser try's.
LANEWISE double outcome_distance(const Batch *batch, uint32_t point, int offset) {
    const double *numbers = batch_numbers(batch, point) + offset;
    return state_distance(batch->form, numbers + outcome_offset(batch->form, false),
                          numbers + outcome_offset(batch->form, true));
}

// Richardson's estimate of the steps' error from the two tries, times a margin of 2.5. In units of the value,
// like the next.
LANEWISE double seen_error(const Batch *batch, uint32_t point, const Course *course, double value) {
    double in_state = half_range(batch->form) * outcome_distance(batch, point, 0);
    return 2.5 * error_over_difference(course) * fmax(fabs(value - course->coarser_value), in_state / 2);
}

// Tries can agree by chance, so the error is never taken to be below the usual one, or what earlier tries
// lead one to expect.
LANEWISE double error_of_steps(const Batch *batch, uint32_t point, const Course *course, double seen) {
    double tolerance = course_tolerance(batch, course);
    double least = fmax(USUAL_SHARE * batch->plan.observable_norm * tolerance, course->expected);
    double in_map = error_over_difference(course) * outcome_distance(batch, point, SIZE(batch->form, stride));
    double unseen = 2 * square(in_map * course->remembered / course->period);
    double series = SERIES_SHARE * tolerance * fmax(course->remembered / course->memory, 1.0);
    return (seen < least ? least : seen) + half_range(batch->form) * (unseen + series);
}

// The next try's steps are a factor shorter, and this one is what it will be compared with.
LANEWISE void refine_steps(const Batch *batch, uint32_t point, Course *course, double value, double factor) {
    const Form *form = batch->form;
    double *numbers = batch_numbers(batch, point);
    for (int i = 0; i < 2 * SIZE(form, stride); i++)
        numbers[outcome_offset(form, true) + i] = numbers[outcome_offset(form, false) + i];
    course->coarser_value = value;
    course->coarser_creep = course->creep;
    *(course->finer > 0 ? &course->refinement : &course->ratio) *= factor;
    course->finer = factor;
    course->memory = course->remembered;
    if (!course->unmixed)
        course->horizon = fmax(course->horizon, 4 * course->memory);
}

// Starts afresh, with steps that hold for longer.
LANEWISE void lengthen_memory(const Batch *batch, Course *course) {
    course->horizon *= course->memory >= course->horizon ? 32 : 1;
    double memory = 256 * course->memory < course->horizon ? 16 * course->memory : course->horizon;
    double growth = memory / course->memory;
    course->coherence *= course->coherence < 0.99 * course->memory ? sqrt(growth) : growth;
    course->memory = memory;
    course->finer = course->expected = 0;
    course->ratio = 1;
    course->next_ratio = 2;
    course->refinement = batch->refinement;
}

// The limits are on a first try, and later ones may go some way past them.
LANEWISE bool steps_allow(const Batch *batch, const Course *course, double factor) {
    bool allowed = true;
    for (int leg = 0; leg < LEGS; leg++)
        allowed = allowed && factor * course->steps[leg] <= 8 * step_limit(&batch->plan, (Leg)leg);
    return allowed;
}

// Sets up another try and returns true, or else sets *error to the estimate for this one.
LANEWISE bool tries_again(const Batch *batch, uint32_t point, Course *course, double value, double *error) {
    const double range = 2 * half_range(batch->form), tolerance = batch->plan.tolerance;
    double rounding = batch->plan.observable_norm * course_rounding(batch, course, course->steps);
    *error = range;
    if (course->unmixed && course->memory < course->horizon) {
        lengthen_memory(batch, course);
        return true;
    }
    if (course->finer == 0) {
        refine_steps(batch, point, course, value, course->next_ratio);
        return true;
    }
    double seen = seen_error(batch, point, course, value), steps = error_of_steps(batch, point, course, seen);
    double unsettled = range / 2 * course->unsettled;
    // A mean that is still on the move may have any distance left to go.
    bool moving = unsettled > tolerance / 4;
    if (!moving && course->creep == 0 && !(course->unmixed && course->has_faint_term) &&
        isfinite(steps + value))
        *error = fmin(hypot(steps + unsettled, rounding), range);
    if (*error <= tolerance)
        return false;

    // A creep that shrinks with the steps is their own doing. Any other may end beyond the horizon, which is
    // worth moving while the value would still mean something.
    bool creeps = course->creep > course->coarser_creep / 2, creep_fades = course->creep > 0 && !creeps;
    if (creeps || moving) {
        bool worthwhile = 32 * rounding < range && course->memory < 0x1p50 * course->period &&
                          steps_allow(batch, course, 16);
        if (worthwhile)
            lengthen_memory(batch, course);
        return worthwhile;
    }
    double aim = fmax(tolerance - rounding - unsettled, rounding) / 2;
    double factor = creep_fades ? 4 : fmin(fmax(ceil(sqrt(sqrt(steps / aim))), 2.0), 4.0);
    bool may_double = !course->in_double && batch->plan.precision == PRECISION_AUTO;
    if (!steps_allow(batch, course, factor) || !(may_double || creep_fades || steps > rounding / 2))
        return false;
    course->in_double = course->in_double || may_double;
    course->expected = seen < range ? seen / square(square(factor)) : 0;
    refine_steps(batch, point, course, value, factor);
    return true;
}

LANEWISE void course_finish(const Batch *batch, uint32_t point) {
    const Form *form = batch->form;
    Course *course = &batch->courses[point];
    if (!course->active)
        return;
    complete_outcome(batch, point, course);
    double value = course_value(batch, point, course), error;
    if (tries_again(batch, point, course, value, &error)) {
        course_restart(batch, point, course);
        course_announce(batch, course);
        return;
    }
    report_error_estimate(batch, error);
    ((double *)batch->cells)[point] = fmin(fmax(value, form->lowest), form->highest) + 0.0;
    course->active = false;
}
