// Follows the Floquet states ψ_a(t) = exp(−iε_a·t)·u_a(t) through a period, and takes matrix elements on the
// way.
#pragma once

#include "kernels/propagator/lanes/step.h"

// What to take. Means are by Simpson's rule.
typedef struct {
    Complex *mean;     // of the observable, or NULL
    bool of_energy;    // that mean is H's
    real *jump_rates;  // at [b·levels + a], the mean of Σ|⟨u_a|L|u_b⟩|² for each span; or NULL
    const real *turns; // the quasienergies, where the Fourier series are wanted; or NULL
} Wanted;

// The place of ⟨u_a|X|u_b⟩ among the series, or −1 where it is not kept.
LANEWISE int series_number(const PointWork *work, int bath, int a, int b) {
    const int levels = LEVELS(work);
    if (work->problem->route == ROUTE_MAP)
        return (bath * levels + b) * levels + a;
    return a < b ? bath * (levels * (levels - 1) / 2) + b * (b - 1) / 2 + a : -1;
}

// exp(iε_a·t) for each mode.
LANEWISE void mode_phases(const PointWork *work, const real *turns, real time, Complex *phase) {
    EACH(work, a, LEVELS(work)) {
        phase[a] = phase_of(turns[a] * time);
    }
    work_wait(work);
}

LANEWISE void store_sample(const PointWork *work, const StepPanel *panel, size_t series, int node,
                           Complex value) {
    if (panel->shared) {
        set_far_complex(work->bulk, series + (size_t)panel->at[0][PANEL_CELL + node], value);
        return;
    }
    for (int lane = 0; lane < LANES; lane++) {
        const scalar *numbers = panel->at[lane];
        size_t at = 2 * (series + (size_t)numbers[PANEL_CELL + node]);
        if (numbers[PANEL_LENGTH] > 0 && numbers[PANEL_FRACTION + node] == 0)
            LANE(FAR(work->bulk, at), lane) = LANE(value.re, lane),
                                      LANE(FAR(work->bulk, at + 1), lane) = LANE(value.im, lane);
    }
}

LANEWISE void sample_baths(const PointWork *work, Room room, const StepPanel *panel, Try which, int node,
                           const Complex *states, const real *turns) {
    const int levels = LEVELS(work), samples = sample_count(work, which);
    if (!any(panel_number(panel, PANEL_FRACTION + node) == 0))
        return;
    SCRATCH_MATRIX(work, room, Complex, element);
    SCRATCH_VECTOR(work, room, Complex, phase);
    mode_phases(work, turns, node_time(work, panel, which, node), phase);
    for (int bath = 0; bath < work->problem->spectra; bath++) {
        sum_in_basis(work, room, problem_channel(work->problem, work->problem->jumps + bath)->sum,
                     moment_of_node(work, panel, node), states, element);
        EACH(work, e, ENTRIES(work)) {
            int series = series_number(work, bath, e % levels, e / levels);
            if (series >= 0)
                store_sample(work, panel, (size_t)series * (size_t)samples, node,
                             complex_product(element[e], complex_product(conjugate(phase[e % levels]),
                                                                         phase[e / levels])));
        }
        work_wait(work);
    }
}

LANEWISE void sample_means(const PointWork *work, Room room, const StepPanel *panel, Try which, int node,
                           real weight, const Complex *states, Wanted wanted) {
    const Problem *problem = work->problem;
    const Moment moment = moment_of_node(work, panel, node);
    SCRATCH_MATRIX(work, room, Complex, element);
    if (wanted.mean) {
        if (wanted.of_energy)
            sum_in_basis(work, room, problem->hamiltonian, moment, states, element);
        else
            observable_in_basis(work, room, moment, states, element);
        EACH(work, e, ENTRIES(work)) {
            wanted.mean[e] = plus_scaled(wanted.mean[e], weight, element[e]);
        }
        work_wait(work);
    }
    for (int jump = 0; wanted.jump_rates && jump < problem->jumps; jump++) {
        real rate = weight * jump_rate(work, jump, panel, which, node);
        sum_in_basis(work, room, problem_channel(problem, jump)->sum, moment, states, element);
        EACH(work, e, ENTRIES(work)) {
            wanted.jump_rates[e] += rate * squared_size(element[e]);
        }
        work_wait(work);
    }
}

// A node that ends one panel and starts the next is taken once, with both weights.
LANEWISE_CALLED void sample_period(const PointWork *work, Room room, Try which, const Complex *modes,
                                   Wanted wanted) {
    const Panels panels = panels_of(work, which, STRETCH_WHOLE, NULL, 0);
    const bool has_means = wanted.mean || wanted.jump_rates;
    SCRATCH_MATRIX(work, room, Complex, states);
    EACH(work, e, ENTRIES(work)) {
        if (wanted.mean)
            wanted.mean[e] = complex_zero();
        if (wanted.jump_rates)
            wanted.jump_rates[e] = splat(0);
    }
    copy_entries(work, states, modes, ENTRIES(work));
    real carried = splat(0);
    for (uint32_t i = 0; i < panels.most && !work_is_cancelled(work); i++) {
        const StepPanel panel = panel_at(work, &panels, i), next = panel_at(work, &panels, i + 1);
        const real sixth = panel_number(&panel, PANEL_LENGTH) * K(1.0 / 6),
                   goes_on = panel_number(&next, PANEL_CONTINUES);
        ROLLED
        for (int node = 0; node < PANEL_NODES; node++) {
            real weight = node == 0 ? sixth + carried : node == 1 ? 4 * sixth : sixth * (1 - goes_on);
            if (has_means && any(weight > 0))
                sample_means(work, room, &panel, which, node, weight, states, wanted);
            if (node < 2 && wanted.turns)
                sample_baths(work, room, &panel, which, node, states, wanted.turns);
            if (node < 2)
                take_step(work, room, &panel, node, states);
        }
        carried = sixth * goes_on;
    }
}
