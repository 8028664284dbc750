// The calls of kernels/solver.h for a plan with `by_propagator`.
#include "kernels/families/propagator.h"

#include "kernels/backend.h"
#include "kernels/families/sharing.h"
#include "kernels/model/setup.h"
#include "kernels/propagator/solvers.h"
#include "kernels/propagator/trace.h"

static bool survey_plan(const Plan *plan, PropagatorSurvey *survey, Error *error) {
    PropagatorSetup *setup = propagator_setup_create(plan, FOR_VALUES, error);
    bool within = setup && propagator_survey(setup, survey, error);
    propagator_setup_destroy(setup);
    return within;
}

static bool check_limits(const Plan *plan, Error *error) {
    PropagatorSurvey survey;
    return survey_plan(plan, &survey, error);
}

static Cost cost(const Plan *plan) {
    PropagatorSurvey survey;
    Error ignored; // solver_create will meet the same fault
    return survey_plan(plan, &survey, &ignored) ? cost_with_sharing(plan, survey.cost)
                                                : (Cost){.per_point = 1e6, .per_trajectory = 1e4};
}

Solver *propagator_solver_create(Device *device, const Plan *plan, Purpose purpose,
                                 const GivenPropagators *given, Error *error) {
    PropagatorSetup *setup = propagator_setup_create(plan, purpose, error);
    PropagatorSurvey survey;
    if (setup)
        setup->given = given;
    if (setup && propagator_survey(setup, &survey, error))
        return ON_DEVICE(device, propagator_solver_on_processors, propagator_solver_on_gpu)(device, setup,
                                                                                            &survey, error);
    propagator_setup_destroy(setup);
    return NULL;
}

static Solver *create_solver_alone(Device *device, const Plan *plan, Error *error) {
    return propagator_solver_create(device, plan, FOR_VALUES, NULL, error);
}

static Solver *create_solver(Device *device, const Plan *plan, Error *error) {
    return solver_with_sharing(device, plan, create_solver_alone, error);
}

const Family propagator_master_family = {{sizeof(double), .samples = false},
                                         check_limits,
                                         model_step_tolerance,
                                         cost,
                                         create_solver,
                                         propagator_trace};
const Family propagator_jumps_family = {{sizeof(Tally), .samples = true},
                                        check_limits,
                                        model_step_tolerance,
                                        cost,
                                        create_solver,
                                        propagator_trace};
