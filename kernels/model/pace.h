// Cuts a point's time into spans, on each of which every coefficient is a polynomial with no corner.
//
// A span is accepted when discs show that nothing can hide between its samples, no corner lies inside it, and
// its series have died away. Otherwise it is cut at the corner, or halved.
//
// The back end also defines expressions_discs(expressions, time, theta, outputs).
#pragma once

#include "kernels/math/splitting_weights.h"
#include "kernels/model/course.h"
#include "kernels/model/disc.h"
#include "kernels/model/series.h"

// The analyser cannot tell how the form's sizes relate, and so sees reads past what was written.
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)

typedef struct {
    double start, half; // of the span
    double wrap;        // the time at which theta was last 0
    double resolution;  // the shortest time that rounding leaves a meaning
    double allowed;     // in H and in the rates, in radians per unit of time
    int culprit;        // the output that last made the span shorter
    bool easy;          // twice the span might do too
    Disc disc[ROOM(outputs)];
    Series series[ROOM(curves)];
} Trial;

// Curves are the varying terms and then the corners, while outputs have the constant terms between those.
LANEWISE int curve_output(const Form *form, int curve) {
    (void)form;
    return curve < SIZE(form, varying) ? curve : curve + SIZE(form, terms) - SIZE(form, varying);
}

// The error allowed in a coefficient: that allowed in H and the rates, over the size of the term's operator.
LANEWISE double allowed_in_term(const Form *form, const Trial *trial, int term) {
    return trial->allowed / fmax(form->effect[term].spread + form->effect[term].mixing, DBL_MIN);
}

// What the rounding of time and of the value itself does to a sample.
LANEWISE double sample_noise(const Form *form, const Course *course, const Trial *trial, int output) {
    double reach = trial->start + trial->half + (form->follows_theta ? course->period : 0);
    Disc disc = trial->disc[output];
    double slope = isfinite(disc.radius) ? disc.radius / trial->half : 0;
    return 16 * DBL_EPSILON * (fabs(disc.centre) + slope * (trial->half + reach));
}

LANEWISE void trial_discs(const Course *course, Expressions *expressions, const Trial *trial, double radius,
                          Disc *discs) {
    double middle = trial->start + trial->half;
    expressions_discs(expressions, disc_around(middle, radius),
                      disc_around(course->omega * (middle - trial->wrap), course->omega * radius), discs);
}

// Whether each coefficient is analytic on a disc of twice the span's width, and varies there at most 16 times
// as much as on the span's own disc. A pulse hidden between the samples would fail that.
LANEWISE bool trial_is_tame(const Form *form, const Course *course, Expressions *expressions, Trial *trial) {
    Disc wide[ROOM(outputs)];
    trial_discs(course, expressions, trial, trial->half, trial->disc);
    trial_discs(course, expressions, trial, 2 * trial->half, wide);
    for (int curve = 0; curve < SIZE(form, curves); curve++) {
        int k = curve_output(form, curve);
        Disc near = trial->disc[k];
        bool harmless = curve < SIZE(form, varying) ? near.radius <= allowed_in_term(form, trial, k)
                                                    : near.least > 0 || near.radius == 0;
        if (!harmless &&
            !(wide[k].analytic && isfinite(wide[k].radius) && wide[k].radius <= 16 * near.radius)) {
            trial->culprit = k;
            return false;
        }
    }
    return true;
}

LANEWISE bool trial_sample(const Batch *batch, uint32_t point, Expressions *expressions, const Trial *trial,
                           double time, double *value) {
    expressions_values(expressions, time, batch->courses[point].omega * (time - trial->wrap), value);
    return coefficients_allowed(batch, point, value, SIZE(batch->form, varying), time);
}

// The Chebyshev coefficients of each curve f: cₘ = (2/n)·Σⱼ f(uⱼ)·Tₘ(uⱼ) over the n nodes, with c₀ halved.
LANEWISE bool trial_fit(const Batch *batch, uint32_t point, Expressions *expressions, Trial *trial) {
    const Form *form = batch->form;
    for (int curve = 0; curve < SIZE(form, curves); curve++)
        trial->series[curve] = series_constant(0);
    ROLLED
    for (int j = 0; j < SERIES_LENGTH && SIZE(form, curves) > 0; j++) {
        double node = series_node(j), weight[SERIES_LENGTH], value[ROOM(outputs)];
        if (!trial_sample(batch, point, expressions, trial, trial->start + trial->half * (1 + node), value))
            return false;
        series_weights(node, weight);
        for (int curve = 0; curve < SIZE(form, curves); curve++) {
            UNROLLED
            for (int m = 0; m < SERIES_LENGTH; m++)
                trial->series[curve].chebyshev[m] += weight[m] * value[curve_output(form, curve)];
        }
    }
    return true;
}

