// The calls of kernels/solver.h for a plan with MODEL_LEVELS.
#include <stdlib.h>

#include "kernels/backend.h"
#include "kernels/cpu/model_engine.h"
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

typedef struct {
    double value[MOST_SAMPLED_POINTS];
    double error_estimate;
} Sample;

static bool solve_sample(Setup *setup, double refinement, Precision precision, const Cancel *cancel,
                         Sample *sample, Error *error) {
    setup_refine(setup, refinement);
    setup->batch.plan.precision = precision;
    setup->batch.tile = tile_of_plan(&setup->batch.plan);
    setup->batch.cells = sample->value;
    Engine *engine = thread_engine_create(setup, setup->batch.tile.count, 0, error);
    if (!engine)
        return false;
    engine->cancel = cancel;
    bool solved = engine_solve(engine, error);
    sample->error_estimate = engine->error_estimate;
    thread_engine_destroy(engine);
    return solved;
}

// The finer solution may pass a limit that the plan itself keeps. Then a coarser one has to serve as the
// check.
static bool measure_error(Setup *setup, double refinement, const Cancel *cancel, double *difference,
                          double *rounding, Error *error) {
    const double finer = 1.8;
    Sample plain = {0}, other = {0};
    if (!solve_sample(setup, refinement, setup->plan->precision, cancel, &plain, error))
        return false;
    if (!solve_sample(setup, refinement * finer, PRECISION_DOUBLE, cancel, &other, error) &&
        (error->status != STATUS_BAD_INPUT ||
         !solve_sample(setup, refinement / 1.2, PRECISION_DOUBLE, cancel, &other, error)))
        return false;
    *difference = 0;
    for (int i = 0; i < MOST_SAMPLED_POINTS; i++)
        *difference = fmax(*difference, fabs(plain.value[i] - other.value[i]) / (1 - pow(finer, -4)));
    *rounding = plain.error_estimate;
    return true;
}

// Refining stops once it no longer helps, as when rounding is the cause.
static bool refine(Plan *plan, Setup *setup, const Cancel *cancel, Error *error) {
    enum { MOST_TRIES = 6 };
    double allowed = plan_allowed_error(plan), refinement = least_refinement(plan), best = HUGE_VAL;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        double difference, rounding;
        if (!measure_error(setup, refinement, cancel, &difference, &rounding, error))
            return tries > 0 && error->status == STATUS_BAD_INPUT;
        if (difference < best) {
            best = plan->error_estimate = difference;
            plan->refinement = refinement;
        }
        if (difference <= allowed / 4 || rounding > allowed || difference > 2 * best)
            break;
        refinement *= difference > 2 * allowed ? 2 : M_SQRT2;
    }
    return true;
}

// Jumps take the same steps, or shorter ones, so the master equation stands in for them and needs no
// sampling.
static bool calibrate(Plan *plan, const Cancel *cancel, Error *error) {
    Plan *master = plan_copy(plan);
    if (!master)
        return error_set(error, STATUS_FAILED, "out of memory");
    master->method = METHOD_MASTER;
    master->precision = plan->method == METHOD_JUMPS ? PRECISION_DOUBLE : plan->precision;
    Setup *setup = setup_create(master, true, error);
    bool calibrated = setup && refine(plan, setup, cancel, error);
    setup_destroy(setup);
    free(master);
    return calibrated;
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

const Family model_family = {check_limits, calibrate, cost, create_solver, model_trace};
