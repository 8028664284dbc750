// Shares a model's tile among threads, each with an engine of its own.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/cpu/model_engine.h"
#include "kernels/cpu/pool.h"

enum {
    MOST_POINTS = 32, // of the master equation in a batch: two vectors, whose maps stay in the cache
    FEWEST_POINTS = 8,
    MOST_TRAJECTORIES = 1 << 16, // each batch of them builds its point's table again
    FEWEST_TRAJECTORIES = 256,
};

typedef struct {
    Solver solver;
    ModelSetup *setup;
    Pool *pool;
    int threads;
    Engine *engine[]; // made on first use
} ModelSolver;

typedef struct {
    ModelSolver *solver;
    const Tile *tile;
    void *cells;
    const Cancel *cancel;
    uint32_t points, trajectories; // in a batch
    size_t parts;                  // of a point's trajectories

    pthread_mutex_t lock;
    size_t first_failure; // the earliest, so that the message does not depend on the threads
    Error *error;
    double error_estimate;
} Run;

static uint32_t share_of(uint64_t total, uint64_t parts, uint32_t fewest, uint32_t most) {
    uint64_t share = (total + parts - 1) / parts;
    return share < fewest ? fewest : share > most ? most : (uint32_t)share;
}

static uint32_t at_most(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static void solve_batch(void *context, size_t index, size_t end, int thread) {
    (void)end;
    Run *run = context;
    if (__atomic_load_n(&run->first_failure, __ATOMIC_RELAXED) < index)
        return;
    ModelSolver *solver = run->solver;
    bool jumps = solver->setup->plan->method == METHOD_JUMPS, solved = false;
    uint32_t point = (uint32_t)(index / run->parts) * run->points;
    uint32_t trajectory = (uint32_t)(index % run->parts) * run->trajectories;
    Tally tally = {0};
    Error error;
    if (!solver->engine[thread])
        solver->engine[thread] =
            thread_engine_create(solver->setup, jumps ? 1 : MOST_POINTS, MOST_TRAJECTORIES, &error);
    Engine *engine = solver->engine[thread];
    if (engine) {
        Tile *tile = &engine->batch.tile;
        *tile = *run->tile;
        tile->first += point;
        tile->count = at_most(run->points, tile->count - point);
        tile->first_trajectory += trajectory;
        tile->trajectories = at_most(run->trajectories, tile->trajectories - trajectory);
        engine->batch.cells = jumps ? (void *)&tally : (double *)run->cells + point;
        engine->cancel = run->cancel;
        engine->error_estimate = 0;
        solved = engine_solve(engine, &error);
    }
    pthread_mutex_lock(&run->lock);
    if (solved) {
        run->error_estimate = fmax(run->error_estimate, engine->error_estimate);
        solver->solver.cautions |= engine->cautions;
        if (jumps)
            tally_merge((Tally *)run->cells + point, &tally);
    } else if (index < run->first_failure) {
        __atomic_store_n(&run->first_failure, index, __ATOMIC_RELAXED);
        *run->error = error;
    }
    pthread_mutex_unlock(&run->lock);
}

static bool run_tile(Solver *base, const Tile *tile, void *cells, double *error_estimate,
                     const Cancel *cancel, Error *error) {
    ModelSolver *solver = (ModelSolver *)base;
    const Plan *plan = solver->setup->plan;
    Run run = {.solver = solver,
               .tile = tile,
               .cells = cells,
               .cancel = cancel,
               .points = 1,
               .parts = 1,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .first_failure = SIZE_MAX,
               .error = error};
    uint64_t threads = (uint64_t)solver->threads;
    if (plan->method == METHOD_JUMPS) {
        memset(cells, 0, tile->count * sizeof(Tally));
        uint32_t parts =
            share_of(threads > 1 ? 4 * threads : 1, tile->count ? tile->count : 1, 1, UINT32_MAX);
        run.trajectories = share_of(tile->trajectories, parts, FEWEST_TRAJECTORIES, MOST_TRAJECTORIES);
        run.parts = (tile->trajectories + run.trajectories - 1) / run.trajectories;
    } else {
        run.points =
            FEWEST_POINTS * share_of(tile->count, FEWEST_POINTS * threads, 1, MOST_POINTS / FEWEST_POINTS);
    }
    pool_for(solver->pool, (tile->count + run.points - 1) / run.points * run.parts, 1, solve_batch, &run);
    *error_estimate = run.error_estimate;
    return run.first_failure == SIZE_MAX;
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
    *solver = (ModelSolver){{run_tile, destroy, 0}, setup, device_pool(device), threads};
    return &solver->solver;
}
