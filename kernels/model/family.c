// The calls of kernels/solver.h for a plan with MODEL_LEVELS.
#include "kernels/backend.h"
#include "kernels/model/engine.h"
#include "kernels/model/survey.h"

static bool check_limits(const Plan *plan, Error *error) {
    Survey survey;
    return model_survey(plan, &survey, error);
}

static Cost cost(const Plan *plan) {
    Survey survey;
    Error ignored; // the first tile will meet the same fault
    return model_survey(plan, &survey, &ignored) ? survey.cost
                                                 : (Cost){.per_point = 1e6, .per_trajectory = 1e4};
}

static Solver *create_solver(Device *device, const Plan *plan, Error *error) {
    Survey survey;
    if (plan->method == METHOD_JUMPS && !model_survey(plan, &survey, error))
        return NULL;
    Setup *setup = setup_create(plan, false, error);
    if (!setup)
        return NULL;
    if (plan->method == METHOD_JUMPS)
        setup_size_tables(setup, survey.capacity);
    return ON_DEVICE(device, model_solver_on_processors, model_solver_on_gpu)(device, setup, error);
}

#if !HAVE_CUDA
bool model_has_compiler(Error *why_not) {
    return error_set(why_not, STATUS_FAILED, "this build has no CUDA");
}
#endif

const Family model_family = {check_limits, model_step_tolerance, cost, create_solver, model_trace};
