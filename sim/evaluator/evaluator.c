#include "sim/evaluator/evaluator.h"

#include <stdlib.h>

#include "kernels/clock.h"

static void drop_solver(Evaluator *evaluator) {
    solver_destroy(evaluator->solver);
    free(evaluator->plan);
    evaluator->solver = NULL;
    evaluator->plan = NULL;
}

void evaluator_close(Evaluator *evaluator) {
    drop_solver(evaluator);
    device_free(evaluator->device, evaluator->scratch);
    device_close(evaluator->device);
    *evaluator = (Evaluator){0};
}

void *evaluator_scratch(Evaluator *evaluator, size_t bytes, Error *error) {
    if (!evaluator->scratch || bytes > evaluator->scratch_bytes) {
        device_free(evaluator->device, evaluator->scratch);
        evaluator->scratch = device_allocate(evaluator->device, bytes, error);
        evaluator->scratch_bytes = bytes;
    }
    return evaluator->scratch;
}

bool evaluator_load(Evaluator *evaluator, const Plan *plan, Error *error) {
    if (evaluator->solver && plan_equal(plan, evaluator->plan))
        return true;
    drop_solver(evaluator);
    if (!(evaluator->plan = plan_copy(plan)))
        return error_out_of_memory(error);
    evaluator->solver = solver_create(evaluator->device, evaluator->plan, error);
    return evaluator->solver != NULL;
}

bool evaluator_run_tile(Evaluator *evaluator, const Tile *tile, void *cells, Outcome *outcome,
                        const Cancel *cancel, Error *error) {
    *outcome = (Outcome){.bytes = tile->count * plan_cell_bytes(evaluator->plan)};

    double start = clock_seconds();
    bool done = solver_run(evaluator->solver, tile, cells, &outcome->error_estimate, cancel, error);
    outcome->seconds = clock_seconds() - start;
    outcome->cautions = solver_cautions(evaluator->solver);
    return done;
}
