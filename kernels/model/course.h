// How a point begins and ends: its times, its memory, its precision and the size of its steps.
//
// The back end first defines Expressions, with expressions_values(expressions, time, theta, outputs).
#pragma once

#include "kernels/model/team.h"

// The analyser cannot tell how the form's sizes relate, and so sees reads past what was written.
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)

// Rounding adds up to about this much for each step within the state's memory.
#define SINGLE_ROUNDING 1.5e-7
#define DOUBLE_ROUNDING 3e-16
// A rate may fall this far below 0 by rounding.
#define RATE_ROUNDING 1e-15

// Bounds, in radians per unit of time, on how fast the state changes.
typedef struct {
    double spread;    // by the diagonal of H
    double mixing;    // by the rest of H, and the jumps
    double frequency; // of the coefficients themselves
} Strength;

// Each coefficient lies within its swing of its centre.
LANEWISE Strength strength_of(const Form *form, const double *centre, const double *swing) {
    Strength strength = {0, 0, 0};
    double lowest = HUGE_VAL, highest = -HUGE_VAL;
    ROLLED
    for (int level = 0; level < SIZE(form, levels); level++) {
        double energy = 0;
        for (int k = 0; k < SIZE(form, terms); k++)
            energy += centre[k] * form->effect[k].energy[level];
        if (form->reached >> level & 1)
            lowest = fmin(lowest, energy), highest = fmax(highest, energy);
    }
    strength.spread = highest - lowest;
    for (int k = 0; k < SIZE(form, terms); k++) {
        strength.spread += swing[k] * form->effect[k].spread;
        strength.mixing += (fabs(centre[k]) + swing[k]) * form->effect[k].mixing;
    }
    return strength;
}

// Steps in a unit of time. With Ω the sum of the strengths, the splitting's error is (hΩ)⁴ times a constant,
// plus a drift of the levels by mixing²/Ω that adds up while the state stays coherent. The constants come
// from random models, a few thousand of which all stayed within the tolerance. Steps near hΩ = 2π would
// resonate with the levels.
LANEWISE double step_density(const Batch *batch, const Course *course, Strength strength) {
    double pace = strength.spread + strength.mixing + 2 * strength.frequency;
    if (pace == 0)
        return 0;
    double drift = strength.mixing * (strength.mixing / pace) * course->coherence;
    double angle = fmin(batch->tolerance < 3e-3 ? 4.0 : 5.0,
                        sqrt(sqrt(batch->tolerance / (batch->sensitivity * (2e-5 + 4e-6 * drift)))));
    return pace / fmin(angle, batch->grid_angle);
}

LANEWISE double course_theta(const Course *course, double time) {
    double theta = course->omega * time + course->phase;
    return theta - TWO_PI * floor(theta / TWO_PI);
}

LANEWISE void course_start_leg(Course *course, Leg leg) {
    course->time = course->from[leg];
    course->end = course->to[leg];
    course->width = course->end - course->time;
    course->slivers = 0;
}

// Plans to go on from the time `start`, for `lead` periods and then `window` more.
LANEWISE void course_schedule(const Batch *batch, Course *course, double start, double lead, double window) {
    const Form *form = batch->form;
    bool jumps = batch->plan.method == METHOD_JUMPS, steady = batch->plan.mode == MODE_STEADY;
    // A map's columns share their work, and each costs about half a period of stepping. A table of jumps has
    // all its columns in any case.
    course->mapped =
        steady || (form->periodic && lead + window >= 2 + (jumps ? 0 : SIZE(form, components) / 2));
    course->skipped = course->mapped ? floor(lead) : 0;
    course->counted = course->mapped ? floor(window) : 0;
    course->offset = form->periodic ? course->period * floor(start / course->period) : 0;
    course->from[LEG_LEAD] = start - course->offset;
    double origin = course->from[LEG_LEAD] + (lead - course->skipped) * course->period;
    course->to[LEG_LEAD] = course->from[LEG_PERIOD] = course->from[LEG_TAIL] = origin;
    course->to[LEG_PERIOD] = course->mapped ? origin + course->period : origin;
    course->to[LEG_TAIL] = origin + (window - course->counted) * course->period;
    course->leaves = 0;
    for (int leg = 0; leg < LEGS; leg++)
        course->steps[leg] = 0;
    course_start_leg(course, course->mapped ? LEG_PERIOD : LEG_TAIL);
}