// The share of a span that lies before a zero of the series: 1 where it has none, and 0 where that is
// unclear. A zero counts only if the series passes it by more than its noise, so one at an end is not found
// again.
LANEWISE_CALLED double share_before_zero(Series series, double noise, double least_share) {
    if (!(series_tail(&series) <= noise))
        return 0;
    double power[SERIES_LENGTH];
    series_powers(&series, power);
    double sign = power[0] < 0 ? -1 : 1;
    ROLLED
    for (int end = -1; end <= 1; end += 2) {
        double crossing = polynomial_crossing(power, sign, 2 * noise, end);
        if (crossing == NO_CROSSING)
            continue;
        double share = (1 + polynomial_crossing(power, sign, 0, end)) / 2;
        if (crossing == CROSSING_UNKNOWN || share > 1)
            return 0;
        if (share > least_share && share < 1 - least_share)
            return share;
    }
    return 1;
}

// 1 accepts the span, 0 asks for half of it, and anything between is the share before a corner. Inner corners
// come first, since the expressions around them are not smooth until they are cut out.
LANEWISE double trial_verdict(const Form *form, const Course *course, Trial *trial) {
    for (int curve = SIZE(form, varying); curve < SIZE(form, curves); curve++) {
        int k = trial->culprit = curve_output(form, curve);
        if (trial->disc[k].least > 0 || trial->disc[k].radius == 0)
            continue;
        double share = share_before_zero(trial->series[curve], sample_noise(form, course, trial, k),
                                         trial->resolution / (2 * trial->half));
        if (share < 1)
            return share;
    }
    trial->easy = true;
    for (int k = 0; k < SIZE(form, varying); k++) {
        double tail = series_tail(&trial->series[k]), allowed = allowed_in_term(form, trial, k);
        double noise = sample_noise(form, course, trial, k);
        trial->culprit = k;
        if (!(tail <= allowed + noise))
            return 0;
        trial->easy = trial->easy && tail <= allowed / 500 + noise;
    }
    return 1;
}

// Halving has reached the resolution of time. That is harmless at a point such as the 0 of sin(x)/x, where
// the coefficients are no larger than nearby, and they are held constant across it.
LANEWISE bool trial_cross_sliver(const Batch *batch, uint32_t point, Expressions *expressions, Trial *trial) {
    enum { MOST_SLIVERS = 200 };
    const Form *form = batch->form;
    Course *course = &batch->courses[point];
    double time = trial->start + 0.7 * trial->half, away = 1e4 * trial->resolution;
    double here[ROOM(outputs)], nearby[ROOM(outputs)];
    if (!trial_sample(batch, point, expressions, trial, time, here))
        return false;
    double other = time + away < course->end ? time + away : fmax(time - away, time / 2);
    expressions_values(expressions, other, course_theta(course, other), nearby);
    for (int k = 0; k < SIZE(form, varying); k++) {
        if (isinf(trial->disc[k].radius) && fabs(here[k]) > 1.2 * fabs(nearby[k]))
            return report_fault(batch, point, FAULT_NOT_FINITE, k, time);
        trial->series[k] = series_constant(here[k]);
    }
    trial->easy = true;
    return ++course->slivers <= MOST_SLIVERS || report_fault(batch, point, FAULT_ROUGH, trial->culprit, time);
}

// Shortens the trial until it is accepted.
LANEWISE bool trial_settle(const Batch *batch, uint32_t point, Expressions *expressions, Trial *trial) {
    const Form *form = batch->form;
    Course *course = &batch->courses[point];
    double scale = fmin(course->memory, form->periodic ? course->period : HUGE_VAL);
    while (trial->half > trial->resolution) {
        // A very short span may be less accurate, since little adds up in it.
        trial->allowed = SERIES_SHARE / 2 * course_tolerance(batch, course) / course->memory *
                         fmax(1.0, 1e-6 * scale / trial->half);
        double share = 0;
        if (trial_is_tame(form, course, expressions, trial)) {
            if (!trial_fit(batch, point, expressions, trial))
                return false;
            share = trial_verdict(form, course, trial);
        }
        if (share == 1) {
            course->slivers = 0;
            return true;
        }
        if (share == 0)
            course->width = trial->half;
        trial->half *= share == 0 ? 0.5 : share;
    }
    trial->half = trial->resolution;
    trial_discs(course, expressions, trial, 2 * trial->half, trial->disc);
    return trial_cross_sliver(batch, point, expressions, trial);
}

