// Hands each call to the family that the plan's system and method choose.
#include <math.h>

#include "kernels/family.h"

const Family *family_without_noise(const Plan *plan) {
    static const Family *const families[MODEL_TAGS][METHODS] = {
        [MODEL_QUBIT] = {[METHOD_MASTER] = &qubit_master_family, [METHOD_JUMPS] = &qubit_jumps_family},
        [MODEL_LEVELS] = {[METHOD_MASTER] = &model_master_family, [METHOD_JUMPS] = &model_jumps_family},
    };
    static const Family *const by_propagator[METHODS] = {
        [METHOD_MASTER] = &propagator_master_family, [METHOD_JUMPS] = &propagator_jumps_family};
    return (plan->by_propagator ? by_propagator : families[plan->model])[plan->method];
}

const Family *plan_family(const Plan *plan) {
    const Family *quiet = family_without_noise(plan);
    if (!plan_has_noise(plan))
        return quiet;
    return quiet->traits.samples ? &noise_jumps_family : &noise_master_family;
}

Traits plan_traits(const Plan *plan) {
    return plan_family(plan)->traits;
}

bool plan_check_limits(const Plan *plan, Error *error) {
    return plan_family(plan)->check_limits(plan, error);
}

double plan_step_tolerance(const Plan *plan) {
    return plan_family(plan)->step_tolerance(plan);
}

double plan_allowed_error(const Plan *plan) {
    if (!plan_samples(plan))
        return plan->tolerance;
    return fmax(plan->tolerance, 0.1 / sqrt(plan->trajectories));
}

Cost plan_cost(const Plan *plan) {
    return plan_never_jumps(plan) ? closed_jumps_cost(plan) : plan_family(plan)->cost(plan);
}

Solver *solver_create(Device *device, const Plan *plan, Error *error) {
    return (plan_never_jumps(plan) ? closed_jumps_solver : plan_family(plan)->create_solver)(device, plan,
                                                                                             error);
}

void solver_destroy(Solver *solver) {
    if (solver)
        solver->destroy(solver);
}

bool solver_run(Solver *solver, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    return solver->run(solver, tile, cells, error_estimate, cancel, error);
}

uint32_t solver_cautions(const Solver *solver) {
    return solver->cautions;
}