// Tells the host what the point needs.
LANEWISE void course_announce(const Batch *batch, const Course *course) {
    report_raise(&batch->report->wants[course->in_double], 1);
    for (int leg = 0; leg < LEGS; leg++)
        report_raise(&batch->report->has_leg[leg], course->to[leg] > course->from[leg]);
}

// A periodic model's steps are spread evenly, so only those within its memory count. A round's always do,
// since the trace is restored only between rounds.
LANEWISE double course_rounding(const Batch *batch, const Course *course, const double *steps) {
    double stepped = steps[LEG_LEAD] + steps[LEG_TAIL], repeats = fmax(1.0, course->memory / course->period);
    if (batch->form->periodic && !course->mapped)
        stepped = fmin(stepped, STEPS_A_ROUND + stepped * repeats * course->period /
                                                    (course->to[LEG_TAIL] - course->from[LEG_LEAD]));
    return (course->in_double ? DOUBLE_ROUNDING : SINGLE_ROUNDING * sqrt(batch->sensitivity)) *
           (stepped + steps[LEG_PERIOD] * repeats);
}

LANEWISE bool single_may_serve(const Batch *batch, const Course *course, const double *steps) {
    return batch->plan.precision == PRECISION_SINGLE ||
           course_rounding(batch, course, steps) <= batch->tolerance / 2;
}

// Puts the master equation's state at the start, for a first try or another.
LANEWISE void course_restart(const Batch *batch, uint32_t point, Course *course) {
    const Form *form = batch->form;
    double steps[LEGS];
    for (int leg = 0; leg < LEGS; leg++) {
        steps[leg] = course->density * (course->to[leg] - course->from[leg]);
        course->steps[leg] = 0;
    }
    course->in_double = course->in_double || !single_may_serve(batch, course, steps);
    course->integral = course->unsettled = course->tail_covered = 0;
    course->unmixed = course->drifting = false;
    for (int i = 0; i < SIZE(form, components); i++)
        batch_numbers(batch, point)[state_offset(form) + i] = form->start[i];
}

// How long errors add up, given the least that each rate was seen to be. The populations are forgotten once
// all levels but one have emptied. That is a guess, which `steady` checks on the map, and calibration
// otherwise.
LANEWISE void course_remember(const Form *form, Course *course, const double *least_rate, double longest) {
    double slowest_outflow = HUGE_VAL, slowest_decay = HUGE_VAL;
    ROLLED
    for (int i = 0, pair = 0; i < SIZE(form, levels); i++) {
        ROLLED
        for (int j = 0; j < i; j++, pair++) {
            double outflow = 0, decay = 0;
            for (int k = 0; k < SIZE(form, terms); k++) {
                outflow += least_rate[k] * (form->effect[k].outflow[i] + form->effect[k].outflow[j]) / 2;
                decay += least_rate[k] * form->effect[k].decay[pair];
            }
            if (form->reached >> i & form->reached >> j & 1)
                slowest_outflow = fmin(slowest_outflow, outflow), slowest_decay = fmin(slowest_decay, decay);
        }
    }
    course->memory = fmin(longest, 1 / fmax(slowest_outflow, DBL_MIN));
    course->coherence = sqrt(course->memory) * sqrt(fmin(course->memory, 1 / fmax(slowest_decay, DBL_MIN)));
}

// Returns the memory to try first. The first horizon is far enough for most undamped and weakly damped
// states.
LANEWISE double course_look_ahead(const Batch *batch, Course *course, double weakest_rate) {
    double undamped = fmin(fmax(1e10 * batch->tolerance, 0x1p10), 0x1p20) * course->period;
    course->horizon = fmin(fmax(undamped, 64 / weakest_rate), 0x1p44 * course->period);
    return isinf(weakest_rate) ? course->horizon : fmin(course->horizon, 1024 * course->period);
}

