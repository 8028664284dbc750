// The built-in qubit, as kernels/solver.c sees it.
#include "kernels/cpu/qubit.h"
#include "kernels/backend.h"
#include "kernels/cuda/qubit.h"
#include "kernels/family.h"
#include "kernels/qubit/prepare.h"
#include "kernels/qubit/trace.h"

static double step_tolerance(const Plan *plan) {
    return plan->tolerance;
}

static Cost cost(const Plan *plan) {
    Prepared prepared;
    Error error;
    if (!qubit_prepare(plan, &prepared, &error))
        return (Cost){.per_point = 1, .per_trajectory = 1}; // solver_create will report it
    program_free(&prepared.program);
    return prepared.cost;
}

static Solver *create_solver(Device *device, const Plan *plan, Error *error) {
    return ON_DEVICE(device, qubit_solver_on_processors, qubit_solver_on_gpu)(device, plan, error);
}

const Family qubit_master_family = {
    {sizeof(double), .samples = false}, qubit_check_limits, step_tolerance, cost, create_solver, qubit_trace};
const Family qubit_jumps_family = {
    {sizeof(Tally), .samples = true}, qubit_check_limits, step_tolerance, cost, create_solver, qubit_trace};
