// A point's value by the master equation.
#pragma once

#include "kernels/qubit/steady.h"

typedef struct {
    real value;
    real doubt; // a bound on the error from rounding
} Answer;

// `component` is the Bloch vector's along the observable. One that no qubit can have is put in full doubt.
LANEWISE Answer answer_from(const Program *program, real component, real doubt) {
    real possible = real_clamp(component, splat(-1), splat(1));
    mask sound = real_abs(component) <= 1 + (scalar)(2 * program->tolerance);
    Answer answer = {(scalar)program->observable_offset + (scalar)program->observable_gain * possible,
                     choose(sound, real_min(doubt, splat(1)), splat(1))};
    return answer;
}

LANEWISE real rounding_of_ends(const Program *program, const Point *point) {
    real slope, growth = splat(0);
    if (program->start.basis == BASIS_INSTANTANEOUS && program->mode != MODE_STEADY)
        growth += basis_rounding(program, point, field_at(program, point, point->start, &slope));
    if (program->observable.basis == BASIS_INSTANTANEOUS && program->mode == MODE_FINAL)
        growth += basis_rounding(program, point, field_at(program, point, point->end, &slope));
    return growth;
}

LANEWISE Answer solve_system(System system, bool steady) {
    const Program *program = system.program;
    const Point *point = system.point;
    real memory = memory_time(program, point), component;
    Vector start = scaled(direction_at(program, point, &program->start, point->start),
                          splat((scalar)program->start_length));
    if (steady) {
        component = steady_integral(&system, start, &memory) / (scalar)program->segments;
    } else {
        real length;
        State end = advance_to_end(&system, state_of(start), &length);
        component = dot(vector_of(end), direction_at(program, point, &program->observable, point->end));
        if (program->mode == MODE_MEAN)
            component = choose(length > 0, end.integral / length, component);
    }
    real growth = rounding_growth(program, system.stepping, memory) + rounding_of_ends(program, point);
    return answer_from(program, component, REAL_EPSILON * growth);
}
