// What becomes of a candidate jump.
#pragma once

#include "kernels/qubit/hop.h"

typedef struct {
    mask dephased, relaxed, excited;
} Outcome;

// `pick` is uniform on (0, 1). The populations of the bath's two states need not add up to 1.
LANEWISE Outcome pick_outcome(const Ensemble *ensemble, mask candidate, real pick, real first, real second,
                              real polarised) {
    real half = K(0.5) * ensemble->relaxation_share, down = half + half * polarised,
         up = half - half * polarised;
    real total = first + second, beyond_dephasing = pick - ensemble->dephasing_share;
    // Excitation takes the top of the range, so that neither test waits for the other.
    Outcome outcome = {
        (mask)(candidate & (beyond_dephasing < 0)),
        (mask)(candidate & (beyond_dephasing >= 0) & (beyond_dephasing * total < down * second)), no_lanes()};
    if (ensemble->warm)
        outcome.excited = candidate & ((1 - pick) * total < up * first);
    return outcome;
}

// With one basis, a density is a·adj(second) + b·adj(first) plus its coherence, where a and b are half the
// populations. Dephasing turns the coherence over, and the other jumps leave one of the two terms alone.
LANEWISE void jump_in_one_basis(const Ensemble *ensemble, Walker *walker, mask candidate, Projectors bath,
                                real pick) {
    real first = trace_of_product(bath.first, walker->density),
         second = trace_of_product(bath.second, walker->density);
    Outcome outcome = pick_outcome(ensemble, candidate, pick, first, second, ensemble->polarisation);
    real none = splat(0), one = splat(1);
    real kept = choose(outcome.dephased, -one, choose(outcome.relaxed | outcome.excited, none, one));
    Hermitian rho = scaled_hermitian(walker->density, kept);
    rho = add_adjugate(rho, bath.first, choose(outcome.dephased, second, choose(outcome.excited, one, none)));
    walker->density =
        add_adjugate(rho, bath.second, choose(outcome.dephased, first, choose(outcome.relaxed, one, none)));
}

// `u` is the walker's entry, and psi the state that it leads to.
LANEWISE Outcome jump_in_any_basis(const Ensemble *ensemble, Walker *walker, mask candidate, Propagator u,
                                   Spinor psi, real pick) {
    const Program *program = ensemble->program;
    Pair n = ensemble->relaxation_pair, m = ensemble->dephasing_pair;
    real polarised = ensemble->polarisation;
    if (program->form == FORM_MOVING) {
        real field = field_here(ensemble, walker);
        n = pair_of(program, ensemble->point, program->relaxation_basis, field);
        m = n;
        if (program->dephasing_basis != program->relaxation_basis)
            m = pair_of(program, ensemble->point, program->dephasing_basis, field);
        polarised = polarisation(ensemble->point, n);
    }
    psi = scaled_spinor(psi, real_rsqrt(norm_squared(psi)));
    Vector axis = {n.x, splat(0), n.z}, r = bloch_vector(psi);
    real along = n.x * r.x + n.z * r.z;
    Outcome outcome = pick_outcome(ensemble, candidate, pick, 1 + along, 1 - along, polarised);
    Spinor landed = spinor_along(scaled(axis, choose(outcome.relaxed, splat(1), splat(-1))));
    psi = choose_spinor(outcome.dephased, apply_pair(splat(0), splat(1), m, psi), psi);
    psi = choose_spinor(outcome.relaxed | outcome.excited, landed, psi);
    walker->state = choose_spinor(candidate, propagate(backwards(u), psi), walker->state);
    return outcome;
}

// Decides the candidates at the walker's place, and returns the component along `observable` before that.
// With one basis, that must be the bath's axis.
LANEWISE real meet_candidate(const Ensemble *ensemble, Walker *walker, const Entry *entry, mask candidate,
                             real pick, Vector observable) {
    if (ensemble->one_basis) {
        Projectors bath = projectors_from(entry->field);
        real first = trace_of_product(bath.first, walker->density),
             second = trace_of_product(bath.second, walker->density);
        jump_in_one_basis(ensemble, walker, candidate, bath, pick);
        return (first - second) / (first + second);
    }
    Propagator u = propagator_from(entry->field);
    Spinor psi = propagate(u, walker->state);
    if (any(candidate))
        jump_in_any_basis(ensemble, walker, candidate, u, psi, pick);
    return dot(observable, bloch_vector(psi)) / norm_squared(psi);
}
