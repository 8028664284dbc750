// The master equation's map over one period, and the state that it leads to after any duration.
#pragma once

#include "kernels/qubit/evolve_aligned.h"
#include "kernels/qubit/evolve_tilted.h"

// One point in each lane, ready to evolve. `form` repeats the program's, as a constant for the compiler.
typedef struct {
    const Program *program;
    const Point *point;
    Stepping stepping;
    Form form;
} System;

LANEWISE BlochMap evolve(const System *system, real from, real to) {
    if (system->form == FORM_ALIGNED)
        return evolve_aligned(system->program, system->point, system->stepping, from, to);
    if (system->form == FORM_TILTED)
        return evolve_tilted(system->program, system->point, system->stepping, from, to);
    return evolve_moving(system->program, system->point, system->stepping, from, to);
}

// γ₁p; a polarisation that varies in time is part of the source itself.
LANEWISE real source_strength(const System *system) {
    const Point *point = system->point;
    Basis basis = system->form == FORM_ALIGNED ? BASIS_FIXED : system->program->relaxation_basis;
    if (basis == BASIS_INSTANTANEOUS)
        return point->relaxation;
    return point->relaxation * polarisation(point, pair_of(system->program, point, basis, point->bias));
}

// From the point's start. Only the lanes that are `wanted` take steps.
LANEWISE BlochMap period_map(const System *system, mask wanted) {
    const scalar period = (scalar)system->program->segments, half = K(0.5) * period;
    real start = system->point->start;
    if (!system->program->mirrored)
        return evolve(system, start, choose(wanted, start + period, start));
    // The drive is even about every half period, so the half that holds the start gives all the rest.
    real behind = choose(start < half, splat(0), splat(half));
    BlochMap ahead = evolve(system, start, choose(wanted, behind + half, start)), back = mirror(&ahead);
    BlochMap map = compose(&back, ahead);
    if (any(wanted & (behind < start))) {
        BlochMap approach = evolve(system, behind, choose(wanted, start, behind));
        back = mirror(&approach);
        map = compose(&approach, compose(&back, map));
    }
    return map;
}

LANEWISE State advance_part(const System *system, real from, real to, State state, real strength) {
    if (!any(from < to))
        return state;
    BlochMap map = evolve(system, from, to);
    return apply(&map, state, strength);
}

// The state at the end. Its integral covers what `mean` does not skip, and *length is how long that is.
LANEWISE State advance_to_end(const System *system, State state, real *length) {
    const Point *point = system->point;
    real strength = source_strength(system), start = point->start;
    BlochMap period = period_map(system, (point->skipped_periods > 0) | (point->whole_periods > 0));
    real end = start + point->tail;
    *length = point->whole_periods * (scalar)system->program->segments + (end - start);
    if (system->program->skip > 0) {
        real opens = start + point->skipped_part, resumes = opens + point->head;
        state = apply_repeatedly(period, point->skipped_periods, state, strength);
        state = advance_part(system, start, opens, state, strength);
        state.integral = splat(0);
        state = advance_part(system, opens, resumes, state, strength);
        *length += resumes - opens;
    }
    state = apply_repeatedly(period, point->whole_periods, state, strength);
    return advance_part(system, start, end, state, strength);
}
