// How a trajectory hops from one event to the next.
//
// Candidate jumps come at a constant rate that bounds the true one, and each is accepted by its true rate
// (thinning). The state is kept as it would have been at the start of its stretch, so one table entry
// brings it to an event and the entry's inverse takes it back.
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
    Vector start;
    real start_chance; // of starting along it, and not opposite
} Ensemble;

typedef struct {
    Spinor state;
    real place, stretch_start; // in cells
    word stretch_entry;
} Walker;

LANEWISE Ensemble ensemble_for(const Program *program, const Point *point, const Grid *grid, Records table) {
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
    ensemble.start = scaled(direction_at(program, point, &program->start, point->start),
                            splat(program->start_length < 0 ? -1 : 1));
    ensemble.start_chance = splat((scalar)((1 + fabs(program->start_length)) / 2));
    return ensemble;
}

LANEWISE Walker walker_at_start(const Ensemble *ensemble) {
    Walker walker = {spinor_along(ensemble->start), splat(K(0.5)), splat(0), splat_word(0)};
    return walker;
}

// A mixed start is one of its two eigenstates. Call this with a trajectory's first draw.
LANEWISE void sample_start(const Ensemble *ensemble, Walker *walker, mask starting, word random) {
    mask opposite = starting & (uniform(random) > ensemble->start_chance);
    walker->state = choose_spinor(opposite, spinor_along(scaled(ensemble->start, splat(-1))), walker->state);
}

LANEWISE void carry_state(const Ensemble *ensemble, Walker *walker, mask moved, word entry) {
    Spinor state = propagate(table_load(ensemble->table, entry), walker->state);
    walker->state =
        choose_spinor(moved, scaled_spinor(state, real_rsqrt(norm_squared(state))), walker->state);
}

// Brings the state into the stretch that holds the walker's place.
LANEWISE void cross_stretches(const Ensemble *ensemble, Walker *walker) {
    real cells = ensemble->stretch_cells;
    if (ensemble->stretches == 1) {
        real laps = real_floor((walker->place - walker->stretch_start) / cells);
        laps = choose(walker->stretch_start + laps * cells > walker->place, laps - 1, laps);
        walker->stretch_start += laps * cells;
        for (int32_t power = ensemble->first_extra + 1; any(laps > 0); power++) {
            real half = real_floor(K(0.5) * laps);
            carry_state(ensemble, walker, laps > 2 * half, splat_word((uint32_t)power));
            laps = half;
        }
        return;
    }
    mask beyond = walker->place >= walker->stretch_start + cells;
    word last_entry = walker->stretch_entry + word_of_real(cells);
    carry_state(ensemble, walker, beyond, last_entry);
    word next_entry = choose_word(real_of_word(last_entry) + 1 < (scalar)ensemble->first_extra,
                                  last_entry + 1, splat_word(0));
    walker->stretch_entry = choose_word(beyond, next_entry, walker->stretch_entry);
    walker->stretch_start = choose(beyond, walker->stretch_start + cells, walker->stretch_start);
}

// Moves to the next candidate, or to `limit` if that comes first. True for a candidate.
// Waits have no memory, so a fresh one may be drawn after any event.
LANEWISE mask hop(const Ensemble *ensemble, Walker *walker, real limit, word random) {
    real place = walker->place + real_abs(real_log(uniform(random))) * ensemble->mean_wait;
    walker->place = real_min(place, limit);
    while (any(walker->place >= walker->stretch_start + ensemble->stretch_cells))
        cross_stretches(ensemble, walker);
    return place < limit;
}

LANEWISE word nearest_entry(const Walker *walker) {
    return walker->stretch_entry + word_of_real(walker->place - walker->stretch_start);
}

// At the walker's own time and not the node's, since a basis can turn over within a cell.
LANEWISE real field_here(const Ensemble *ensemble, const Walker *walker) {
    real cells = walker->place - K(0.5), slope;
    cells = real_max(cells - ensemble->period_cells * real_floor(cells / ensemble->period_cells), splat(0));
    return field_at(ensemble->program, ensemble->point, ensemble->point->start + cells * ensemble->width,
                    &slope);
}

typedef struct {
    mask dephased, relaxed, excited;
} Outcome;

// `pick` is uniform on (0, 1) for a candidate, and 2 for no jump. `excess` is n·r for the relaxation's axis.
LANEWISE Outcome pick_outcome(const Ensemble *ensemble, real pick, real excess, real polarised) {
    real quarter = K(0.25) * ensemble->relaxation_share;
    real relaxes = ensemble->dephasing_share + quarter * (1 + polarised) * (1 - excess);
    real excites = relaxes + quarter * (1 - polarised) * (1 + excess);
    mask dephased = pick < ensemble->dephasing_share;
    Outcome outcome = {dephased, (mask)(mask_not(dephased) & (pick < relaxes)),
                       (mask)((pick >= relaxes) & (pick < excites))};
    return outcome;
}

// The state after a candidate, for a bath along z. The state is normalised.
LANEWISE Spinor jump_aligned(const Ensemble *ensemble, Spinor psi, real pick, Outcome *outcome) {
    *outcome = pick_outcome(ensemble, pick, 1 - 2 * size_squared(psi.down), ensemble->polarisation);
    real sign = choose(outcome->dephased, splat(-1), splat(1)),
         landing = choose(outcome->relaxed, splat(1), splat(0));
    Spinor flipped = {psi.up, {sign * psi.down.re, sign * psi.down.im}};
    Spinor landed = {{landing, splat(0)}, {1 - landing, splat(0)}};
    return choose_spinor(outcome->relaxed | outcome->excited, landed, flipped);
}

LANEWISE Spinor jump_tilted(const Ensemble *ensemble, real field, Spinor psi, real pick, Outcome *outcome) {
    const Program *program = ensemble->program;
    Pair n = ensemble->relaxation_pair, m = ensemble->dephasing_pair;
    real polarised = ensemble->polarisation;
    if (program->moving) {
        n = pair_of(program, ensemble->point, program->relaxation_basis, field);
        m = pair_of(program, ensemble->point, program->dephasing_basis, field);
        polarised = polarisation(ensemble->point, n);
    }
    Vector axis = {n.x, splat(0), n.z};
    *outcome = pick_outcome(ensemble, pick, dot(axis, bloch_vector(psi)), polarised);
    Spinor landed = spinor_along(scaled(axis, choose(outcome->relaxed, splat(1), splat(-1))));
    psi = choose_spinor(outcome->dephased, apply_pair(splat(0), splat(1), m, psi), psi);
    return choose_spinor(outcome->relaxed | outcome->excited, landed, psi);
}
