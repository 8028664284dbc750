// The modes `final`, `mean` and `steady` by the master equation: ROUTE_CLOSED, ROUTE_MAP and ROUTE_STEPPING.
#pragma once

#include "kernels/propagator/lanes/powers.h"
#include "kernels/propagator/lanes/start.h"
#include "kernels/propagator/lanes/verdict.h"

// One try's outcome. Two values can agree by chance, so the states that gave them are compared too.
typedef struct {
    real value;
    real *state; // ρ, packed
    PowerReport powers;
    real strength, stiffness, top;
} TryOutcome;

LANEWISE_CALLED void keep_state(const PointWork *work, Room room, const Complex *basis, const real *state,
                                TryOutcome *outcome) {
    SCRATCH_MATRIX(work, room, Complex, density);
    leave_basis(work, room, basis, state, density);
    pack_hermitian(work, density, outcome->state, LEVELS(work));
}

// Goes from a period's start through part of it, on copies. Returns the observable's integral; after the
// tail, the outcome has the value and the state at the end.
LANEWISE_CALLED real pass_part(const PointWork *work, Room room, Try which, StretchName part,
                               const Integration *from, TryOutcome *outcome) {
    const Panels panels = panels_of(work, which, part, NULL, 0);
    SCRATCH_MATRIX(work, room, Complex, basis);
    SCRATCH_MATRIX(work, room, real, state);
    copy_entries(work, basis, from->basis, LEVELS(work) * COLUMNS(work));
    copy_reals(work, state, from->state, COLUMNS(work) * COLUMNS(work));
    real integral = splat(0);
    Integration integration = {basis,       state,    work->problem->mode == MODE_MEAN ? &integral : NULL,
                               from->turns, splat(0), from->top};
    evolve_state(work, room, &panels, &integration);
    if (part != STRETCH_TAIL)
        return integral;
    const Panels instant = panels_of(work, which, STRETCH_END, NULL, 0);
    const StepPanel end = panel_at(work, &instant, 0);
    SCRATCH_MATRIX(work, room, real, observable);
    observe_packed(work, room, moment_of_node(work, &end, 0), basis, observable);
    outcome->value = packed_trace(work, room, observable, state);
    outcome->top = real_max(integration.top, top_population(work, room, basis, state));
    keep_state(work, room, basis, state, outcome);
    return integral;
}

// A window of no length has the value at its end.
LANEWISE void take_mean(const PointWork *work, real integral, TryOutcome *outcome) {
    real window;
    SET_LANES(window, work->timetable[lane]->window);
    if (work->problem->mode == MODE_MEAN)
        outcome->value = choose(window > 0, integral / window, outcome->value);
}

// The basis and the state that stepping starts from.
LANEWISE void begin_stepping(const PointWork *work, Complex *basis, real *state) {
    if (work->problem->columns > 1) {
        set_identity(work, basis);
        pack_hermitian(work, work->start, state, LEVELS(work));
        return;
    }
    EACH(work, i, LEVELS(work)) {
        basis[i] = initial_amplitude(work, i);
    }
    EACH(work, i, 1) {
        state[i] = splat(1);
    }
    work_wait(work);
}

LANEWISE void step_periods(const PointWork *work, Room room, Try which, bool counted,
                           Integration *integration) {
    uint64_t periods[LANES];
    for (int lane = 0; lane < LANES; lane++)
        periods[lane] = counted ? work->timetable[lane]->counted : work->timetable[lane]->skipped;
    for (uint64_t period = 0; !work_is_cancelled(work); period++) {
        const Panels panels = panels_of(work, which, STRETCH_WHOLE, periods, period);
        if (panels.most == 0)
            return;
        evolve_state(work, room, &panels, integration);
    }
}

LANEWISE_CALLED void try_by_stepping(const PointWork *work, Room room, Try which, TryOutcome *outcome) {
    SCRATCH_MATRIX(work, room, Complex, basis);
    SCRATCH_MATRIX(work, room, real, state);
    begin_stepping(work, basis, state);
    Integration integration = {basis, state, NULL, NULL, splat(0), splat(0)};
    step_periods(work, room, which, false, &integration);
    real integral = -pass_part(work, room, which, STRETCH_SKIPPED, &integration, outcome);
    integration.integral = work->problem->mode == MODE_MEAN ? &integral : NULL;
    step_periods(work, room, which, true, &integration);
    real in_tail = pass_part(work, room, which, STRETCH_TAIL, &integration, outcome);
    take_mean(work, integral + in_tail, outcome);
}