LANEWISE bool coefficients_allowed(const Batch *batch, uint32_t point, const double *value, int terms,
                                   double time) {
    for (int k = 0; k < terms; k++) {
        if (!isfinite(value[k]))
            return report_fault(batch, point, FAULT_NOT_FINITE, k, time);
        if (k >= SIZE(batch->form, varying) && batch->form->effect[k].is_jump && value[k] < -RATE_ROUNDING)
            return report_fault(batch, point, FAULT_NEGATIVE_RATE, k, time);
    }
    return true;
}

// A constant model repeats with any period, so one that is far from its own times gives way to those. Jumps
// keep to the doublings that a table has room for, and the master equation to whole numbers in a double.
LANEWISE void course_suit_period(const Batch *batch, Course *course, Strength strength, double duration) {
    const double fewest_radians = 1, most_radians = 1024;
    double pace = strength.spread + strength.mixing;
    if (!(pace > 1e-100 && pace < 1e100))
        return;
    course->period = fmin(fmax(course->period, fewest_radians / pace), most_radians / pace);
    if (batch->plan.mode != MODE_STEADY)
        course->period =
            fmax(course->period, duration * (batch->plan.method == METHOD_JUMPS ? 0x1p-30 : 0x1p-52));
}

// By the golden rule, a coupling m between levels that are damped at γ moves population at about γ·(m/Ω)²,
// which no rate in the scene shows. A coupling that is only the rounding of 0 does not count.
LANEWISE double slowest_leak(const Form *form, const double *centre, const double *swing, Strength strength) {
    double pace = strength.spread + strength.mixing, damping = 0, weakest = HUGE_VAL;
    for (int k = 0; k < SIZE(form, terms); k++) {
        double mixing = (fabs(centre[k]) + swing[k]) * form->effect[k].mixing;
        if (form->effect[k].is_jump)
            damping += mixing;
        else if (mixing > 16 * DBL_EPSILON * pace)
            weakest = fmin(weakest, mixing / pace);
    }
    return damping > 0 ? damping * weakest * weakest : HUGE_VAL;
}

// Samples the coefficients over a duration or a period, for the point's memory and a guess at its steps.
LANEWISE bool course_survey(const Batch *batch, uint32_t point, Expressions *expressions, double duration) {
    enum { SAMPLES = 6 };
    const Form *form = batch->form;
    Course *course = &batch->courses[point];
    double value[ROOM(outputs)], low[ROOM(terms)], high[ROOM(terms)], centre[ROOM(terms)], swing[ROOM(terms)];
    ROLLED
    for (int s = 0; s < SAMPLES; s++) {
        double time = (form->periodic ? fmin(duration, course->period) : duration) * (s + 0.13) / SAMPLES;
        expressions_values(expressions, time, course_theta(course, time), value);
        for (int k = 0; k < SIZE(form, terms); k++) // no term acts in no time, so t/time may be 0/0
            value[k] = duration > 0 ? value[k] : 0;
        if (!coefficients_allowed(batch, point, value, SIZE(form, terms), time))
            return false;
        for (int k = 0; k < SIZE(form, terms); k++) {
            low[k] = s ? fmin(low[k], value[k]) : value[k];
            high[k] = s ? fmax(high[k], value[k]) : value[k];
        }
    }
    double weakest_rate = HUGE_VAL;
    for (int k = 0; k < SIZE(form, terms); k++) {
        batch_numbers(batch, point)[k] = centre[k] = low[k] / 2 + high[k] / 2;
        swing[k] = high[k] / 2 - low[k] / 2;
        // A varying rate may act between the samples, so it always counts as damping.
        if (form->effect[k].is_jump && (high[k] > 0 || k < SIZE(form, varying)))
            weakest_rate = fmin(weakest_rate, high[k] > 0 ? high[k] * form->effect[k].mixing : DBL_MAX);
    }
    Strength strength = strength_of(form, centre, swing);
    strength.frequency = form->follows_theta ? course->omega : 0;
    if (SIZE(form, varying) == 0)
        course_suit_period(batch, course, strength, duration);
    bool steady = batch->plan.mode == MODE_STEADY;
    course_remember(form, course, low, steady ? course_look_ahead(batch, course, weakest_rate) : duration);
    course->leak = slowest_leak(form, centre, swing, strength);
    course->density = step_density(batch, course, strength);
    return true;
}

