// The master equation's map over one period, and the state that it leads to after any duration.
#pragma once

#include "kernels/qubit/error_bound.h"
#include "kernels/qubit/evolve_aligned.h"
#include "kernels/qubit/evolve_tilted.h"
#include "kernels/qubit/interpolation.h"

// How a point comes by the maps of its legs.
typedef enum { MAPS_INTEGRATED, MAPS_INTERPOLATED, MAPS_FROM_KNOTS } MapSource;

// One point in each lane, ready to evolve. `form` repeats the program's, as a constant for the compiler.
typedef struct {
    const Program *program;
    const Point *point;
    DampingForm form;
    MapSource source;
    const Nodes *nodes; // a span's: those of each leg, or its knots
    Stepping stepping;
    MapErrors errors;  // the largest known so far
    real rounding;     // of a Bloch vector in a period, at most
    real remembered;   // periods, at most
    real place;        // between the nodes
    real knot_spacing; // in segments
} QubitSystem;

LANEWISE QubitSystem system_at(const Program *program, const Point *point, DampingForm form,
                               Stepping stepping, MapErrors least) {
    QubitSystem system = {program,
                          point,
                          form,
                          MAPS_INTEGRATED,
                          NULL,
                          stepping,
                          least,
                          REAL_EPSILON * period_rounding(program, stepping),
                          periods_remembered(program, point),
                          splat(0),
                          splat(0)};
    return system;
}

// Unless it is NULL, *back becomes the map under the same drive played backwards.
LANEWISE BlochMap evolve(const QubitSystem *system, Stepping stepping, real from, real to, BlochMap *back) {
    if (system->form == FORM_TILTED)
        return evolve_tilted(system->program, system->point, stepping, from, to, back);
    if (system->form == FORM_MOVING)
        return evolve_moving(system->program, system->point, stepping, from, to, back);
    BlochMap map = evolve_aligned(system->program, system->point, stepping, from, to);
    if (back)
        *back = mirror(&map);
    return map;
}

// γ₁p; a polarisation that varies in time is part of the source itself.
LANEWISE real source_strength(const QubitSystem *system) {
    const Point *point = system->point;
    Basis basis = system->form == FORM_ALIGNED ? BASIS_FIXED : system->program->relaxation_basis;
    if (basis == BASIS_INSTANTANEOUS)
        return point->relaxation;
    return point->relaxation * polarisation(point, pair_of(system->program, point, basis, point->bias));
}

