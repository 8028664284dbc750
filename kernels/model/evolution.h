// How a point begins: its times, its memory, its precision and the size of its steps.
//
// The back end first defines Expressions, with expressions_values(expressions, time, theta, outputs).
#pragma once

#include "kernels/math/splitting_weights.h"
#include "kernels/model/report.h"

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
LANEWISE Strength strength_of(const ModelForm *form, const double *centre, const double *swing) {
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
LANEWISE double evolution_tolerance(const Batch *batch, const Evolution *evolution) {
    return batch->tolerance / square(square(evolution->refinement));
}

// The radians in a step of the master equation, whose error is then measured. It is usually well below (hΩ)⁴
// times a constant and two terms that add up while the state stays coherent: a drift of the levels by
// mixing²/Ω, and on a line of the drive a wrong Rabi frequency.
LANEWISE double usual_step_angle(const Batch *batch, const Evolution *evolution, Strength strength) {
    double total = total_strength(strength), spread = strength.spread / total;
    double drive = fmax(strength.frequency, batch->form->follows_theta ? evolution->omega : 0) / total;
    double drift = strength.mixing / total,
           rabi = fmin(drive, 1.0) * (spread * spread * spread + 0.2 * fmin(drive, 1.0));
    double growth = strength.mixing * evolution->coherence * (4e-6 * drift + 3e-5 * rabi);
    return sqrt(sqrt(batch->tolerance / (batch->sensitivity * (2e-5 + growth))));
}

// Jumps need short steps in any case, so they can afford ones that need no check: these hold even if every
// step's error adds up. A jump falls on an end of a step, which biases a value by less than 0.031·(hΩ)².
LANEWISE double safe_step_angle(const Batch *batch, const Evolution *evolution, Strength strength) {
    double coupling = strength.mixing * (1 - strength.mixing / total_strength(strength));
    double splitting = SPLITTING_ERROR * (1 + coupling * evolution->memory);
    return fmin(sqrt(JUMPS_GRID_SHARE * batch->tolerance / 0.031),
                sqrt(sqrt(JUMPS_SPLITTING_SHARE * batch->tolerance / splitting)));
}

// 1/h = Ω/(the radians in a step), in a first try.
LANEWISE double step_density(const Batch *batch, const Evolution *evolution, Strength strength) {
    if (total_strength(strength) == 0)
        return 0;
    return total_strength(strength) /
           (batch->plan.method == METHOD_JUMPS
                ? safe_step_angle(batch, evolution, strength)
                : fmin(evolution->next_ratio * usual_step_angle(batch, evolution, strength),
                       WIDEST_STEP_ANGLE));
}

// θ = ωt + φ, modulo 2π.
LANEWISE double evolution_theta(const Evolution *evolution, double time) {
    double theta = evolution->omega * time + evolution->phase;
    return theta - TWO_PI * floor(theta / TWO_PI);
}

LANEWISE void evolution_start_leg(Evolution *evolution, ModelLeg leg) {
    evolution->time = evolution->from[leg];
    evolution->end = evolution->to[leg];
    evolution->width = evolution->end - evolution->time;
    evolution->slivers = 0;
}

// Plans to go on from the time `start`, for `lead` periods and then `window` more.
LANEWISE void evolution_schedule(const Batch *batch, Evolution *evolution, double start, double lead,
                                 double window) {
    const ModelForm *form = batch->form;
    bool jumps = batch->plan.method == METHOD_JUMPS, steady = batch->plan.mode == MODE_STEADY;
    // What is written with t is never held to the map's lower limit on steps.
    bool may_map =
        form->periodic && (jumps || !form->repeats_in_time ||
                           8 * evolution->density * evolution->period < (double)MAX_MODEL_STEPS_A_PERIOD);
    // A map's columns share their work, and each costs about half a period of stepping. A table of jumps has
    // all its columns in any case.
    evolution->mapped = steady || (may_map && lead + window >= 2 + (jumps ? 0 : SIZE(form, components) / 2));
    evolution->skipped = evolution->mapped ? floor(lead) : 0;
    evolution->counted = evolution->mapped ? floor(window) : 0;
    evolution->offset = form->periodic ? evolution->period * floor(start / evolution->period) : 0;
    evolution->from[LEG_LEAD] = start - evolution->offset;
    double origin = evolution->from[LEG_LEAD] + (lead - evolution->skipped) * evolution->period;
    evolution->to[LEG_LEAD] = evolution->from[LEG_PERIOD] = evolution->from[LEG_TAIL] = origin;
    evolution->to[LEG_PERIOD] = evolution->mapped ? origin + evolution->period : origin;
    evolution->to[LEG_TAIL] = origin + (window - evolution->counted) * evolution->period;
    evolution->leaves = 0;
    for (int leg = 0; leg < LEGS; leg++)
        evolution->steps[leg] = 0;
    evolution_start_leg(evolution, evolution->mapped ? LEG_PERIOD : LEG_TAIL);
}

// Tells the host what the point needs.
LANEWISE void evolution_announce(const Batch *batch, const Evolution *evolution) {
    report_raise(&batch->report->wants[evolution->in_double], 1);
    for (int leg = 0; leg < LEGS; leg++)
        report_raise(&batch->report->has_leg[leg], evolution->to[leg] > evolution->from[leg]);
}

LANEWISE double step_rounding(const Batch *batch, const Evolution *evolution) {
    return evolution->in_double ? DOUBLE_ROUNDING : SINGLE_ROUNDING * sqrt(batch->sensitivity);
}

// For an observable of norm 1. The map's rounding counts for as many periods as are remembered.
LANEWISE double evolution_rounding(const Batch *batch, const Evolution *evolution, const double *steps) {
    double repeats = fmax(1.0, evolution->remembered / evolution->period);
    return step_rounding(batch, evolution) *
           (steps[LEG_LEAD] + steps[LEG_TAIL] + steps[LEG_PERIOD] * repeats);
}

LANEWISE bool single_may_serve(const Batch *batch, const Evolution *evolution, const double *steps) {
    return batch->plan.precision == PRECISION_SINGLE ||
           evolution_rounding(batch, evolution, steps) <= 0.6 * batch->tolerance;
}

// Puts the master equation's state at the start, for a first try or another.
LANEWISE void evolution_restart(const Batch *batch, uint32_t point, Evolution *evolution) {
    const ModelForm *form = batch->form;
    double steps[LEGS];
    for (int leg = 0; leg < LEGS; leg++) {
        steps[leg] = evolution->density * evolution->ratio * evolution->refinement *
                     (evolution->to[leg] - evolution->from[leg]);
        evolution->steps[leg] = 0;
    }
    evolution->remembered = evolution->memory;
    evolution->in_double = evolution->in_double || !single_may_serve(batch, evolution, steps);
    evolution->integral = evolution->unsettled = evolution->creep = evolution->tail_covered = 0;
    evolution->unmixed = false;
    double *numbers = batch_numbers(batch, point), *outcome = numbers + outcome_offset(form, false);
    for (int i = 0; i < SIZE(form, components); i++) {
        numbers[state_offset(form) + i] = form->start[i];
        outcome[i] = outcome[SIZE(form, stride) + i] = 0;
    }
}

// The times over which errors add up, given the least that each rate was seen to be. memory = 1/Γ, for the
// least mean rate Γ out of any two levels, and coherence = √(memory·min(memory, T2)), for the longest T2 of
// any pair. Both are guesses, which the map's powers correct.
LANEWISE void evolution_remember(const ModelForm *form, Evolution *evolution, const double *least_rate,
                                 double longest) {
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
    evolution->memory = fmin(longest, 1 / fmax(slowest_outflow, DBL_MIN));
    evolution->coherence =
        sqrt(evolution->memory) * sqrt(fmin(evolution->memory, 1 / fmax(slowest_decay, DBL_MIN)));
}

// Sets the horizon of `steady` to 64 lifetimes of the weakest rate, or to between 2¹⁰ and 2²⁰ periods if that
// is longer or nothing damps. Returns the memory to try first.
LANEWISE double evolution_look_ahead(const Batch *batch, Evolution *evolution, double weakest_rate) {
    double undamped = fmin(fmax(1e10 * batch->tolerance, 0x1p10), 0x1p20) * evolution->period;
    evolution->horizon = fmin(fmax(undamped, 64 / weakest_rate), 0x1p44 * evolution->period);
    return isinf(weakest_rate) ? evolution->horizon : fmin(evolution->horizon, 1024 * evolution->period);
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
LANEWISE void evolution_suit_period(const Batch *batch, Evolution *evolution, Strength strength,
                                    double duration) {
    const double fewest_radians = 1, most_radians = 1024;
    double rate = strength.spread + strength.mixing;
    if (!(rate > 1e-100 && rate < 1e100))
        return;
    evolution->period = fmin(fmax(evolution->period, fewest_radians / rate), most_radians / rate);
    if (batch->plan.mode != MODE_STEADY)
        evolution->period =
            fmax(evolution->period, duration * (batch->plan.method == METHOD_JUMPS ? 0x1p-30 : 0x1p-52));
}

// Whether a term of H is too weak for `steady` to be sure of seeing what it does. One that is only the
// rounding of 0 does not count.
LANEWISE bool has_faint_term(const ModelForm *form, const double *centre, const double *swing, double rate,
                             bool damped) {
    bool faint = false;
    for (int k = 0; k < SIZE(form, terms); k++) {
        double size = (fabs(centre[k]) + swing[k]) * (form->effect[k].spread + form->effect[k].mixing);
        faint = faint || (!form->effect[k].is_jump && size > 16 * DBL_EPSILON * rate &&
                          size < (damped ? 1e-8 : 1e-11) * rate);
    }
    return faint;
}

// Samples the coefficients over a duration or a period, for the point's memory and a guess at its steps.
LANEWISE bool evolution_survey(const Batch *batch, uint32_t point, Expressions *expressions,
                               double duration) {
    enum { SAMPLES = 6 };
    const ModelForm *form = batch->form;
    Evolution *evolution = &batch->evolutions[point];
    double value[ROOM(outputs)], low[ROOM(terms)], high[ROOM(terms)], centre[ROOM(terms)], swing[ROOM(terms)];
    ROLLED
    for (int s = 0; s < SAMPLES; s++) {
        double time = (form->periodic ? fmin(duration, evolution->period) : duration) * (s + 0.13) / SAMPLES;
        expressions_values(expressions, time, evolution_theta(evolution, time), value);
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
    strength.frequency = form->follows_theta ? evolution->omega : 0;
    if (SIZE(form, varying) == 0)
        evolution_suit_period(batch, evolution, strength, duration);
    bool steady = batch->plan.mode == MODE_STEADY;
    evolution_remember(form, evolution, low,
                       steady ? evolution_look_ahead(batch, evolution, weakest_rate) : duration);
    if (batch->plan.method == METHOD_JUMPS) // nothing would correct the guess
        evolution->remembered = evolution->memory = duration;
    evolution->has_faint_term = has_faint_term(
        form, centre, swing, strength.spread + strength.mixing + strength.frequency, !isinf(weakest_rate));
    // The larger the ratio, the cheaper the first try.
    evolution->next_ratio =
        fmin(fmax(WIDEST_STEP_ANGLE / usual_step_angle(batch, evolution, strength), 1.4), 2.0);
    evolution->density = step_density(batch, evolution, strength);
    return true;
}

LANEWISE void evolution_begin(const Batch *batch, uint32_t point, Expressions *expressions) {
    const Plan *plan = &batch->plan;
    MapPoint at = tile_point(&batch->tile, point);
    Evolution *evolution = &batch->evolutions[point];
    double phase = batch_parameter(batch, at, PARAMETER_PHASE);
    evolution->omega = plan->energy_scale * batch_parameter(batch, at, PARAMETER_FREQUENCY);
    evolution->phase = phase - TWO_PI * floor(phase / TWO_PI);
    evolution->period = TWO_PI / evolution->omega;
    evolution->active = true;
    evolution->finer = evolution->expected = 0;
    evolution->ratio = 1;
    evolution->refinement = batch->refinement;
    evolution->in_double = plan->precision == PRECISION_DOUBLE || plan->method == METHOD_JUMPS;

    double periods = plan->uses_time ? batch_parameter(batch, at, PARAMETER_TIME) / evolution->period
                                     : batch_parameter(batch, at, PARAMETER_PERIODS);
    bool steady = plan->mode == MODE_STEADY;
    if (!evolution_survey(batch, point, expressions, steady ? HUGE_VAL : periods * evolution->period))
        return;
    periods =
        steady ? 0 : periods * (TWO_PI / evolution->omega / evolution->period); // which may have changed
    double skipped = plan->mode == MODE_MEAN ? plan->skip * periods : 0;
    evolution->window_start = skipped * evolution->period;
    evolution->window = (periods - skipped) * evolution->period;
    double lead = plan->method == METHOD_MASTER ? skipped : 0;
    evolution_schedule(batch, evolution, 0, lead, periods - lead);
    if (!evolution->mapped) // only a map would correct the guess
        evolution->memory = periods * evolution->period;
    if (plan->method == METHOD_MASTER)
        evolution_restart(batch, point, evolution);
    evolution_announce(batch, evolution);
}

// NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)