// The least degree n at which the first omitted term of exp(x), xⁿ⁺¹/(n + 1)! with x = weighted_mixing·step,
// stays within the tolerance over the state's whole memory. At the horizon of `steady` it is below rounding,
// so that any drift there is the model's own.
LANEWISE uint16_t taylor_degree(const Batch *batch, const Course *course, double weighted_mixing,
                                double step) {
    bool exact = batch->plan.mode == MODE_STEADY && course->memory >= course->horizon;
    double share = SERIES_SHARE / 2 * course_tolerance(batch, course), x = weighted_mixing * step,
           omitted = x * x / 6;
    double allowed = fmax(exact ? 0 : share / (1 + weighted_mixing * course->memory), DBL_EPSILON / 4);
    uint16_t degree = 2;
    ROLLED
    while (omitted > allowed && degree < MOST_DEGREE)
        omitted *= x / (++degree + 1);
    return degree;
}

// Writes the accepted trial's polynomials, and finds its strength.
LANEWISE bool trial_record(const Batch *batch, uint32_t point, const Trial *trial, Strength *strength) {
    const Form *form = batch->form;
    const Course *course = &batch->courses[point];
    double *numbers = batch_numbers(batch, point), centre[ROOM(terms)], swing[ROOM(terms)], frequency = 0;
    for (int k = SIZE(form, varying); k < SIZE(form, terms); k++)
        centre[k] = numbers[k], swing[k] = 0;
    ROLLED
    for (int k = 0; k < SIZE(form, varying); k++) {
        const Series *series = &trial->series[k];
        double *power = numbers + polynomials_offset(form, course->spans) + k * SERIES_LENGTH;
        double noise = sample_noise(form, course, trial, k), allowed = allowed_in_term(form, trial, k);
        series_powers(series, power);
        centre[k] = series->chebyshev[0];
        swing[k] = series_swing(series);
        frequency = fmax(frequency, series_frequency(series, 100 * (allowed + noise)) / trial->half);
        if (form->effect[k].is_jump && batch->plan.mode == MODE_STEADY) // which asks whether it ever acts
            numbers[k] = fmax(numbers[k], centre[k] + swing[k]);
        if (!form->effect[k].is_jump || centre[k] >= swing[k])
            continue;
        double margin = 4 * series_tail(series) + noise + RATE_ROUNDING;
        margin += trial->disc[k].radius <= allowed ? trial->disc[k].radius : 0; // such a fit may be poor
        for (int end = -1; end <= 1; end += 2) {
            double u = polynomial_crossing(power, 1, margin, end);
            if (u < NO_CROSSING)
                return report_fault(batch, point, FAULT_NEGATIVE_RATE, k,
                                    trial->start + trial->half * (1 + u));
        }
    }
    *strength = strength_of(form, centre, swing);
    strength->frequency = frequency;
    return true;
}

LANEWISE double course_resolution(const Form *form, const Course *course) {
    double wrapping = form->follows_theta ? fmin(course->period, course->end) : 0;
    return 16 * DBL_EPSILON * fmax(fmax(course->time, 0x1p-20 * course->end), wrapping);
}

LANEWISE bool course_arrived(const Form *form, Course *course) {
    if (course->end - course->time <= 2 * course_resolution(form, course))
        course->time = course->end;
    return course->time == course->end;
}

// The first span to try. None passes the end of the leg, or a wrap of theta.
LANEWISE void trial_open(const Form *form, Course *course, Trial *trial) {
    double limit = course->end;
    trial->start = course->time;
    trial->resolution = course_resolution(form, course);
    trial->wrap = trial->allowed = 0;
    trial->culprit = 0;
    if (form->follows_theta) {
        double turns = floor((course->omega * course->time + course->phase) / TWO_PI);
        turns +=
            (TWO_PI * (turns + 1) - course->phase) / course->omega - course->time <= 2 * trial->resolution;
        trial->wrap = (TWO_PI * turns - course->phase) / course->omega;
        limit = fmin(limit, (TWO_PI * (turns + 1) - course->phase) / course->omega);
        course->width = fmin(course->width, course->period / 2);
    }
    double room = limit - course->time;
    course->width = fmax(course->width, 8 * trial->resolution);
    trial->half = room / ceil(0.999 * room / course->width) / 2;
}

