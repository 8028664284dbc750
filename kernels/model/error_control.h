// Judges a try at a point of the master equation, and writes its value or sets up a better try.
//
// Every point is solved at least twice, and the difference shows the error as that point magnifies it. Whole
// states are compared, since two values can agree by chance. Two tries can also both pass beside a narrow
// line, but only if the map's error δ, times the periods S for which it is remembered, nears 1. So (δS)² is
// added.
#pragma once

#include "kernels/model/evolution.h"

// tr(Oρ) at the end, or for `mean` and `steady` its integral over the window divided by the window's length.
LANEWISE double evolution_value(const Batch *batch, uint32_t point, const Evolution *evolution) {
    const ModelForm *form = batch->form;
    if (batch->plan.mode == MODE_STEADY)
        return evolution->integral / evolution->period;
    if (batch->plan.mode == MODE_MEAN && evolution->tail_covered + evolution->counted > 0)
        return evolution->integral /
               (evolution->tail_covered + (evolution->mapped ? evolution->counted * evolution->period : 0));
    double value = 0;
    for (int i = 0; i < SIZE(form, components); i++)
        value += form->observable[i] * batch_numbers(batch, point)[state_offset(form) + i];
    return value;
}

// The map has left the sum of the counted periods' states in the outcome, or the steady state.
LANEWISE void complete_outcome(const Batch *batch, uint32_t point, const Evolution *evolution) {
    const ModelForm *form = batch->form;
    if (batch->plan.mode == MODE_STEADY)
        return;
    double *numbers = batch_numbers(batch, point), *outcome = numbers + outcome_offset(form, false);
    bool summed = batch->plan.mode == MODE_MEAN && evolution->counted > 0;
    double tail = evolution->tail_covered / evolution->period;
    for (int i = 0; i < SIZE(form, components); i++) {
        double end = numbers[state_offset(form) + i];
        outcome[i] = summed ? (outcome[i] + tail * end) / (evolution->counted + tail) : end;
    }
}

// The difference between two tries is finer⁴ − 1 times this one's error. With a large factor less is taken on
// trust, since the coarser steps may be too long to have reached their order.
LANEWISE double error_over_difference(const Evolution *evolution) {
    return 1 / fmin(square(square(evolution->finer)) - 1, 10.0);
}

// How far this try's vector at `offset` in the outcome is from the coarser try's.
LANEWISE double outcome_distance(const Batch *batch, uint32_t point, int offset) {
    const double *numbers = batch_numbers(batch, point) + offset;
    return state_distance(batch->form, numbers + outcome_offset(batch->form, false),
                          numbers + outcome_offset(batch->form, true));
}

// Richardson's estimate of the steps' error from the two tries, times a margin of 2.5. In units of the value,
// like the next.
LANEWISE double seen_error(const Batch *batch, uint32_t point, const Evolution *evolution, double value) {
    double in_state = half_range(batch->form) * outcome_distance(batch, point, 0);
    return 2.5 * error_over_difference(evolution) *
           fmax(fabs(value - evolution->coarser_value), in_state / 2);
}

// Tries can agree by chance, so the error is never taken to be below the usual one, or what earlier tries
// lead one to expect.
LANEWISE double error_of_steps(const Batch *batch, uint32_t point, const Evolution *evolution, double seen) {
    double tolerance = evolution_tolerance(batch, evolution);
    double least = fmax(USUAL_SHARE * batch->plan.observable_norm * tolerance, evolution->expected);
    double in_map =
        error_over_difference(evolution) * outcome_distance(batch, point, SIZE(batch->form, stride));
    double unseen = 2 * square(in_map * evolution->remembered / evolution->period);
    double series = SERIES_SHARE * tolerance * fmax(evolution->remembered / evolution->memory, 1.0);
    return (seen < least ? least : seen) + half_range(batch->form) * (unseen + series);
}

// The next try's steps are a factor shorter, and this one is what it will be compared with.
LANEWISE void refine_steps(const Batch *batch, uint32_t point, Evolution *evolution, double value,
                           double factor) {
    const ModelForm *form = batch->form;
    double *numbers = batch_numbers(batch, point);
    for (int i = 0; i < 2 * SIZE(form, stride); i++)
        numbers[outcome_offset(form, true) + i] = numbers[outcome_offset(form, false) + i];
    evolution->coarser_value = value;
    evolution->coarser_creep = evolution->creep;
    *(evolution->finer > 0 ? &evolution->refinement : &evolution->ratio) *= factor;
    evolution->finer = factor;
    evolution->memory = evolution->remembered;
    if (!evolution->unmixed)
        evolution->horizon = fmax(evolution->horizon, 4 * evolution->memory);
}

