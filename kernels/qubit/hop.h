// How a trajectory hops from one event to the next.
//
// Candidate jumps come at a constant rate that bounds the true one, and each is accepted by its true rate
// (thinning). The state is kept as it would have been at the start of its stretch, so one table entry
// brings it to an event and the entry's inverse takes it back. With one basis it need not even go there: the
// entry holds the bath's poles as they are seen from that start, and they act on a density.
#pragma once

#include "kernels/math/philox.h"
#include "kernels/qubit/table.h"

// What all the trajectories of a point share.
typedef struct {
    const Program *program;
    const Point *point;
    Records table;
    real stretch_cells, period_cells, width;
    int32_t stretches, first_extra;
    real mean_wait;                         // between candidates, in cells
    real dephasing_share, relaxation_share; // γφ/2 and γ₁ over the candidates' rate
    Pair relaxation_pair, dephasing_pair;   // where they do not move
    real polarisation;
    word number;         // the point's, for its random numbers
    Spinor start[2];     // the eigenstates of the start
    real start_chance;   // of the first
    bool one_basis;      // as in the program
    bool mixed, crosses; // the start is mixed; the duration has more than one stretch
    bool warm;
} Ensemble;

typedef struct {
    Hermitian density;       // with one basis
    Spinor state;            // otherwise
    real place, stretch_end; // in cells
    real to_entry;           // from a place in this stretch to its entry in the table
} TrajectoryState;

// Candidates come at the rate γφ/2 + γ₁(1 + p)/2, the most that the jumps' rates can add up to.
LANEWISE Ensemble ensemble_for(const Program *program, const Point *point, const TimeGrid *grid,
                               Records table, MapPoint at) {
    Ensemble ensemble;
    ensemble.program = program;
    ensemble.point = point;
    ensemble.table = table;
    ensemble.stretch_cells = splat((scalar)grid->stretch_cells);
    ensemble.period_cells = splat((scalar)grid->period_cells);
    ensemble.width = splat((scalar)grid->width);
    ensemble.stretches = grid->stretches;
    ensemble.first_extra = stretch_entries(grid);
    ensemble.relaxation_pair = pair_of(program, point, program->relaxation_basis, point->bias);
    ensemble.dephasing_pair = pair_of(program, point, program->dephasing_basis, point->bias);
    ensemble.polarisation = program->relaxation_basis == BASIS_INSTANTANEOUS
                                ? splat(1)
                                : polarisation(point, ensemble.relaxation_pair);
    real rate = K(0.5) * (point->dephasing + point->relaxation * (1 + ensemble.polarisation));
    ensemble.mean_wait = 1 / (rate * ensemble.width + TINY);
    ensemble.dephasing_share = K(0.5) * point->dephasing / (rate + TINY);
    ensemble.relaxation_share = point->relaxation / (rate + TINY);
    ensemble.number = splat_word(at.row * program->x_points + at.x);
    Vector start = direction_at(program, point, &program->start, point->start);
    real sign = splat(program->start_length < 0 ? -1 : 1);
    ensemble.start[0] = spinor_along(scaled(start, sign));
    ensemble.start[1] = spinor_along(scaled(start, -sign));
    ensemble.start_chance = splat((scalar)((1 + fabs(program->start_length)) / 2));
    ensemble.one_basis = program->one_basis;
    ensemble.warm = any(point->temperature > 0);
    ensemble.mixed = fabs(program->start_length) < 1;
    ensemble.crosses = (scalar)(grid->end + 0.5) >= (scalar)grid->stretch_cells;
    return ensemble;
}

// The commonest kind of ensemble. Saying so again with constants gives it shorter loops.
LANEWISE bool is_plain(const Ensemble *ensemble) {
    return ensemble->one_basis && !ensemble->mixed && !ensemble->crosses && !ensemble->warm;
}

LANEWISE void assume_plain(Ensemble *ensemble) {
    ensemble->one_basis = true;
    ensemble->mixed = ensemble->crosses = ensemble->warm = false;
}

LANEWISE Words4 draw_random(const Ensemble *ensemble, word trajectory, word draw) {
    return trajectory_random(ensemble->program->seed, ensemble->number, trajectory, draw);
}