// With no bath the row is the observable's mean in the frame of the Floquet states, and only what does not
// turn is left in the steady state.
LANEWISE void prepare_closed(const PointWork *work, Room room, Try which, const Modes *modes, real *row,
                             real *state) {
    SCRATCH_MATRIX(work, room, Complex, mean);
    const Wanted wanted = {mean, false, NULL, NULL};
    if (work->problem->mode == MODE_FINAL)
        return;
    sample_period(work, room, which, modes->vectors, wanted);
    pack_hermitian(work, mean, row, LEVELS(work));
    EACH(work, e, ENTRIES(work)) {
        if (work->problem->mode == MODE_STEADY && e % (LEVELS(work) + 1))
            state[e] = choose(modes_coincide(modes, e % LEVELS(work), e / LEVELS(work)), state[e], splat(0));
    }
    work_wait(work);
}

// Phases at the end hardly matter to a mean over whole periods, so there the mean state is compared.
LANEWISE void finish_duration(const PointWork *work, Room room, Try which, const Modes *modes,
                              const PeriodMap *map, real *state, TryOutcome *outcome) {
    SCRATCH_MATRIX(work, room, real, sum);
    SCRATCH_MATRIX(work, room, real, last);
    const Starts starts = {state, sum, last};
    real skipped, counted;
    SET_LANES(skipped, work->timetable[lane]->skipped);
    SET_LANES(counted, work->timetable[lane]->counted);
    if (work->problem->route == ROUTE_MAP)
        outcome->powers = raise_map(work, room, map->change, starts);
    else
        raise_phases(work, room, modes, skipped, counted, starts);
    Integration integration = {modes->vectors, last, NULL, modes->turns, splat(0), splat(0)};
    real integral = pass_part(work, room, which, STRETCH_TAIL, &integration, outcome);
    if (work->problem->mode != MODE_MEAN)
        return;
    integration.state = state;
    integral += packed_trace(work, room, map->row, sum) -
                pass_part(work, room, which, STRETCH_SKIPPED, &integration, outcome);
    take_mean(work, integral, outcome);
    TryOutcome summed = *outcome;
    summed.state = last;
    keep_state(work, room, modes->vectors, sum, &summed);
    EACH(work, e, ENTRIES(work)) {
        outcome->state[e] = (outcome->state[e] + last[e]) / (counted + 1);
    }
    work_wait(work);
}

LANEWISE_CALLED void try_by_modes(const PointWork *work, Room room, Try which, const Modes *modes,
                                  real *decay, TryOutcome *outcome) {
    const bool open = work->problem->route == ROUTE_MAP;
    find_modes(work, room, which, modes);
    SCRATCH_MATRIX(work, room, real, state);
    SCRATCH_MATRIX(work, room, real, row);
    SCRATCH_FOR(work, room, real, change, 16, open ? ENTRIES(work) * ENTRIES(work) : 0);
    PeriodMap map = {change, row, decay, splat(0), splat(0)};
    start_in_modes(work, room, modes, state);
    if (open)
        find_period_map(work, room, which, modes, &map);
    else
        prepare_closed(work, room, which, modes, row, state);
    outcome->strength = map.strength, outcome->stiffness = map.stiffness;
    if (work->problem->mode != MODE_STEADY) {
        finish_duration(work, room, which, modes, &map, state, outcome);
        return;
    }
    if (open)
        outcome->powers = settle_map(work, room, &map, state);
    outcome->value = packed_trace(work, room, row, state);
    outcome->top = top_population(work, room, modes->vectors, state);
    keep_state(work, room, modes->vectors, state, outcome);
}