// Starts afresh, with steps that hold for longer.
LANEWISE void lengthen_memory(const Batch *batch, Evolution *evolution) {
    evolution->horizon *= evolution->memory >= evolution->horizon ? 32 : 1;
    double memory =
        256 * evolution->memory < evolution->horizon ? 16 * evolution->memory : evolution->horizon;
    double growth = memory / evolution->memory;
    evolution->coherence *= evolution->coherence < 0.99 * evolution->memory ? sqrt(growth) : growth;
    evolution->memory = memory;
    evolution->finer = evolution->expected = 0;
    evolution->ratio = 1;
    evolution->next_ratio = 2;
    evolution->refinement = batch->refinement;
}

// The limits are on a first try, and later ones may go some way past them.
LANEWISE bool steps_allow(const Batch *batch, const Evolution *evolution, double factor) {
    bool allowed = true;
    for (int leg = 0; leg < LEGS; leg++)
        allowed = allowed && factor * evolution->steps[leg] <= 8 * step_limit(&batch->plan, (ModelLeg)leg);
    return allowed;
}

// Sets up another try and returns true, or else sets *error to the estimate for this one.
LANEWISE bool tries_again(const Batch *batch, uint32_t point, Evolution *evolution, double value,
                          double *error) {
    const double range = 2 * half_range(batch->form), tolerance = batch->plan.tolerance;
    double rounding = batch->plan.observable_norm * evolution_rounding(batch, evolution, evolution->steps);
    *error = range;
    if (evolution->unmixed && evolution->memory < evolution->horizon) {
        lengthen_memory(batch, evolution);
        return true;
    }
    if (evolution->finer == 0) {
        refine_steps(batch, point, evolution, value, evolution->next_ratio);
        return true;
    }
    double seen = seen_error(batch, point, evolution, value),
           steps = error_of_steps(batch, point, evolution, seen);
    double unsettled = range / 2 * evolution->unsettled;
    // A mean that is still on the move may have any distance left to go.
    bool moving = unsettled > tolerance / 4;
    if (!moving && evolution->creep == 0 && !(evolution->unmixed && evolution->has_faint_term) &&
        isfinite(steps + value))
        *error = fmin(hypot(steps + unsettled, rounding), range);
    if (*error <= tolerance)
        return false;

    // A creep that shrinks with the steps is their own doing. Any other may end beyond the horizon, which is
    // worth moving while the value would still mean something.
    bool creeps = evolution->creep > evolution->coarser_creep / 2,
         creep_fades = evolution->creep > 0 && !creeps;
    if (creeps || moving) {
        bool worthwhile = 32 * rounding < range && evolution->memory < 0x1p50 * evolution->period &&
                          steps_allow(batch, evolution, 16);
        if (worthwhile)
            lengthen_memory(batch, evolution);
        return worthwhile;
    }
    double aim = fmax(tolerance - rounding - unsettled, rounding) / 2;
    double factor = creep_fades ? 4 : fmin(fmax(ceil(sqrt(sqrt(steps / aim))), 2.0), 4.0);
    bool may_double = !evolution->in_double && batch->plan.precision == PRECISION_AUTO;
    if (!steps_allow(batch, evolution, factor) || !(may_double || creep_fades || steps > rounding / 2))
        return false;
    evolution->in_double = evolution->in_double || may_double;
    evolution->expected = seen < range ? seen / square(square(factor)) : 0;
    refine_steps(batch, point, evolution, value, factor);
    return true;
}

LANEWISE void evolution_finish(const Batch *batch, uint32_t point) {
    const ModelForm *form = batch->form;
    Evolution *evolution = &batch->evolutions[point];
    if (!evolution->active)
        return;
    complete_outcome(batch, point, evolution);
    double value = evolution_value(batch, point, evolution), error;
    if (tries_again(batch, point, evolution, value, &error)) {
        evolution_restart(batch, point, evolution);
        evolution_announce(batch, evolution);
        return;
    }
    report_error_estimate(batch, error);
    const double *outcome = batch_numbers(batch, point) + outcome_offset(form, false);
    report_raise(&batch->report->passes_top_limit, outcome[form->populations - 1] > form->top_limit);
    ((double *)batch->cells)[point] = fmin(fmax(value, form->lowest), form->highest) + 0.0;
    evolution->active = false;
}
