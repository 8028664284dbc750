// What becomes of a candidate jump.
#pragma once

#include "kernels/qubit/hop.h"

// The first of these that holds is what happened.
typedef struct {
    mask dephased, relaxed, excited;
} JumpOutcome;

// Dephasing has the rate γφ/2, relaxation γ₁(1 + p)/2 times the second state's population, and excitation
// γ₁(1 − p)/2 times the first's. `pick` is uniform on (0, 1), and `first` and `second` need not add up to 1.
LANEWISE JumpOutcome pick_outcome(const Ensemble *ensemble, mask candidate, real pick, real first,
                                  real second, real polarised) {
    real half = K(0.5) * ensemble->relaxation_share, down = half + half * polarised,
         up = half - half * polarised;
    real total = first + second, beyond_dephasing = pick - ensemble->dephasing_share;
    // Excitation takes the top of the range, so that neither test waits for the other.
    JumpOutcome outcome = {(mask)(candidate & (beyond_dephasing < 0)),
                           (mask)(candidate & (beyond_dephasing * total < down * second)), no_lanes()};
    if (ensemble->warm)
        outcome.excited = candidate & ((1 - pick) * total < up * first);
    return outcome;
}

// With one basis, ρ = (first·pole₁ + second·pole₂)/2 + coherence. Dephasing changes the coherence's sign, so
// ρ ← first·pole₁ + second·pole₂ − ρ, and the other jumps land on a pole.
LANEWISE real meet_in_one_basis(const Ensemble *ensemble, TrajectoryState *now, mask candidate, Poles bath,
                                real pick) {
    Hermitian rho = now->density;
    real first = population_opposite(bath.second, rho), second = population_opposite(bath.first, rho);
    JumpOutcome outcome = pick_outcome(ensemble, candidate, pick, first, second, ensemble->polarisation);
    Hermitian turned = add_hermitian(add_hermitian(scaled_hermitian(rho, splat(-1)), bath.first, first),
                                     bath.second, second);
    rho = choose_hermitian(outcome.relaxed, bath.first, choose_hermitian(outcome.excited, bath.second, rho));
    now->density = choose_hermitian(outcome.dephased, turned, rho);
    return (first - second) / (first + second);
}

// `u` is the trajectory's entry, and psi the state that it leads to.
LANEWISE JumpOutcome jump_in_any_basis(const Ensemble *ensemble, TrajectoryState *now, mask candidate,
                                       Propagator u, Spinor psi, real pick) {
    const Program *program = ensemble->program;
    Pair n = ensemble->relaxation_pair, m = ensemble->dephasing_pair;
    real polarised = ensemble->polarisation;
    if (program->form == FORM_MOVING) {
        real field = field_here(ensemble, now);
        n = pair_of(program, ensemble->point, program->relaxation_basis, field);
        m = n;
        if (program->dephasing_basis != program->relaxation_basis)
            m = pair_of(program, ensemble->point, program->dephasing_basis, field);
        polarised = polarisation(ensemble->point, n);
    }
    psi = scaled_spinor(psi, real_rsqrt(norm_squared(psi)));
    Vector axis = {n.x, splat(0), n.z}, r = bloch_vector(psi);
    real along = n.x * r.x + n.z * r.z;
    JumpOutcome outcome = pick_outcome(ensemble, candidate, pick, 1 + along, 1 - along, polarised);
    Spinor landed = spinor_along(scaled(axis, choose(outcome.relaxed, splat(1), splat(-1))));
    psi = choose_spinor(outcome.dephased, apply_pair(splat(0), splat(1), m, psi),
                        choose_spinor(outcome.relaxed | outcome.excited, landed, psi));
    now->state = choose_spinor(candidate, propagate(backwards(u), psi), now->state);
    return outcome;
}

// Decides the candidates at the trajectory's place, and returns the component along `observable` before that.
// With one basis, that must be the bath's axis.
LANEWISE real meet_candidate(const Ensemble *ensemble, TrajectoryState *now, const TableEntry *entry,
                             mask candidate, real pick, Vector observable) {
    if (ensemble->one_basis)
        return meet_in_one_basis(ensemble, now, candidate, poles_from(entry->field), pick);
    Propagator u = propagator_from(entry->field);
    Spinor psi = propagate(u, now->state);
    if (any(candidate))
        jump_in_any_basis(ensemble, now, candidate, u, psi, pick);
    return dot(observable, bloch_vector(psi)) / norm_squared(psi);
}