LANEWISE void set_state(const Ensemble *ensemble, TrajectoryState *now, mask changed, Spinor state) {
    if (ensemble->one_basis)
        now->density = choose_hermitian(changed, density_of(state), now->density);
    else
        now->state = choose_spinor(changed, state, now->state);
}

// A mixed start is one of its two eigenstates, picked by a draw that no event reaches.
LANEWISE TrajectoryState state_at_start(const Ensemble *ensemble, word trajectory) {
    Spinor state = ensemble->start[0];
    if (ensemble->mixed) {
        real pick = uniform(draw_random(ensemble, trajectory, splat_word(UINT32_MAX)).w[0]);
        state = choose_spinor(pick < ensemble->start_chance, state, ensemble->start[1]);
    }
    TrajectoryState now = {density_of(state), state, splat(K(0.5)), ensemble->stretch_cells, splat(0)};
    return now;
}

// This also makes a density pure again, before relaxation can magnify what rounding has mixed into it.
LANEWISE void carry_state(const Ensemble *ensemble, TrajectoryState *now, mask moved, word entry) {
    Spinor state = ensemble->one_basis ? spinor_of(now->density) : now->state;
    state = propagate(table_load(ensemble->table, entry), state);
    set_state(ensemble, now, moved, scaled_spinor(state, real_rsqrt(norm_squared(state))));
}

// Brings the state towards the stretch that holds the trajectory's place.
LANEWISE void cross_stretches(const Ensemble *ensemble, TrajectoryState *now) {
    real cells = ensemble->stretch_cells;
    if (ensemble->stretches == 1) {
        real beyond = now->place - now->stretch_end, laps = real_floor(beyond / cells);
        laps = real_max(choose(laps * cells > beyond, laps, laps + 1), splat(0));
        now->stretch_end += laps * cells;
        now->to_entry -= laps * cells;
        for (int32_t zeroth = ensemble->first_extra + 1; any(laps > 0); zeroth += LAP_RADIX) {
            real higher = real_floor(laps * K(1.0 / LAP_RADIX)), digit = laps - higher * K(LAP_RADIX);
            carry_state(ensemble, now, digit > 0, (uint32_t)zeroth + word_of_real(digit));
            laps = higher;
        }
        return;
    }
    mask beyond = now->place >= now->stretch_end;
    real last_entry = now->stretch_end + now->to_entry;
    carry_state(ensemble, now, beyond, word_of_real(last_entry));
    real next_entry = choose(last_entry + 1 < (scalar)ensemble->first_extra, last_entry + 1, splat(0));
    now->to_entry = choose(beyond, next_entry - now->stretch_end, now->to_entry);
    now->stretch_end = choose(beyond, now->stretch_end + cells, now->stretch_end);
}

// −ln(u)/rate in cells, for a uniform u. Waits have no memory, so a fresh one may be drawn after any event.
LANEWISE real wait_for_candidate(const Ensemble *ensemble, word random) {
    return real_abs(real_log(uniform(random))) * ensemble->mean_wait;
}

// Moves on by the wait, or to `limit` if that comes first. True for a candidate.
LANEWISE mask hop(const Ensemble *ensemble, TrajectoryState *now, real limit, real wait) {
    real place = now->place + wait;
    now->place = real_min(place, limit);
    while (ensemble->crosses && any(now->place >= now->stretch_end))
        cross_stretches(ensemble, now);
    return place < limit;
}

// The place's fraction goes first, or the sum could round up to the stretch's last entry.
LANEWISE TableEntry nearest_entry(const Ensemble *ensemble, const TrajectoryState *now) {
    real index = ensemble->crosses ? real_floor(now->place) + now->to_entry : now->place;
    TableEntry entry;
    records_load(ensemble->table, word_of_real(index), entry.field);
    return entry;
}

// At the trajectory's own time and not the node's, since a basis can turn over within a cell.
LANEWISE real field_here(const Ensemble *ensemble, const TrajectoryState *now) {
    real cells = now->place - K(0.5), slope;
    cells = real_max(cells - ensemble->period_cells * real_floor(cells / ensemble->period_cells), splat(0));
    return field_at(ensemble->program, ensemble->point, ensemble->point->start + cells * ensemble->width,
                    &slope);
}
