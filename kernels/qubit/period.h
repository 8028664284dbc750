// The master equation's map over one period, and the state that it leads to after any duration.
#pragma once

#include "kernels/qubit/evolve_aligned.h"
#include "kernels/qubit/evolve_tilted.h"
#include "kernels/qubit/interpolation.h"

// One point in each lane, ready to evolve. `form` repeats the program's, as a constant for the compiler.
typedef struct {
    const Program *program;
    const Point *point;
    Stepping stepping;
    Form form;
    // In a span, a leg's map is interpolated at `place` between the nodes in legs[LEGS].
    bool interpolated;
    const Nodes *legs;
    real place;
} System;

LANEWISE System system_at(const Program *program, const Point *point, Form form) {
    Stepping stepping = stepping_for(program, point, coherence_time(program, point));
    System system = {program, point, stepping, form, false, NULL, splat(0)};
    return system;
}

// Unless it is NULL, *back becomes the map under the same drive played backwards.
LANEWISE BlochMap evolve(const System *system, real from, real to, BlochMap *back) {
    if (system->form == FORM_TILTED)
        return evolve_tilted(system->program, system->point, system->stepping, from, to, back);
    if (system->form == FORM_MOVING)
        return evolve_moving(system->program, system->point, system->stepping, from, to, back);
    BlochMap map = evolve_aligned(system->program, system->point, system->stepping, from, to);
    if (back)
        *back = mirror(&map);
    return map;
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
        return evolve(system, start, choose(wanted, start + period, start), NULL);
    // The drive is even about every half period, so the half that holds the start gives all the rest.
    real behind = choose(start < half, splat(0), splat(half));
    BlochMap back, ahead = evolve(system, start, choose(wanted, behind + half, start), &back);
    BlochMap map = compose(&back, ahead);
    if (any(wanted & (behind < start))) {
        BlochMap approach = evolve(system, behind, choose(wanted, start, behind), &back);
        map = compose(&approach, compose(&back, map));
    }
    return map;
}

// Of any leg but the period. Rounding makes these differ a little from the timeline's own lengths.
LANEWISE real leg_start(const Point *point, Leg leg) {
    return leg == LEG_HEAD ? point->start + point->skipped_part : point->start;
}

LANEWISE real leg_end(const Point *point, Leg leg) {
    return leg_start(point, leg) + (leg == LEG_HEAD   ? point->head
                                    : leg == LEG_TAIL ? point->tail
                                                      : point->skipped_part);
}

LANEWISE mask has_leg(const Program *program, const Point *point, Leg leg) {
    if (program->mode == MODE_STEADY)
        return leg == LEG_PERIOD ? mask_not(no_lanes()) : no_lanes();
    if (leg == LEG_PERIOD)
        return (point->skipped_periods > 0) | (point->whole_periods > 0);
    return leg_start(point, leg) < leg_end(point, leg);
}

LANEWISE BlochMap leg_map(const System *system, Leg leg, mask wanted) {
    if (system->interpolated)
        return interpolate(&system->legs[leg], system->place);
    if (leg == LEG_PERIOD)
        return period_map(system, wanted);
    return evolve(system, leg_start(system->point, leg), leg_end(system->point, leg), NULL);
}

// Adds the leg's length to *length.
LANEWISE State advance_by(const System *system, Leg leg, State state, real strength, real *length) {
    mask wanted = has_leg(system->program, system->point, leg);
    if (!any(wanted))
        return state;
    *length += leg_end(system->point, leg) - leg_start(system->point, leg);
    BlochMap map = leg_map(system, leg, wanted);
    return apply(&map, state, strength);
}

// The state at the end. Its integral covers what `mean` does not skip, and *length is how long that is.
LANEWISE State advance_to_end(const System *system, State state, real *length) {
    const Point *point = system->point;
    real strength = source_strength(system);
    mask repeats = has_leg(system->program, point, LEG_PERIOD);
    BlochMap period = any(repeats) ? leg_map(system, LEG_PERIOD, repeats) : identity_map();
    *length = splat(0);
    if (system->program->skip > 0) {
        state = apply_repeatedly(period, point->skipped_periods, state, strength);
        state = advance_by(system, LEG_SKIPPED, state, strength, length);
        state.integral = *length = splat(0);
        state = advance_by(system, LEG_HEAD, state, strength, length);
    }
    state = apply_repeatedly(period, point->whole_periods, state, strength);
    *length += point->whole_periods * (scalar)system->program->segments;
    return advance_by(system, LEG_TAIL, state, strength, length);
}
