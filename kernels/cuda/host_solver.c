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
    base->cautions = solver_cautions(solver->on_processors);
    return done;
}

static void destroy(Solver *base) {
    HostSolver *solver = (HostSolver *)base;
    solver_destroy(solver->on_processors);
    device_close(solver->processors);
    free(solver);
}

Solver *serve_gpu(Device *gpu, Device *processors, Solver *on_processors, size_t cell_bytes, Error *error) {
    HostSolver *solver = on_processors ? malloc(sizeof *solver) : NULL;
    if (solver) {
        *solver = (HostSolver){{run, destroy, 0}, gpu, processors, on_processors, cell_bytes};
        return &solver->solver;
    }
    if (on_processors)
        error_out_of_memory(error);
    solver_destroy(on_processors);
    device_close(processors);
    return NULL;
}

Solver *host_solver_for_gpu(Device *gpu, const Plan *plan, Error *error) {
    Device *processors = device_open_processors(processor_count(), error);
    return processors ? serve_gpu(gpu, processors, solver_create(processors, plan, error),
                                  plan_cell_bytes(plan), error)
                      : NULL;
}
