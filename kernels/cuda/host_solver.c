#include "kernels/cuda/host_solver.h"

#include <stdlib.h>

#include "kernels/family.h"

typedef struct {
    Solver solver;
    Device *gpu, *processors;
    Solver *on_processors;
    size_t cell_bytes;
} HostSolver;

static bool run(Solver *base, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    HostSolver *solver = (HostSolver *)base;
    size_t bytes = tile->count * solver->cell_bytes;
    void *in_host = device_allocate(solver->processors, bytes, error);
    bool done = in_host && solver_run(solver->on_processors, tile, in_host, error_estimate, cancel, error) &&
                device_copy(solver->gpu, cells, in_host, bytes, error);
    device_free(solver->processors, in_host);
    return done;
}

static void destroy(Solver *base) {
    HostSolver *solver = (HostSolver *)base;
    solver_destroy(solver->on_processors);
    device_close(solver->processors);
    free(solver);
}

Solver *host_solver_for_gpu(Device *gpu, const Plan *plan, Error *error) {
    HostSolver *solver = malloc(sizeof *solver);
    if (!solver) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    *solver = (HostSolver){.solver = {run, destroy, 0},
                           .gpu = gpu,
                           .processors = device_open_processors(processor_count(), error),
                           .cell_bytes = plan_cell_bytes(plan)};
    if (solver->processors && (solver->on_processors = solver_create(solver->processors, plan, error)))
        return &solver->solver;
    destroy(&solver->solver);
    return NULL;
}
