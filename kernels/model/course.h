// How a point begins: its times, its memory, its precision and the size of its steps.
//
// The back end first defines Expressions, with expressions_values(expressions, time, theta, outputs).
#pragma once

#include "kernels/math/splitting_weights.h"
#include "kernels/model/team.h"

// The analyser cannot tell how the form's sizes relate, and so sees reads past what was written.
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)

// Rounding adds up to about this much for each step within the state's memory.
#define SINGLE_ROUNDING 1.5e-7
#define DOUBLE_ROUNDING 3e-16
// A rate may fall this far below 0 by rounding.
#define RATE_ROUNDING 1e-15

// Shares of a try's tolerance. The series are those of the coefficients and of the flows, which have half
// each.
#define SERIES_SHARE 0.2
#define USUAL_SHARE 0.4 // the least that the error of the master equation's steps is taken to be
#define JUMPS_SPLITTING_SHARE 0.09
#define JUMPS_GRID_SHARE 0.51

// Bounds, in radians per unit of time, on how fast the state changes.
typedef struct {
    double spread;    // by the diagonal of H
    double mixing;    // by the rest of H, and the jumps
    double frequency; // of the coefficients themselves
} Strength;

// Each coefficient cₖ lies within its swing of its centre. Then spread = (the range of the diagonal of H at
// the centres) + Σ swingₖ·spreadₖ, and mixing = Σ (|centreₖ| + swingₖ)·mixingₖ.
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

// Radians in a step. Near 2π, steps would resonate with the levels.
#define WIDEST_STEP_ANGLE 5.0

// Ω, a bound on the frequencies in the motion.
LANEWISE double total_strength(Strength strength) {
    return strength.spread + strength.mixing + 2 * strength.frequency;
}

// tolerance/refinement⁴. The series tighten as the steps shorten, so that all of the error falls as h⁴.
LANEWISE double course_tolerance(const Batch *batch, const Course *course) {
    return batch->tolerance / square(square(course->refinement));
}

// The radians in a step of the master equation, whose error is then measured. It is usually well below (hΩ)⁴
// times a constant and two terms that add up while the state stays coherent: a drift of the levels by
// mixing²/Ω, and on a line of the drive a wrong Rabi frequency.
LANEWISE double usual_step_angle(const Batch *batch, const Course *course, Strength strength) {
    double total = total_strength(strength), spread = strength.spread / total;
    double drive = fmax(strength.frequency, batch->form->follows_theta ? course->omega : 0) / total;
    double drift = strength.mixing / total,
           rabi = fmin(drive, 1.0) * (spread * spread * spread + 0.2 * fmin(drive, 1.0));
    double growth = strength.mixing * course->coherence * (4e-6 * drift + 3e-5 * rabi);
    return sqrt(sqrt(batch->tolerance / (batch->sensitivity * (2e-5 + growth))));
}

// Jumps need short steps in any case, so they can afford ones that need no check: these hold even if every
// step's error adds up. A jump falls on an end of a step, which biases a value by less than 0.031·(hΩ)².
LANEWISE double safe_step_angle(const Batch *batch, const Course *course, Strength strength) {
    double coupling = strength.mixing * (1 - strength.mixing / total_strength(strength));
    double splitting = SPLITTING_ERROR * (1 + coupling * course->memory);
    return fmin(sqrt(JUMPS_GRID_SHARE * batch->tolerance / 0.031),
                sqrt(sqrt(JUMPS_SPLITTING_SHARE * batch->tolerance / splitting)));
}

// 1/h = Ω/(the radians in a step), in a first try.
LANEWISE double step_density(const Batch *batch, const Course *course, Strength strength) {
    if (total_strength(strength) == 0)
        return 0;
    return total_strength(strength) /
           (batch->plan.method == METHOD_JUMPS
                ? safe_step_angle(batch, course, strength)
                : fmin(course->next_ratio * usual_step_angle(batch, course, strength), WIDEST_STEP_ANGLE));
}

