// Cuts a point's time into intervals, on each of which every coefficient is a polynomial with no corner.
//
// An interval is accepted when discs show that nothing can hide between its samples, no corner lies inside
// it, and its series have died away. Otherwise it is cut at the corner, or halved.
//
// The back end also defines expressions_discs(expressions, time, theta, outputs).
#pragma once

#include "kernels/math/splitting_weights.h"
#include "kernels/model/disc.h"
#include "kernels/model/evolution.h"
#include "kernels/model/series.h"

// The analyser cannot tell how the form's sizes relate, and so sees reads past what was written.
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)

typedef struct {
    double start, half; // of the interval
    double wrap;        // the time at which theta was last 0
    double resolution;  // the shortest time that rounding leaves a meaning
    double allowed;     // in H and in the rates, in radians per unit of time
    int culprit;        // the output that last made the interval shorter
    bool easy;          // twice the interval might do too
    Disc disc[ROOM(outputs)];
    ChebyshevSeries series[ROOM(curves)];
} TrialInterval;

// Curves are the varying terms and then the corners, while outputs have the constant terms between those.
LANEWISE int curve_output(const ModelForm *form, int curve) {
    (void)form;
    return curve < SIZE(form, varying) ? curve : curve + SIZE(form, terms) - SIZE(form, varying);
}

// The error allowed in a coefficient: that allowed in H and the rates, over the size of the term's operator.
LANEWISE double allowed_in_term(const ModelForm *form, const TrialInterval *trial, int term) {
    return trial->allowed / fmax(form->effect[term].spread + form->effect[term].mixing, DBL_MIN);
}

// What the rounding of time and of the value itself does to a sample.
LANEWISE double sample_noise(const ModelForm *form, const Evolution *evolution, const TrialInterval *trial,
                             int output) {
    double reach = trial->start + trial->half + (form->follows_theta ? evolution->period : 0);
    return disc_noise(trial->disc[output], trial->half, reach);
}

LANEWISE void trial_discs(const Evolution *evolution, Expressions *expressions, const TrialInterval *trial,
                          double radius, Disc *discs) {
    double middle = trial->start + trial->half;
    expressions_discs(expressions, disc_around(middle, radius),
                      disc_around(evolution->omega * (middle - trial->wrap), evolution->omega * radius),
                      discs);
}

LANEWISE bool trial_is_tame(const ModelForm *form, const Evolution *evolution, Expressions *expressions,
                            TrialInterval *trial) {
    Disc wide[ROOM(outputs)];
    trial_discs(evolution, expressions, trial, trial->half, trial->disc);
    trial_discs(evolution, expressions, trial, 2 * trial->half, wide);
    for (int curve = 0; curve < SIZE(form, curves); curve++) {
        int k = curve_output(form, curve);
        Disc near = trial->disc[k];
        bool harmless = curve < SIZE(form, varying) ? near.radius <= allowed_in_term(form, trial, k)
                                                    : disc_avoids_zero(near);
        if (!harmless && !discs_hide_nothing(near, wide[k])) {
            trial->culprit = k;
            return false;
        }
    }
    return true;
}

LANEWISE bool trial_sample(const Batch *batch, uint32_t point, Expressions *expressions,
                           const TrialInterval *trial, double time, double *value) {
    expressions_values(expressions, time, batch->evolutions[point].omega * (time - trial->wrap), value);
    return coefficients_allowed(batch, point, value, SIZE(batch->form, varying), time);
}

