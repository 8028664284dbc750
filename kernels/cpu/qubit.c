// Shares a tile of the qubit's map among the threads.
#include "kernels/cpu/qubit.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/cpu/pool.h"
#include "kernels/cpu/subnormals.h"
#include "kernels/family.h"
#include "kernels/qubit/prepare.h"

// A thread takes about this many operations at a time, and at least the widest vector of points.
static const double OPERATIONS_A_RANGE = 1e6;
enum { FEWEST_TRAJECTORIES_A_SLICE = 256, SLICES_A_THREAD = 4 };

typedef struct {
    Solver solver;
    Device *device;
    Prepared prepared;
    QubitLanes lanes;
    char *tables; // one a thread
    size_t table_bytes;
    double doubt[]; // likewise
} ProcessorSolver;

typedef struct {
    ProcessorSolver *solver;
    Program program;
    const Tile *tile;
    void *cells;
    uint32_t slices; // of each point's trajectories
} Work;

QubitLanes qubit_lanes(Isa isa, bool double_precision) {
    static QubitMaster *const master[ISA_COUNT][2] = {LANES_TABLE(qubit_master)};
    static QubitSpans *const spans[ISA_COUNT][2] = {LANES_TABLE(qubit_spans)};
    static QubitJumps *const jumps[ISA_COUNT][2] = {LANES_TABLE(qubit_jumps)};
    return (QubitLanes){master[isa][double_precision], spans[isa][double_precision],
                        jumps[isa][double_precision]};
}

static void master_range(void *context, size_t first, size_t end, int thread) {
    Work *work = context;
    bool flushed = flush_subnormals(true);
    QubitMaster *solve = work->program.span_points ? work->solver->lanes.spans : work->solver->lanes.master;
    double doubt = solve(&work->program, work->tile, (uint32_t)first, (uint32_t)end, work->cells);
    work->solver->doubt[thread] = fmax(work->solver->doubt[thread], doubt);
    flush_subnormals(flushed);
}

static void jumps_range(void *context, size_t first, size_t end, int thread) {
    Work *work = context;
    const Tile *tile = work->tile;
    QubitJumps *jumps = work->solver->lanes.jumps;
    void *table = work->solver->tables + (size_t)thread * work->solver->table_bytes;
    bool flushed = flush_subnormals(true);
    double doubt = work->solver->doubt[thread];
    for (size_t i = first; i < end && !cancel_raised(work->program.cancel); i++) {
        uint64_t slice = i % work->slices;
        uint32_t from = (uint32_t)(tile->trajectories * slice / work->slices);
        uint32_t to = (uint32_t)(tile->trajectories * (slice + 1) / work->slices);
        doubt = fmax(doubt, jumps(&work->program, tile_point(tile, (uint32_t)(i / work->slices)),
                                  tile->first_trajectory + from, to - from, table, (Tally *)work->cells + i));
    }
    work->solver->doubt[thread] = doubt;
    flush_subnormals(flushed);
}

static size_t range_size(size_t count, int threads, double operations_each, size_t multiple) {
    double size = fmin(OPERATIONS_A_RANGE / operations_each, (double)count / threads / SLICES_A_THREAD);
    return multiple * (size_t)fmax(size / (double)multiple, 1);
}

static void run_master(Work *work, int threads) {
    const Program *program = &work->program;
    double per_point = work->solver->prepared.cost.per_point;
    size_t count = program->span_points ? spans_of_tile(program, work->tile) : work->tile->count;
    size_t grain = program->span_points ? range_size(count, threads, per_point * program->span_points, 1)
                                        : range_size(count, threads, per_point, WIDEST_VECTOR);
    pool_for(device_pool(work->solver->device), count, grain, master_range, work);
}

// Too few points for the threads are cut into slices of trajectories, whose tallies are added afterwards.
static bool run_jumps(Work *work, int threads, Error *error) {
    const Tile *tile = work->tile;
    Cost cost = work->solver->prepared.cost;
    Tally *tallies = work->cells;
    double slices = threads == 1 ? 1 : ceil((double)threads * SLICES_A_THREAD / tile->count);
    slices = fmin(slices, fmin(tile->trajectories / (double)FEWEST_TRAJECTORIES_A_SLICE,
                               tile->trajectories * cost.per_trajectory / cost.per_point));
    work->slices = (uint32_t)fmax(slices, 1);
    size_t count = (size_t)tile->count * work->slices;
    if (work->slices > 1 && !(work->cells = calloc(count, sizeof(Tally))))
        return error_set(error, STATUS_FAILED, "out of memory");
    double operations = cost.per_point + cost.per_trajectory * tile->trajectories / work->slices;
    pool_for(device_pool(work->solver->device), count, range_size(count, threads, operations, 1), jumps_range,
             work);
    if (work->slices == 1)
        return true;
    for (size_t i = 0; i < count; i++) {
        if (i % work->slices == 0)
            tallies[i / work->slices] = (Tally){0};
        tally_merge(&tallies[i / work->slices], (Tally *)work->cells + i);
    }
    free(work->cells);
    return true;
}

static bool run(Solver *base, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    ProcessorSolver *solver = (ProcessorSolver *)base;
    int threads = device_info(solver->device)->cores;
    Work work = {solver, solver->prepared.program, tile, cells, 1};
    work.program.cancel = cancel;
    for (int t = 0; t < threads; t++)
        solver->doubt[t] = 0;
    if (tile->count && !solver->tables)
        run_master(&work, threads);
    else if (tile->count && !run_jumps(&work, threads, error))
        return false;
    *error_estimate = solver->prepared.error_estimate;
    for (int t = 0; t < threads; t++)
        *error_estimate = fmax(*error_estimate, solver->doubt[t]);
    return cancel_check(cancel, error);
}

static void destroy(Solver *base) {
    ProcessorSolver *solver = (ProcessorSolver *)base;
    device_free(solver->device, solver->tables);
    program_free(&solver->prepared.program);
    free(solver);
}

Solver *qubit_solver_on_processors(Device *device, const Plan *plan, Error *error) {
    size_t threads = (size_t)device_info(device)->cores;
    ProcessorSolver *solver = calloc(1, sizeof *solver + threads * sizeof(double));
    if (!solver) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    solver->solver = (Solver){run, destroy};
    solver->device = device;
    bool ready = qubit_prepare(plan, &solver->prepared, error);
    solver->lanes = qubit_lanes(isa_in_use(), solver->prepared.program.double_precision);
    if (ready && plan->method == METHOD_JUMPS) {
        solver->table_bytes = solver->prepared.table_bytes;
        ready = (solver->tables = device_allocate(device, threads * solver->table_bytes, error)) != NULL;
    }
    if (ready)
        return &solver->solver;
    destroy(&solver->solver);
    return NULL;
}

void qubit_solver_use_lanes(Solver *solver, QubitLanes lanes) {
    ((ProcessorSolver *)solver)->lanes = lanes;
}