// With no bath, each mode counts by its population.
LANEWISE void weigh_modes(const PointWork *work, Room room, const Modes *modes, const real *decay,
                          real periods, Evidence *evidence) {
    const int levels = LEVELS(work);
    const bool open = work->problem->route == ROUTE_MAP;
    SCRATCH_VECTOR(work, room, real, overlap);
    SCRATCH_VECTOR(work, room, real, rounding);
    SCRATCH_VECTOR(work, room, real, unsure);
    find_overlaps(work, modes, overlap);
    EACH(work, a, levels) {
        Sensitivity found = mode_sensitivity(
            work, modes, a, work->problem->mode == MODE_STEADY ? splat(0) : 1 / periods, open ? decay : NULL);
        real weight = open ? splat(1 / (scalar)levels) : real_abs(overlap[a]);
        rounding[a] = weight * work->rounding * found.magnification,
        unsure[a] = weight * one_where(found.unsure);
    }
    evidence->rounding += total_of(work, rounding, levels);
    evidence->unsure += total_of(work, unsure, levels);
}

// A slow rate that the steps themselves make grows slower as they shorten, so the memories must agree. Growth
// is the equation's own only if both tries show it with short enough steps.
LANEWISE void weigh_powers(const PointWork *work, const TryOutcome *fine, const TryOutcome *coarse,
                           Evidence *evidence) {
    const real spread = fine->strength * fine->powers.memory;
    const mask stiff = mask_not(fine->stiffness <= 1),
               grows = fine->powers.unstable & coarse->powers.unstable & mask_not(stiff);
    const mask moving = fine->powers.unsettled > (scalar)(work->problem->tolerance / work->problem->norm / 4);
    evidence->rounding +=
        4 * REAL_EPSILON * spread + work->rounding * real_sqrt(real_min(spread, splat(1e4)));
    evidence->unsure += one_where(stiff | fine->powers.unstable);
    if (work->problem->mode == MODE_STEADY)
        evidence->unsure += one_where(fine->powers.memory > 2 * coarse->powers.memory);
    evidence->unsettled = choose(grows | moving, splat(2), fine->powers.unsettled);
    evidence->difference = choose(grows, splat(0), evidence->difference);
    evidence->unsure = choose(grows, splat(0), evidence->unsure);
    if (REAL_BITS == 32) // it looks too few periods ahead to tell what is conserved from what relaxes slowly
        evidence->rounding += one_where(fine->powers.unmixed);
    if (!is_last_precision(work)) // a spectrum may have overflowed, or rounding have made the growth
        // NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself
        evidence->rounding += one_where((fine->value != fine->value) | fine->powers.unstable);
}

LANEWISE_CALLED void solve_in_time(const PointWork *work, Room room, Evidence *evidence) {
    const bool stepping = work->problem->route == ROUTE_STEPPING;
    SCRATCH_FOR(work, room, real, states, 8, 2 * ENTRIES(work));
    SCRATCH_MATRIX(work, room, real, decay);
    SCRATCH_MODES(work, room, modes);
    TryOutcome outcome[TRIES];
    ROLLED
    for (int which = 0; which < TRIES; which++) {
        const TryOutcome empty = {splat(0), states + which * ENTRIES(work), no_powers(), splat(0), splat(0),
                                  splat(0)};
        outcome[which] = empty;
        if (stepping)
            try_by_stepping(work, room, (Try)which, &outcome[which]);
        else
            try_by_modes(work, room, (Try)which, &modes, decay, &outcome[which]);
    }
    const TryOutcome *fine = &outcome[TRY_FINE], *coarse = &outcome[TRY_COARSE];
    evidence->value = fine->value, evidence->top = fine->top;
    evidence->difference = worse_of(real_abs(fine->value - coarse->value) / evidence->scale,
                                    state_difference(work, room, fine->state, coarse->state));
    real periods,
        cancelled; // the second is what a short window's integral is a difference of, over that window
    SET_LANES(periods, work->timetable[lane]->periods);
    SET_LANES(cancelled, work->timetable[lane]->window > 0
                             ? fmin(work->timetable[lane]->periods, 1.0) / work->timetable[lane]->window
                             : 0);
    evidence->rounding +=
        work->rounding * (1 + (stepping ? periods : splat(0))) + 16 * REAL_EPSILON * cancelled;
    if (!stepping)
        weigh_modes(work, room, &modes, decay, periods, evidence);
    if (work->problem->route == ROUTE_MAP)
        weigh_powers(work, fine, coarse, evidence);
}
