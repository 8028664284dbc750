// Jumps for a model that has a pure start and nothing to make it jump. Its trajectories are all the same, so
// the master equation's solver gives their tallies.
#include <stdlib.h>

#include "kernels/family.h"
#include "kernels/model/model.h"
#include "kernels/sweep.h"

typedef struct {
    Solver solver;
    Device *device;
    Plan *plan; // by the master equation
    Solver *master;
} ClosedSolver;

// At every point and time, as far as products, quotients and sums of zeros show it.
static bool rates_are_zero(const Plan *plan) {
    const Model *model = plan_model(plan);
    bool zero[MAX_INSTRUCTIONS];
    const Instruction *step = model_instructions(model);
    for (int i = 0; i < model->instructions; i++, step++)
        switch (step->operation) {
        case OPERATION_NUMBER: zero[i] = step->number == 0; break;
        case OPERATION_PARAMETER:
            zero[i] = plan->parameter[(int)step->number] == 0 &&
                      !parameter_dependence(plan, (int)step->number).axes;
            break;
        case OPERATION_MULTIPLY: zero[i] = zero[step->left] || zero[step->right]; break;
        case OPERATION_DIVIDE: zero[i] = zero[step->left]; break;
        case OPERATION_ADD: zero[i] = zero[step->left] && zero[step->right]; break;
        default: zero[i] = false;
        }
    for (int j = 0; j < model->jumps; j++)
        if (!zero[model->jump[j].strength])
            return false;
    return true;
}

// Its tolerance is the one that decides a trajectory's bits, so more trajectories can be added later.
static Plan *by_master_equation(const Plan *plan) {
    Plan *master = plan_copy(plan);
    if (master) {
        master->tolerance = plan_step_tolerance(plan);
        master->method = METHOD_MASTER;
    }
    return master;
}

bool plan_never_jumps(const Plan *plan) {
    if (!plan_samples(plan) || plan_has_noise(plan) || (plan->model == MODEL_QUBIT && !plan->by_propagator))
        return false;
    const Model *model = plan_model(plan);
    bool pure = model->initial == INITIAL_STATE || model->initial == INITIAL_EIGENSTATE;
    if (!pure || model->spectra > 0 || !rates_are_zero(plan))
        return false;
    Plan *master = by_master_equation(plan);
    Error ignored;
    bool within = master && plan_check_limits(master, &ignored);
    free(master);
    return within;
}

// It claims no sharing, since a sketch's tallies could not be written over.
Cost closed_jumps_cost(const Plan *plan) {
    Plan *master = by_master_equation(plan);
    double per_point = master ? plan_cost(master).per_point : 1; // solver_create will report it
    free(master);
    return (Cost){.per_point = per_point, .per_trajectory = 0.01 * per_point / plan->trajectories};
}

static Tally tally_of_equals(double value, double observable_norm, uint32_t count) {
    int64_t q = llrint(TALLY_SCALE * fmin(fmax(value / observable_norm, -1), 1));
    Squares squares = (Squares)(uint64_t)(q * q) * count;
    return (Tally){count, q * count, (uint64_t)squares, (uint64_t)(squares >> 64)};
}

// The values pass through `cells`, which has more than enough room for them.
static bool run(Solver *base, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    ClosedSolver *solver = (ClosedSolver *)base;
    Tile points = *tile;
    points.first_trajectory = 0, points.trajectories = 1;
    Tally *tallies = host_allocate(tile->count * (sizeof(Tally) + sizeof(double)), error);
    if (!tallies)
        return false;
    double *values = (double *)(tallies + tile->count);
    bool solved = solver_run(solver->master, &points, cells, error_estimate, cancel, error) &&
                  device_copy(solver->device, values, cells, tile->count * sizeof *values, error);
    for (uint32_t i = 0; solved && i < tile->count; i++)
        tallies[i] = tally_of_equals(values[i], solver->plan->observable_norm, tile->trajectories);
    solved = solved && device_copy(solver->device, cells, tallies, tile->count * sizeof *tallies, error);
    base->cautions = solver_cautions(solver->master);
    free(tallies);
    return solved;
}

static void destroy(Solver *base) {
    ClosedSolver *solver = (ClosedSolver *)base;
    solver_destroy(solver->master);
    free(solver->plan);
    free(solver);
}

Solver *closed_jumps_solver(Device *device, const Plan *plan, Error *error) {
    ClosedSolver *solver = malloc(sizeof *solver);
    if (!solver)
        return error_out_of_memory(error), NULL;
    *solver = (ClosedSolver){{run, destroy, 0}, device, by_master_equation(plan), NULL};
    if (!solver->plan)
        error_out_of_memory(error);
    else if ((solver->master = solver_create(device, solver->plan, error)))
        return &solver->solver;
    destroy(&solver->solver);
    return NULL;
}
