// A point's value by the master equation.
#pragma once

#include "kernels/qubit/steady.h"

typedef struct {
    real value;
    real error; // a bound, which is the observable's whole range where nothing is known
} Answer;

// The Bloch vector's component along the observable.
typedef struct {
    real component;
    MapErrors errors;
    ErrorBound bound;
} Reading;

// value = offset + gain·component. Errors may carry a component just past ±1, but one that is twice the bound
// and the tolerance beyond gets the whole range as its error.
LANEWISE Answer answer_from(const Program *program, Reading reading) {
    const scalar gain = (scalar)program->observable_gain;
    real possible = real_clamp(reading.component, splat(-1), splat(1)), range = real_abs(splat(2 * gain));
    real error = total_error(program, reading.bound), excess = real_abs(reading.component) - 1;
    mask sound = (excess <= (scalar)(2 * program->tolerance)) | (excess * range <= 4 * error);
    Answer answer = {(scalar)program->observable_offset + gain * possible,
                     choose(sound, real_min(error, range), range)};
    return answer;
}

// In units of epsilon.
LANEWISE real rounding_of_ends(const Program *program, const Point *point) {
    real slope, growth = window_rounding(program, point);
    if (program->start.basis == BASIS_INSTANTANEOUS && program->mode != MODE_STEADY)
        growth += basis_rounding(program, point, field_at(program, point, point->start, &slope));
    if (program->observable.basis == BASIS_INSTANTANEOUS && program->mode == MODE_FINAL)
        growth += basis_rounding(program, point, field_at(program, point, point->end, &slope));
    return growth;
}

LANEWISE Vector start_vector(const Program *program, const Point *point) {
    return scaled(direction_at(program, point, &program->start, point->start),
                  splat((scalar)program->start_length));
}

// One try, with the system's steps.
LANEWISE Reading read_system(QubitSystem system, bool steady) {
    const Program *program = system.program;
    const Point *point = system.point;
    Vector start = start_vector(program, point);
    BlochMap period = repeated_map(&system);
    real rounding = system.rounding, magnification, window = splat((scalar)program->segments);
    Reading reading;
    if (steady) {
        State settled = state_of(steady_state(&system, &period, start, &magnification));
        reading.component = apply(&period, settled, source_strength(&system)).integral / window;
    } else {
        real foreseen = (system.errors.period + rounding) * system.remembered;
        magnification =
            transient_magnification(point, system.remembered, &period,
                                    foreseen > (scalar)(program->step_budget / MASTER_STEP_SHARE / 2));
        State end = advance_to_end(&system, period, state_of(start), &window);
        reading.component =
            dot(vector_of(end), direction_at(program, point, &program->observable, point->end));
        if (program->mode == MODE_MEAN)
            reading.component = choose(window > 0, end.integral / window, reading.component);
    }
    reading.errors = system.errors;
    reading.bound = error_bound(system.errors, rounding, magnification);
    reading.bound.rounding += REAL_EPSILON * rounding_of_ends(program, point);
    return reading;
}

// Integrates each point by itself, again and with shorter steps until its bound is met.
LANEWISE Answer solve_alone(const Program *program, const Point *point, DampingForm form, bool steady) {
    Stepping stepping = master_stepping(program, point);
    MapErrors least = usual_map_errors(program, point, stepping);
    Answer answer = {splat(0), splat(0)};
    for (mask wanted = mask_not(no_lanes()); any(wanted) && !interrupted(program);) {
        Reading reading = read_system(system_at(program, point, form, stepping, least), steady);
        Answer tried = answer_from(program, reading);
        answer.value = choose(wanted, tried.value, answer.value);
        answer.error = choose(wanted, tried.error, answer.error);
        real factor = refinement_wanted(program, stepping, reading.bound);
        wanted = wanted & (factor > 1);
        least = refined_map_errors(reading.errors, factor);
        stepping = refined_stepping(stepping, factor);
        stepping.refinement = choose(wanted, stepping.refinement, splat(0)); // the rest take no steps
    }
    return answer;
}

// Where a second pass follows, a point that misses the tolerance is left to it: its value becomes NaN, and
// its error does not count. Returns those lanes.
LANEWISE mask postpone_misses(const Program *program, Answer *answer) {
    mask missed = answer->error > (program->has_second_pass ? (scalar)program->tolerance : K(HUGE_VAL));
    answer->value = choose(missed, splat(K(NAN)), answer->value);
    answer->error = choose(missed, splat(0), answer->error);
    return missed;
}