// From the point's start. Only the lanes that are `wanted` take steps.
LANEWISE BlochMap period_map(const QubitSystem *system, Stepping stepping, mask wanted) {
    const scalar period = (scalar)system->program->segments, half = K(0.5) * period;
    real start = system->point->start;
    if (!system->program->mirrored)
        return evolve(system, stepping, start, choose(wanted, start + period, start), NULL);
    // The drive is even about every half period, so the half that holds the start gives all the rest.
    real behind = choose(start < half, splat(0), splat(half));
    BlochMap back, ahead = evolve(system, stepping, start, choose(wanted, behind + half, start), &back);
    BlochMap map = compose(&back, ahead);
    if (any(wanted & (behind < start))) {
        BlochMap approach = evolve(system, stepping, behind, choose(wanted, start, behind), &back);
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

// What a leg's integral is multiplied by, on its way into the value.
LANEWISE real weight_in_mean(const Program *program, const Point *point, Leg leg) {
    const scalar per_period = 1 / (scalar)program->segments;
    if (program->mode != MODE_MEAN || leg == LEG_SKIPPED)
        return splat(program->mode == MODE_STEADY ? per_period : 0);
    real periods = point->periods * (scalar)(1 - program->skip) + TINY;
    return (leg == LEG_PERIOD ? point->whole_periods : splat(1)) * per_period / periods;
}

// Integrates with the coarser steps and then the finer, and notes the error that this shows. A part of a
// period is integrated from `from` on.
LANEWISE BlochMap integrate_leg(QubitSystem *system, Leg leg, real from, mask wanted) {
    const Point *point = system->point;
    BlochMap coarse, fine = identity_map();
    ROLLED
    for (int finer = 0; finer < 2; finer++) {
        Stepping stepping = finer ? system->stepping : coarser_stepping(system->stepping);
        coarse = fine;
        fine = leg == LEG_PERIOD ? period_map(system, stepping, wanted)
                                 : evolve(system, stepping, from, leg_end(point, leg), NULL);
    }
    real share = error_over_difference(system->stepping);
    real in_integral, in_state = state_difference(&coarse, &fine, point->relaxation, &in_integral);
    MapErrors *errors = &system->errors;
    real *of_leg = leg == LEG_PERIOD ? &errors->period : &errors->once;
    *of_leg = real_max(share * in_state, *of_leg);
    errors->mean = real_max(share * in_integral * weight_in_mean(system->program, point, leg), errors->mean);
    return fine;
}

// Knots are counted from 1, and the map up to knot 0 is the identity.
LANEWISE BlochMap map_to_knot(const Nodes *knots, real knot) {
    mask left = knot > 0;
    BlochMap map = choose_map(left, zero_map(), identity_map());
    for (int lane = 0; lane < LANES && any(left); lane++) { // neighbours mostly have the same knot
        mask here = left & (knot == LANE(knot, lane));
        if (!any(here))
            continue;
        int index = (int)LANE(knot, lane) - 1;
        add_node(&map, &knots[index / SPAN_NODES].at[index % SPAN_NODES], choose(here, splat(1), splat(0)));
        left = left & mask_not(here);
    }
    return map;
}

LANEWISE BlochMap leg_map(QubitSystem *system, Leg leg, mask wanted) {
    const Point *point = system->point;
    if (system->source == MAPS_INTEGRATED)
        return integrate_leg(system, leg, leg_start(point, leg), wanted);
    if (system->source == MAPS_INTERPOLATED)
        return interpolate(&system->nodes[leg], system->place);
    if (leg == LEG_PERIOD) {
        BlochMap period = zero_map();
        add_node(&period, &system->nodes[KNOT_SETS - 1].at[SPAN_NODES - 1], splat(1));
        return period;
    }
    real knot = real_min(real_floor(point->tail / system->knot_spacing), splat(KNOTS));
    BlochMap rest = integrate_leg(system, LEG_TAIL, point->start + knot * system->knot_spacing, wanted);
    return compose(&rest, map_to_knot(system->nodes, knot));
}

// Adds the leg's length to *length.
LANEWISE State advance_by(QubitSystem *system, Leg leg, State state, real strength, real *length) {
    mask wanted = has_leg(system->program, system->point, leg);
    if (!any(wanted))
        return state;
    *length += leg_end(system->point, leg) - leg_start(system->point, leg);
    BlochMap map = leg_map(system, leg, wanted);
    return apply(&map, state, strength);
}

// The period's map, or the identity where the duration holds no whole period.
LANEWISE BlochMap repeated_map(QubitSystem *system) {
    mask repeats = has_leg(system->program, system->point, LEG_PERIOD);
    return any(repeats) ? leg_map(system, LEG_PERIOD, repeats) : identity_map();
}

// The state at the end. Its integral covers what `mean` does not skip, and *length is how long that is.
LANEWISE State advance_to_end(QubitSystem *system, BlochMap period, State state, real *length) {
    const Point *point = system->point;
    real strength = source_strength(system);
    *length = splat(0);
    if (system->source != MAPS_FROM_KNOTS && system->program->skip > 0) {
        state = apply_repeatedly(period, point->skipped_periods, state, strength);
        state = advance_by(system, LEG_SKIPPED, state, strength, length);
        state.integral = *length = splat(0);
        state = advance_by(system, LEG_HEAD, state, strength, length);
    }
    state = apply_repeatedly(period, point->whole_periods, state, strength);
    *length += point->whole_periods * (scalar)system->program->segments;
    return advance_by(system, LEG_TAIL, state, strength, length);
}
