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
    PassReport report[]; // likewise
} ProcessorSolver;

typedef struct {
    ProcessorSolver *solver;
    Prepared prepared;
    QubitLanes lanes;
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

static void merge_report(PassReport *into, PassReport more) {
    into->error = fmaxf(into->error, more.error);
    into->postponed |= more.postponed;
}

static void master_range(void *context, size_t first, size_t end, int thread) {
    Work *work = context;
    bool flushed = flush_subnormals(true);
    const Program *program = &work->prepared.program;
    QubitMaster *solve = program->span_points ? work->lanes.spans : work->lanes.master;
    merge_report(&work->solver->report[thread],
                 solve(program, work->tile, (uint32_t)first, (uint32_t)end, work->cells));
    flush_subnormals(flushed);
}

static void jumps_range(void *context, size_t first, size_t end, int thread) {
    Work *work = context;
    const Tile *tile = work->tile;
    QubitJumps *jumps = work->lanes.jumps;
    void *table = work->solver->tables + (size_t)thread * work->solver->table_bytes;
    bool flushed = flush_subnormals(true);
    double unusable = 0;
    for (size_t i = first; i < end && !cancel_raised(work->prepared.program.cancel); i++) {
        uint64_t slice = i % work->slices;
        uint32_t from = (uint32_t)(tile->trajectories * slice / work->slices);
        uint32_t to = (uint32_t)(tile->trajectories * (slice + 1) / work->slices);
        unusable =
            fmax(unusable, jumps(&work->prepared.program, tile_point(tile, (uint32_t)(i / work->slices)),
                                 tile->first_trajectory + from, to - from, table, (Tally *)work->cells + i));
    }
    merge_report(&work->solver->report[thread], (PassReport){(float)unusable, false});
    flush_subnormals(flushed);
}

static size_t range_size(size_t count, int threads, double operations_each, size_t multiple) {
    double size = fmin(OPERATIONS_A_RANGE / operations_each, (double)count / threads / SLICES_A_THREAD);
    return multiple * (size_t)fmax(size / (double)multiple, 1);
}

static void run_master(Work *work, int threads) {
    const Program *program = &work->prepared.program;
    double per_point = work->prepared.cost.per_point;
    size_t count = program->span_points ? spans_of_tile(program, work->tile) : work->tile->count;
    size_t grain = program->span_points ? range_size(count, threads, per_point * program->span_points, 1)
                                        : range_size(count, threads, per_point, WIDEST_VECTOR);
    pool_for(device_pool(work->solver->device), count, grain, master_range, work);
}

// Too few points for the threads are cut into slices of trajectories, whose tallies are added afterwards.
static bool run_jumps(Work *work, int threads, Error *error) {
    const Tile *tile = work->tile;
    Cost cost = work->prepared.cost;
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

static PassReport all_reports(const ProcessorSolver *solver, int threads) {
    PassReport all = {0, false};
    for (int t = 0; t < threads; t++)
        merge_report(&all, solver->report[t]);
    return all;
}

static bool run(Solver *base, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    ProcessorSolver *solver = (ProcessorSolver *)base;
    int threads = device_info(solver->device)->cores;
    Work work = {solver, solver->prepared, solver->lanes, tile, cells, 1};
    work.prepared.program.cancel = cancel;
    for (int t = 0; t < threads; t++)
        solver->report[t] = (PassReport){0, false};
    if (tile->count && !solver->tables)
        run_master(&work, threads);
    else if (tile->count && !run_jumps(&work, threads, error))
        return false;
    if (all_reports(solver, threads).postponed && !cancel_raised(cancel)) {
        work.prepared = qubit_second_pass(&work.prepared);
        work.lanes = qubit_lanes(isa_in_use(), work.prepared.program.double_precision);
        run_master(&work, threads);
    }
    *error_estimate = fmax(solver->prepared.error_estimate, (double)all_reports(solver, threads).error);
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
    ProcessorSolver *solver = calloc(1, sizeof *solver + threads * sizeof(PassReport));
    if (!solver) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    solver->solver = (Solver){run, destroy, 0};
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
