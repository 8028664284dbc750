// A model's solver on the processors. Each thread has an engine of its own.
#include <stdlib.h>

#include "kernels/cpu/batches.h"
#include "kernels/cpu/model_engine.h"

enum {
    MOST_POINTS = 32, // of the master equation in a batch: two vectors, whose maps stay in the cache
    FEWEST_POINTS = 8,
    MOST_TRAJECTORIES = 1 << 16, // each batch of them builds its point's table again
    FEWEST_TRAJECTORIES = 256,
};

typedef struct {
    Solver solver;
    ModelSetup *setup;
    Batching batching;
    int threads;
    Engine *engine[]; // made on first use
} ModelSolver;

static bool solve_batch(void *context, int thread, const Tile *batch, void *cells, double *error_estimate,
                        const Cancel *cancel, Error *error) {
    ModelSolver *solver = context;
    if (!solver->engine[thread])
        solver->engine[thread] =
            thread_engine_create(solver->setup, solver->batching.most_points, MOST_TRAJECTORIES, error);
    Engine *engine = solver->engine[thread];
    if (!engine)
        return false;
    engine->batch.tile = *batch;
    engine->batch.cells = cells;
    engine->cancel = cancel;
    engine->error_estimate = 0;
    bool solved = engine_solve(engine, error);
    *error_estimate = engine->error_estimate;
    __atomic_fetch_or(&solver->solver.cautions, engine->cautions, __ATOMIC_RELAXED);
    return solved;
}

static bool run_tile(Solver *base, const Tile *tile, void *cells, double *error_estimate,
                     const Cancel *cancel, Error *error) {
    return run_batches(&((ModelSolver *)base)->batching, tile, cells, error_estimate, cancel, error);
}

static void destroy(Solver *base) {
    ModelSolver *solver = (ModelSolver *)base;
    for (int thread = 0; thread < solver->threads; thread++)
        thread_engine_destroy(solver->engine[thread]);
    setup_destroy(solver->setup);
    free(solver);
}

Solver *model_solver_on_processors(Device *device, ModelSetup *setup, Error *error) {
    int threads = device_info(device)->cores;
    ModelSolver *solver = calloc(1, sizeof *solver + (size_t)threads * sizeof(Engine *));
    if (!solver) {
        setup_destroy(setup);
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    const Batching master = {device, solve_batch, solver, sizeof(double), FEWEST_POINTS, MOST_POINTS, 0, 0};
    const Batching jumps = {device, solve_batch,         solver,           sizeof(Tally), 1,
                            1,      FEWEST_TRAJECTORIES, MOST_TRAJECTORIES};
    *solver = (ModelSolver){
        {run_tile, destroy, 0}, setup, setup->plan->method == METHOD_JUMPS ? jumps : master, threads};
    return &solver->solver;
}
