// Takes a state, or the map of all states, through a stretch. The propagator is stepped, and σ follows in its
// frame by the classical Runge-Kutta method, a panel at a time. Weak baths then cost no more steps than none.
#pragma once

#include "kernels/propagator/lanes/dissipator.h"

typedef struct {
    Complex *basis; // B, which moves on
    // The packed σ, or the map's difference from the identity, which keeps a weak bath's digits.
    real *state;
    real *integral;    // of the observable, which is added to; a map has one for each column. May be NULL
    const real *turns; // as in Instant
    real stiffness;    // the most that the baths did in a panel
    real top;          // the highest population of the top level, where the state has no generator
} Integration;

// tr(Oσ) for each column.
LANEWISE void add_to_integral(const PointWork *work, Room room, const real *observable, const real *at,
                              real weight, real *integral, const bool is_map) {
    const int size = ENTRIES(work);
    if (!is_map) {
        *integral += weight * packed_trace(work, room, observable, at);
        return;
    }
    EACH(work, c, size) {
        real sum = observable[c];
        IN_TURN
        for (int k = 0; k < size; k++)
            sum += observable[k] * at[c * size + k];
        integral[c] += weight * sum;
    }
    work_wait(work);
}

LANEWISE void observe_packed(const PointWork *work, Room room, Moment moment, const Complex *basis,
                             real *packed) {
    SCRATCH_MATRIX(work, room, Complex, observable);
    observable_in_basis(work, room, moment, basis, observable);
    pack_hermitian(work, observable, packed, COLUMNS(work));
}

// The largest size on a generator's diagonal.
LANEWISE real generator_size(const PointWork *work, Room room, const real *generator) {
    const int levels = LEVELS(work);
    SCRATCH_VECTOR(work, room, real, part);
    EACH(work, j, levels) {
        part[j] = splat(0);
        IN_TURN
        for (int e = j * levels; e < (j + 1) * levels; e++)
            part[j] = worse_of(part[j], real_abs(generator[e * (ENTRIES(work) + 1)]));
    }
    return largest_of(work, part, levels);
}

// ⟨top|B·σ·B†|top⟩
LANEWISE_CALLED real top_population(const PointWork *work, Room room, const Complex *basis,
                                    const real *state) {
    const int levels = LEVELS(work), columns = COLUMNS(work);
    SCRATCH_VECTOR(work, room, real, part);
    EACH(work, b, columns) {
        part[b] = splat(0);
        for (int a = 0; a < columns; a++) {
            Complex entry =
                complex_product(conjugate(basis[a * levels + levels - 1]), basis[b * levels + levels - 1]);
            part[b] += (entry.re + entry.im) * state[b * columns + a];
        }
    }
    return total_of(work, part, columns);
}

// The four stages of a panel are at its nodes 0, 1, 1 and 2.
LANEWISE void evolve(const PointWork *work, Room room, const Panels *panels, Integration *integration,
                     const bool is_map) {
    const int entries = ENTRIES(work), size = is_map ? entries * entries : COLUMNS(work) * COLUMNS(work);
    const bool open = work->problem->jumps + work->problem->spectra > 0,
               small = LEVELS(work) <= MOST_MAPPED_LEVELS;
    SCRATCH_MATRIX(work, room, Complex, basis);
    SCRATCH_MATRIX(work, room, real, observable);
    SCRATCH_MATRIX(work, room, real, integral);
    SCRATCH_FOR(work, room, real, generator, 16, open && small ? entries * entries : 0);
    SCRATCH_FOR(work, room, real, at, 16, size);
    SCRATCH_FOR(work, room, real, rate, 16, size);
    SCRATCH_FOR(work, room, real, gain, 16, size);
    real *state = integration->state, own_integral = splat(0), strength = splat(0);
    copy_entries(work, basis, integration->basis, LEVELS(work) * COLUMNS(work));
    copy_reals(work, at, state, size);
    clear_reals(work, integral, entries);
    for (uint32_t i = 0; i < panels->most && !work_is_cancelled(work); i++) {
        const StepPanel panel = panel_at(work, panels, i);
        const real length = panel_number(&panel, PANEL_LENGTH);
        ROLLED
        for (int stage = 0; stage < 4; stage++) {
            const Instant instant = {&panel, panels->which, (stage + 1) / 2, basis, integration->turns};
            const bool is_new = stage % 2 || (stage == 0 && (i == 0 || !panel_continues(&panel)));
            const real weight = length * (stage % 3 ? K(1.0 / 3) : K(1.0 / 6));
            if (stage % 2)
                take_step(work, room, &panel, stage / 2, basis);
            if (is_new && integration->integral)
                observe_packed(work, room, moment_of_node(work, &panel, instant.node), basis, observable);
            if (integration->integral)
                add_to_integral(work, room, observable, at, weight, is_map ? integral : &own_integral,
                                is_map);
            if (!open)
                continue;
            if (is_new && small)
                find_generator(work, room, instant, generator);
            if (is_map && stage == 1)
                strength = worse_of(strength, length * generator_size(work, room, generator));
            if (small)
                apply_map(work, generator, at, rate, is_map ? entries : 1);
#ifndef TWO_LEVELS
            else
                rate_by_jumps(work, room, instant, at, rate);
#endif
            EACH(work, e, size) {
                real slope = is_map ? rate[e] + generator[e] : rate[e];
                gain[e] = (stage ? gain[e] : splat(0)) + weight * slope;
                at[e] = state[e] + (stage == 3 ? gain[e] : length * (stage == 2 ? 1 : K(0.5)) * slope);
                if (stage == 3)
                    state[e] = at[e];
            }
            work_wait(work);
        }
        if (!small)
            integration->top = real_max(integration->top, top_population(work, room, basis, state));
    }
    copy_entries(work, integration->basis, basis, LEVELS(work) * COLUMNS(work));
    integration->stiffness = worse_of(integration->stiffness, strength);
    if (is_map && integration->integral)
        copy_reals(work, integration->integral, integral, entries);
    else if (integration->integral)
        *integration->integral += own_integral;
}

#ifdef TWO_LEVELS
LANEWISE_CALLED void evolve_state(const PointWork *work, Room room, const Panels *panels,
                                  Integration *integration) {
    evolve(work, room, panels, integration, false);
}

LANEWISE_CALLED void evolve_map(const PointWork *work, Room room, const Panels *panels,
                                Integration *integration) {
    evolve(work, room, panels, integration, true);
}
#else
LANEWISE_CALLED void evolve_either(const PointWork *work, Room room, const Panels *panels,
                                   Integration *integration, bool is_map) {
    evolve(work, room, panels, integration, is_map);
}
#define evolve_state(work, room, panels, integration) evolve_either(work, room, panels, integration, false)
#define evolve_map(work, room, panels, integration) evolve_either(work, room, panels, integration, true)
#endif