// Makes the point's next spans, with at most `budget` steps among them, and counts those towards a leg.
// Returns the number of steps.
LANEWISE uint32_t course_pace(const Batch *batch, uint32_t point, Expressions *expressions, Leg leg,
                              uint32_t budget) {
    enum { STEPS_OF_A_FIT = 4 }; // what a span costs, for the limit
    const Form *form = batch->form;
    Course *course = &batch->courses[point];
    // What a first try has passed is not refused for a finer one.
    double limit = step_limit(&batch->plan, leg) * course->refinement * (course->ratio > 1 ? 4 : 1);
    uint32_t taken = 0;
    for (course->spans = 0; !course_arrived(form, course) && course->spans < SPANS_A_ROUND && taken < budget;
         course->spans++) {
        Trial trial;
        Strength strength = {0, 0, 0};
        trial_open(form, course, &trial);
        if (!trial_settle(batch, point, expressions, &trial) ||
            !trial_record(batch, point, &trial, &strength))
            break;
        double length = 2 * trial.half, steps = ceil(length * step_density(batch, course, strength));
        steps = course->refinement * ceil(course->ratio * (steps < 1 ? 1 : steps));
        if (!(course->steps[leg] + steps <= limit)) {
            report_fault(batch, point, step_fault(&batch->plan, leg), 0, trial.start + 0.7 * trial.half);
            break;
        }
        Span span = {
            trial.start, length / steps, 2 / steps, (uint32_t)fmin(steps, (double)(budget - taken)), {0, 0}};
        span.degree[0] = taylor_degree(batch, course, STAGE_1 * strength.mixing, span.step);
        span.degree[1] = taylor_degree(batch, course, STAGE_3 * strength.mixing, span.step);
        batch_spans(batch, point)[course->spans] = span;
        taken += span.steps;
        course->tail_covered += leg == LEG_TAIL ? span.steps * span.step : 0;
        course->steps[leg] += span.steps > STEPS_OF_A_FIT ? span.steps : STEPS_OF_A_FIT;
        course->time =
            fmin(course->end, trial.start + (span.steps < steps ? span.steps * span.step : length));
        if (trial.easy && length > course->width / 2)
            course->width *= 2;
    }
    return taken;
}

// Moves on from a table that the trajectories have walked. If it held a whole period, they walked it
// `counted` times; a period too long for a table is stepped through instead.
LANEWISE void course_leave_table(Course *course) {
    if (course->mapped && course->time == course->end) {
        course->offset += course->counted * course->period;
        course_start_leg(course, LEG_TAIL);
    } else if (course->mapped) {
        course->end = course->to[LEG_TAIL] + course->counted * course->period;
    }
    course->mapped = false;
    course->leaves = 0;
}

// A round of the master equation's leg, or of filling a table for jumps. That reports LEG_TAIL where another
// table will follow.
LANEWISE void pace_round(const Batch *batch, uint32_t point, Expressions *expressions, const bool jumps) {
    Course *course = &batch->courses[point];
    course->spans = 0;
    if (!course->active)
        return;
    if (!jumps) {
        if (batch->first)
            course_start_leg(course, batch->leg);
    } else if (batch->first && course->leaves > 0) {
        course_leave_table(course);
    }
    Leg leg = !jumps ? batch->leg : course->mapped ? LEG_PERIOD : LEG_TAIL;
    uint32_t budget = jumps ? batch->capacity - course->leaves : (uint32_t)STEPS_A_ROUND;
    uint32_t taken = course_pace(batch, point, expressions, leg, budget);
    bool arrived = course->time == course->end;
    report_raise(&batch->report->unfinished, !arrived && (!jumps || taken < budget));
    if (!jumps)
        return;
    course->filled = course->leaves;
    course->leaves += taken;
    report_raise(&batch->report->has_leg[LEG_TAIL],
                 !arrived || (course->mapped && course->to[LEG_TAIL] > course->from[LEG_TAIL]));
    report_error_estimate(batch,
                          half_range(batch->form) * batch->tolerance *
                                  (JUMPS_GRID_SHARE + JUMPS_SPLITTING_SHARE + SERIES_SHARE) +
                              batch->plan.observable_norm * course_rounding(batch, course, course->steps));
}

// NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)