// The Chebyshev coefficients of each curve f: cₘ = (2/n)·Σⱼ f(uⱼ)·Tₘ(uⱼ) over the n nodes, with c₀ halved.
LANEWISE bool trial_fit(const Batch *batch, uint32_t point, Expressions *expressions, TrialInterval *trial) {
    const ModelForm *form = batch->form;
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

// 1 accepts the interval, 0 asks for half of it, and anything between is the share before a corner. Inner
// corners come first, since the expressions around them are not smooth until they are cut out.
LANEWISE double trial_verdict(const ModelForm *form, const Evolution *evolution, TrialInterval *trial) {
    for (int curve = SIZE(form, varying); curve < SIZE(form, curves); curve++) {
        int k = trial->culprit = curve_output(form, curve);
        if (disc_avoids_zero(trial->disc[k]))
            continue;
        double share = share_before_zero(trial->series[curve], sample_noise(form, evolution, trial, k),
                                         trial->resolution / (2 * trial->half));
        if (share < 1)
            return share;
    }
    trial->easy = true;
    for (int k = 0; k < SIZE(form, varying); k++) {
        double tail = series_tail(&trial->series[k]), allowed = allowed_in_term(form, trial, k);
        double noise = sample_noise(form, evolution, trial, k);
        trial->culprit = k;
        if (!(tail <= allowed + noise))
            return 0;
        trial->easy = trial->easy && tail <= allowed / 500 + noise;
    }
    return 1;
}

// Halving has reached the resolution of time. That is harmless at a point such as the 0 of sin(x)/x, where
// the coefficients are no larger than nearby, and they are held constant across it.
LANEWISE bool trial_cross_sliver(const Batch *batch, uint32_t point, Expressions *expressions,
                                 TrialInterval *trial) {
    enum { MOST_SLIVERS = 200 };
    const ModelForm *form = batch->form;
    Evolution *evolution = &batch->evolutions[point];
    double time = trial->start + 0.7 * trial->half, away = 1e4 * trial->resolution;
    double here[ROOM(outputs)], nearby[ROOM(outputs)];
    if (!trial_sample(batch, point, expressions, trial, time, here))
        return false;
    double other = time + away < evolution->end ? time + away : fmax(time - away, time / 2);
    expressions_values(expressions, other, evolution_theta(evolution, other), nearby);
    for (int k = 0; k < SIZE(form, varying); k++) {
        if (isinf(trial->disc[k].radius) && fabs(here[k]) > 1.2 * fabs(nearby[k]))
            return report_fault(batch, point, FAULT_NOT_FINITE, k, time);
        trial->series[k] = series_constant(here[k]);
    }
    trial->easy = true;
    return ++evolution->slivers <= MOST_SLIVERS ||
           report_fault(batch, point, FAULT_ROUGH, trial->culprit, time);
}

// Shortens the trial until it is accepted.
LANEWISE bool trial_settle(const Batch *batch, uint32_t point, Expressions *expressions,
                           TrialInterval *trial) {
    const ModelForm *form = batch->form;
    Evolution *evolution = &batch->evolutions[point];
    double scale = fmin(evolution->memory, form->periodic ? evolution->period : HUGE_VAL);
    while (trial->half > trial->resolution) {
        // A very short interval may be less accurate, since little adds up in it.
        trial->allowed = SERIES_SHARE / 2 * evolution_tolerance(batch, evolution) / evolution->memory *
                         fmax(1.0, 1e-6 * scale / trial->half);
        double share = 0;
        if (trial_is_tame(form, evolution, expressions, trial)) {
            if (!trial_fit(batch, point, expressions, trial))
                return false;
            share = trial_verdict(form, evolution, trial);
        }
        if (share == 1) {
            evolution->slivers = 0;
            return true;
        }
        if (share == 0)
            evolution->width = trial->half;
        trial->half *= share == 0 ? 0.5 : share;
    }
    trial->half = trial->resolution;
    trial_discs(evolution, expressions, trial, 2 * trial->half, trial->disc);
    return trial_cross_sliver(batch, point, expressions, trial);
}

// The least degree n at which the first omitted term of exp(x), xⁿ⁺¹/(n + 1)! with x = weighted_mixing·step,
// stays within the tolerance over the state's whole memory. At the horizon of `steady` it is below rounding,
// so that any drift there is the model's own.
LANEWISE uint16_t taylor_degree(const Batch *batch, const Evolution *evolution, double weighted_mixing,
                                double step) {
    bool exact = batch->plan.mode == MODE_STEADY && evolution->memory >= evolution->horizon;
    double share = SERIES_SHARE / 2 * evolution_tolerance(batch, evolution), x = weighted_mixing * step,
           omitted = x * x / 6;
    double allowed = fmax(exact ? 0 : share / (1 + weighted_mixing * evolution->memory), DBL_EPSILON / 4);
    uint16_t degree = 2;
    ROLLED
    while (omitted > allowed && degree < MOST_DEGREE)
        omitted *= x / (++degree + 1);
    return degree;
}

// Writes the accepted trial's polynomials, and finds its strength.
LANEWISE bool trial_record(const Batch *batch, uint32_t point, const TrialInterval *trial,
                           Strength *strength) {
    const ModelForm *form = batch->form;
    const Evolution *evolution = &batch->evolutions[point];
    double *numbers = batch_numbers(batch, point), centre[ROOM(terms)], swing[ROOM(terms)], frequency = 0;
    for (int k = SIZE(form, varying); k < SIZE(form, terms); k++)
        centre[k] = numbers[k], swing[k] = 0;
    ROLLED
    for (int k = 0; k < SIZE(form, varying); k++) {
        const ChebyshevSeries *series = &trial->series[k];
        double *power = numbers + polynomials_offset(form, evolution->intervals) + k * SERIES_LENGTH;
        double noise = sample_noise(form, evolution, trial, k), allowed = allowed_in_term(form, trial, k);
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

LANEWISE double evolution_resolution(const ModelForm *form, const Evolution *evolution) {
    double wrapping = form->follows_theta ? fmin(evolution->period, evolution->end) : 0;
    return 16 * DBL_EPSILON * fmax(fmax(evolution->time, 0x1p-20 * evolution->end), wrapping);
}

LANEWISE bool evolution_arrived(const ModelForm *form, Evolution *evolution) {
    if (evolution->end - evolution->time <= 2 * evolution_resolution(form, evolution))
        evolution->time = evolution->end;
    return evolution->time == evolution->end;
}

// The first interval to try. None passes the end of the leg, or a wrap of theta.
LANEWISE void trial_open(const ModelForm *form, Evolution *evolution, TrialInterval *trial) {
    double limit = evolution->end;
    trial->start = evolution->time;
    trial->resolution = evolution_resolution(form, evolution);
    trial->wrap = trial->allowed = 0;
    trial->culprit = 0;
    if (form->follows_theta) {
        double turns = floor((evolution->omega * evolution->time + evolution->phase) / TWO_PI);
        turns += (TWO_PI * (turns + 1) - evolution->phase) / evolution->omega - evolution->time <=
                 2 * trial->resolution;
        trial->wrap = (TWO_PI * turns - evolution->phase) / evolution->omega;
        limit = fmin(limit, (TWO_PI * (turns + 1) - evolution->phase) / evolution->omega);
        evolution->width = fmin(evolution->width, evolution->period / 2);
    }
    double room = limit - evolution->time;
    evolution->width = fmax(evolution->width, 8 * trial->resolution);
    trial->half = room / ceil(0.999 * room / evolution->width) / 2;
}

// Makes the point's next intervals, with at most `budget` steps among them, and counts those towards a leg.
// Returns the number of steps.
LANEWISE uint32_t evolution_cut_intervals(const Batch *batch, uint32_t point, Expressions *expressions,
                                          ModelLeg leg, uint32_t budget) {
    enum { STEPS_OF_A_FIT = 4 }; // what an interval costs, for the limit
    const ModelForm *form = batch->form;
    Evolution *evolution = &batch->evolutions[point];
    // What a first try has passed is not refused for a finer one.
    double limit = step_limit(&batch->plan, leg) * evolution->refinement * (evolution->ratio > 1 ? 4 : 1);
    uint32_t taken = 0;
    for (evolution->intervals = 0;
         !evolution_arrived(form, evolution) && evolution->intervals < INTERVALS_A_ROUND && taken < budget;
         evolution->intervals++) {
        TrialInterval trial;
        Strength strength = {0, 0, 0};
        trial_open(form, evolution, &trial);
        if (!trial_settle(batch, point, expressions, &trial) ||
            !trial_record(batch, point, &trial, &strength))
            break;
        double length = 2 * trial.half, steps = ceil(length * step_density(batch, evolution, strength));
        steps = evolution->refinement * ceil(evolution->ratio * (steps < 1 ? 1 : steps));
        if (!(evolution->steps[leg] + steps <= limit)) {
            report_fault(batch, point, step_fault(&batch->plan, leg), 0, trial.start + 0.7 * trial.half);
            break;
        }
        Interval interval = {
            trial.start, length / steps, 2 / steps, (uint32_t)fmin(steps, (double)(budget - taken)), {0, 0}};
        interval.degree[0] = taylor_degree(batch, evolution, STAGE_1 * strength.mixing, interval.step);
        interval.degree[1] = taylor_degree(batch, evolution, STAGE_3 * strength.mixing, interval.step);
        batch_intervals(batch, point)[evolution->intervals] = interval;
        taken += interval.steps;
        evolution->tail_covered += leg == LEG_TAIL ? interval.steps * interval.step : 0;
        evolution->steps[leg] += interval.steps > STEPS_OF_A_FIT ? interval.steps : STEPS_OF_A_FIT;
        evolution->time = fmin(
            evolution->end, trial.start + (interval.steps < steps ? interval.steps * interval.step : length));
        if (trial.easy && length > evolution->width / 2)
            evolution->width *= 2;
    }
    return taken;
}

// Moves on from a table that the trajectories have been through. If it held a whole period, they used it
// `counted` times; a period too long for a table is stepped through instead.
LANEWISE void evolution_leave_table(Evolution *evolution) {
    if (evolution->mapped && evolution->time == evolution->end) {
        evolution->offset += evolution->counted * evolution->period;
        evolution_start_leg(evolution, LEG_TAIL);
    } else if (evolution->mapped) {
        evolution->end = evolution->to[LEG_TAIL] + evolution->counted * evolution->period;
    }
    evolution->mapped = false;
    evolution->leaves = 0;
}

// A round of the master equation's leg, or of filling a table for jumps. That reports LEG_TAIL where another
// table will follow.
LANEWISE void cutting_round(const Batch *batch, uint32_t point, Expressions *expressions, const bool jumps) {
    Evolution *evolution = &batch->evolutions[point];
    evolution->intervals = 0;
    if (!evolution->active)
        return;
    if (!jumps) {
        if (batch->first)
            evolution_start_leg(evolution, batch->leg);
    } else if (batch->first && evolution->leaves > 0) {
        evolution_leave_table(evolution);
    }
    ModelLeg leg = !jumps ? batch->leg : evolution->mapped ? LEG_PERIOD : LEG_TAIL;
    uint32_t budget = jumps ? batch->capacity - evolution->leaves : (uint32_t)STEPS_A_ROUND;
    uint32_t taken = evolution_cut_intervals(batch, point, expressions, leg, budget);
    bool arrived = evolution->time == evolution->end;
    report_raise(&batch->report->unfinished, !arrived && (!jumps || taken < budget));
    if (!jumps)
        return;
    evolution->filled = evolution->leaves;
    evolution->leaves += taken;
    report_raise(&batch->report->has_leg[LEG_TAIL],
                 !arrived || (evolution->mapped && evolution->to[LEG_TAIL] > evolution->from[LEG_TAIL]));
    report_error_estimate(batch, half_range(batch->form) * batch->tolerance *
                                         (JUMPS_GRID_SHARE + JUMPS_SPLITTING_SHARE + SERIES_SHARE) +
                                     batch->plan.observable_norm *
                                         evolution_rounding(batch, evolution, evolution->steps));
}

// NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)