// θ = ωt + φ, modulo 2π.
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

LANEWISE double step_rounding(const Batch *batch, const Course *course) {
    return course->in_double ? DOUBLE_ROUNDING : SINGLE_ROUNDING * sqrt(batch->sensitivity);
}

// For an observable of norm 1. The map's rounding counts for as many periods as are remembered.
LANEWISE double course_rounding(const Batch *batch, const Course *course, const double *steps) {
    double repeats = fmax(1.0, course->remembered / course->period);
    return step_rounding(batch, course) * (steps[LEG_LEAD] + steps[LEG_TAIL] + steps[LEG_PERIOD] * repeats);
}

LANEWISE bool single_may_serve(const Batch *batch, const Course *course, const double *steps) {
    return batch->plan.precision == PRECISION_SINGLE ||
           course_rounding(batch, course, steps) <= 0.6 * batch->tolerance;
}

// Puts the master equation's state at the start, for a first try or another.
LANEWISE void course_restart(const Batch *batch, uint32_t point, Course *course) {
    const Form *form = batch->form;
    double steps[LEGS];
    for (int leg = 0; leg < LEGS; leg++) {
        steps[leg] =
            course->density * course->ratio * course->refinement * (course->to[leg] - course->from[leg]);
        course->steps[leg] = 0;
    }
    course->remembered = course->memory;
    course->in_double = course->in_double || !single_may_serve(batch, course, steps);
    course->integral = course->unsettled = course->creep = course->tail_covered = 0;
    course->unmixed = false;
    double *numbers = batch_numbers(batch, point), *outcome = numbers + outcome_offset(form, false);
    for (int i = 0; i < SIZE(form, components); i++) {
        numbers[state_offset(form) + i] = form->start[i];
        outcome[i] = outcome[SIZE(form, stride) + i] = 0;
    }
}

// The times over which errors add up, given the least that each rate was seen to be. memory = 1/Γ, for the
// least mean rate Γ out of any two levels, and coherence = √(memory·min(memory, T2)), for the longest T2 of
// any pair. Both are guesses, which the map's powers correct.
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

// Sets the horizon of `steady` to 64 lifetimes of the weakest rate, or to between 2¹⁰ and 2²⁰ periods if that
// is longer or nothing damps. Returns the memory to try first.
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

// A constant model repeats with any period, so the period is moved to hold from 1 to 1024 radians of its
// motion. The duration then holds at most 2³⁰ periods for jumps, whose table has no room for more squares,
// and 2⁵² for the master equation, which counts them in a double.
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

// Whether a term of H is too weak for `steady` to be sure of seeing what it does. One that is only the
// rounding of 0 does not count.
LANEWISE bool has_faint_term(const Form *form, const double *centre, const double *swing, double pace,
                             bool damped) {
    bool faint = false;
    for (int k = 0; k < SIZE(form, terms); k++) {
        double size = (fabs(centre[k]) + swing[k]) * (form->effect[k].spread + form->effect[k].mixing);
        faint = faint || (!form->effect[k].is_jump && size > 16 * DBL_EPSILON * pace &&
                          size < (damped ? 1e-8 : 1e-11) * pace);
    }
    return faint;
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
    if (batch->plan.method == METHOD_JUMPS) // nothing would correct the guess
        course->remembered = course->memory = duration;
    course->has_faint_term = has_faint_term(
        form, centre, swing, strength.spread + strength.mixing + strength.frequency, !isinf(weakest_rate));
    // The larger the ratio, the cheaper the first try.
    course->next_ratio = fmin(fmax(WIDEST_STEP_ANGLE / usual_step_angle(batch, course, strength), 1.4), 2.0);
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
    course->finer = course->expected = 0;
    course->ratio = 1;
    course->refinement = batch->refinement;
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
    if (!course->mapped) // only a map would correct the guess
        course->memory = periods * course->period;
    if (plan->method == METHOD_MASTER)
        course_restart(batch, point, course);
    course_announce(batch, course);
}

// NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)
