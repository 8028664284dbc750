// The calls of kernels/solver.h for a plan with MODEL_LEVELS.
#include "kernels/backend.h"
#include "kernels/families/model_survey.h"
#include "kernels/families/sharing.h"
#include "kernels/model/engine.h"

static bool check_limits(const Plan *plan, Error *error) {
    ModelSurvey survey;
    return model_survey(plan, &survey, error);
}

static Cost cost(const Plan *plan) {
    ModelSurvey survey;
    Error ignored; // the first tile will meet the same fault
    return model_survey(plan, &survey, &ignored) ? cost_with_sharing(plan, survey.cost)
                                                 : (Cost){.per_point = 1e6, .per_trajectory = 1e4};
}

// Takes the setup, which is NULL where it could not be made.
static Solver *solver_of_setup(Device *device, ModelSetup *setup, Error *error) {
    return setup ? ON_DEVICE(device, model_solver_on_processors, model_solver_on_gpu)(device, setup, error)
                 : NULL;
}

static Solver *create_solver_alone(Device *device, const Plan *plan, Error *error) {
    return solver_of_setup(device, setup_create(plan, false, error), error);
}

static Solver *create_master_solver(Device *device, const Plan *plan, Error *error) {
    return solver_with_sharing(device, plan, create_solver_alone, error);
}

static Solver *create_jumps_solver(Device *device, const Plan *plan, Error *error) {
    ModelSurvey survey;
    ModelSetup *setup = model_survey(plan, &survey, error) ? setup_create(plan, false, error) : NULL;
    if (setup)
        setup_size_tables(setup, survey.capacity);
    return solver_of_setup(device, setup, error);
}

#if !HAVE_CUDA
bool model_has_compiler(Error *why_not) {
    return error_set(why_not, STATUS_FAILED, "this build has no CUDA");
}
#endif

const Family model_master_family = {{sizeof(double), .samples = false},
                                    check_limits,
                                    model_step_tolerance,
                                    cost,
                                    create_master_solver,
                                    model_trace};
const Family model_jumps_family = {{sizeof(Tally), .samples = true},
                                   check_limits,
                                   model_step_tolerance,
                                   cost,
                                   create_jumps_solver,
                                   model_trace};