LANEWISE void course_begin(const Batch *batch, uint32_t point, Expressions *expressions) {
    const Plan *plan = &batch->plan;
    MapPoint at = tile_point(&batch->tile, point);
    Course *course = &batch->courses[point];
    double phase = batch_parameter(batch, at, PARAMETER_PHASE);
    course->omega = plan->energy_scale * batch_parameter(batch, at, PARAMETER_FREQUENCY);
    course->phase = phase - TWO_PI * floor(phase / TWO_PI);
    course->period = TWO_PI / course->omega;
    course->active = true;
    course->in_double = plan->precision == PRECISION_DOUBLE || plan->method == METHOD_JUMPS;

    double periods = plan->uses_time ? batch_parameter(batch, at, PARAMETER_TIME) / course->period
                                     : batch_parameter(batch, at, PARAMETER_PERIODS);
    bool steady = plan->mode == MODE_STEADY;
    if (!course_survey(batch, point, expressions, steady ? HUGE_VAL : periods * course->period))
        return;
    periods = steady ? 0 : periods * (TWO_PI / course->omega / course->period); // which may have changed
    double skipped = plan->mode == MODE_MEAN ? plan->skip * periods : 0;
    course->window_start = skipped * course->period;
    course->window = (periods - skipped) * course->period;
    double lead = plan->method == METHOD_MASTER ? skipped : 0;
    course_schedule(batch, course, 0, lead, periods - lead);
    if (plan->method == METHOD_MASTER)
        course_restart(batch, point, course);
    course_announce(batch, course);
}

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

// The error that `steady` may have from what lies beyond its horizon. A drift may go on to any value if
// rounding cannot explain it, or if a leak that is as faint as the rounding can.
LANEWISE double error_beyond_horizon(const Form *form, const Course *course, double rounding) {
    double range = form->highest - form->lowest;
    bool may_be_real =
        course->unsettled > 4 * rounding || range * course->leak * course->horizon < 16 * rounding;
    return course->drifting && may_be_real ? range : course->unsettled;
}

LANEWISE void course_lengthen_memory(Course *course) {
    course->horizon *= course->memory >= course->horizon ? 32 : 1;
    double memory = 256 * course->memory < course->horizon ? 16 * course->memory : course->horizon;
    double growth = memory / course->memory;
    course->coherence *= course->coherence < 0.99 * course->memory ? sqrt(growth) : growth;
    course->memory = memory;
}

// Writes the master equation's value, or sets the point up for a better try.
LANEWISE void course_finish(const Batch *batch, uint32_t point) {
    const Form *form = batch->form;
    Course *course = &batch->courses[point];
    if (!course->active)
        return;
    double value = course_value(batch, point, course), range = form->highest - form->lowest;
    double norm = batch->plan.observable_norm,
           rounding = norm * course_rounding(batch, course, course->steps);
    double beyond = error_beyond_horizon(form, course, rounding);
    bool lost = !isfinite(value), may_double = !course->in_double && batch->plan.precision == PRECISION_AUTO;
    if (course->unmixed &&
        (course->memory < course->horizon || beyond > fmax(norm * batch->tolerance / 4, 100 * rounding))) {
        course_lengthen_memory(course);
    } else if (may_double && (lost || !single_may_serve(batch, course, course->steps))) {
        course->in_double = true;
    } else {
        report_error_estimate(batch, lost ? range : fmin(rounding + beyond, range));
        ((double *)batch->cells)[point] = fmin(fmax(value, form->lowest), form->highest) + 0.0;
        course->active = false;
        return;
    }
    course_restart(batch, point, course);
    course_announce(batch, course);
}

// NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)
