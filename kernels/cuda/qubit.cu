// Cuts a tile into launches of the qubit's kernels, and sizes them.
#include "kernels/cuda/qubit.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/clock.h"
#include "kernels/cuda/gpu.cuh"
#include "kernels/cuda/host_solver.h"
#include "kernels/cuda/qubit_launch.cuh"
#include "kernels/family.h"
#include "kernels/qubit/prepare.h"

// Every GPU gives a block 48 KiB of shared memory without being asked. This much is left for a table.
static const size_t SHARED_BYTES = 47 << 10;
// The most for all the tables that do not fit there.
static const double TABLE_MEMORY_SHARE = 1.0 / 16;
enum { BLOCKS_A_CORE = 16, FEWEST_TRAJECTORIES_A_THREAD = 8 };

// A thread's work at the dearest point surveyed.
struct QubitWork {
    ThreadWork point;      // the point itself, a node of its span, or a part of its table
    ThreadWork trajectory; // none for the master equation
};

struct GpuSolver {
    Solver solver;
    Device *device;
    Prepared prepared;
    QubitWork work;
    LaunchClock clock;
    double *numbers; // the program's, and after them the kernels' report
};

// The blocks that may run at once, or 0 where their tables are in shared memory.
static double tables_that_fit(const Prepared &prepared, const DeviceInfo &info) {
    if (prepared.table_bytes <= SHARED_BYTES)
        return 0;
    return fmax(floor(TABLE_MEMORY_SHARE * (double)info.memory_bytes / (double)prepared.table_bytes), 1);
}

static QubitWork dearest_work(const Prepared &prepared, const DeviceInfo &info) {
    const Program &program = prepared.program;
    const QubitSurvey &survey = prepared.survey;
    const Cost &cost = prepared.cost;
    bool in_double = program.double_precision;
    double operations = in_double ? 1.0 / 3 : 1; // in a unit of the cost, which counts a double as three
    auto dearest = [&](double mean_cost, double most, double total) {
        return operations * mean_cost * fmax(most * survey.weight / total, 1);
    };
    if (!prepared.table_bytes) {
        const Timeline &timeline = program.timeline;
        bool parts = program.timeline_varies || timeline.tail + timeline.head + timeline.skipped_part > 0;
        // The cost is for a period's map alone, and the parts of periods can come to twice as many steps.
        double legs = parts && program.mode != MODE_STEADY ? 3 : 1;
        double alone = program.span_points ? cost.point_by_point : cost.per_point;
        double in_span = operations * cost.per_point * program.span_points / SPAN_NODES;
        return {{fmax(legs * dearest(alone, survey.steps, survey.total_steps), in_span), in_double, 0}, {}};
    }
    const double with_random_numbers = 3; // which the cost leaves out
    double events = (program.mode == MODE_MEAN ? 2 : 1) * survey.candidates;
    double running = tables_that_fit(prepared, info) * WARP;
    return {{dearest(cost.per_point, survey.cells, survey.total_cells) / WARP, in_double, running},
            {with_random_numbers * dearest(cost.per_trajectory, events, survey.total_events), in_double,
             running}};
}

// The threads that a point of the tile keeps busy with the work of a point.
static double threads_a_point(const GpuSolver *solver, const Tile &tile) {
    const Program &program = solver->prepared.program;
    if (solver->prepared.table_bytes)
        return solver->work.point.most_running ? (int)WARP : (int)MOST_JUMPS_THREADS;
    return program.span_points ? SPAN_NODES * fmin((double)spans_in_a_row(&program) / tile.columns, 1) : 1;
}

static double most_points(const GpuSolver *solver, const Tile &tile) {
    return launch_threads(&solver->clock, solver->work.point) / threads_a_point(solver, tile);
}

// The start of `rest` that one launch can take. Each cut through the trajectories repeats the tables.
static Tile first_part(const GpuSolver *solver, Tile rest) {
    double points = most_points(solver, rest);
    if (solver->prepared.table_bytes) {
        double trajectories = launch_threads(&solver->clock, solver->work.trajectory);
        points = fmin(points, trajectories / fmax(rest.trajectories, (double)WARP));
        rest.trajectories = (uint32_t)fmin(rest.trajectories, trajectories);
    }
    rest.count = (uint32_t)fmin(rest.count, fmax(points, 1));
    return rest;
}

static double foreseen_seconds(const GpuSolver *solver, const Tile &tile) {
    const LaunchClock *clock = &solver->clock;
    return launch_foreseen_seconds(clock, solver->work.point, tile.count * threads_a_point(solver, tile)) +
           launch_foreseen_seconds(clock, solver->work.trajectory, (double)tile.count * tile.trajectories);
}

static void size_jumps(const GpuSolver *solver, QubitLaunch *launch) {
    const Tile &tile = launch->tile;
    const DeviceInfo &info = solver->device->info;
    uint32_t a_thread = launch_repeats(&solver->clock, solver->work.trajectory, FEWEST_TRAJECTORIES_A_THREAD);
    launch->block_threads = WARP;
    while (launch->block_threads < MOST_JUMPS_THREADS &&
           tile.trajectories >= 2 * launch->block_threads * a_thread)
        launch->block_threads *= 2;
    double busy = fmin((double)info.cores * BLOCKS_A_CORE, ceil(most_points(solver, tile)));
    double fitting = fmin(busy, tables_that_fit(solver->prepared, info));
    double full_slices = (double)tile.trajectories / (launch->block_threads * a_thread);
    double slices = fmin(ceil((fitting ? fitting : busy) / tile.count),
                         a_thread < FEWEST_TRAJECTORIES_A_THREAD ? ceil(full_slices) : full_slices);
    launch->slices = (uint32_t)fmax(slices, 1);
    launch->blocks = (uint32_t)fmin(tile.count * launch->slices, fitting ? fitting : HUGE_VAL);
    launch->table_bytes = solver->prepared.table_bytes;
}

static bool start_jumps(const GpuSolver *solver, QubitLaunch launch, Error *error) {
    Device *device = solver->device;
    size_jumps(solver, &launch);
    if (launch.table_bytes > SHARED_BYTES &&
        !(launch.tables = (char *)device_allocate(device, launch.blocks * launch.table_bytes, error)))
        return false;
    (launch.program.double_precision ? launch_qubit_jumps_64
                                     : launch_qubit_jumps_32)(launch, gpu_enter(device)->stream);
    device_free(device, launch.tables);
    return true;
}

// Returns when the launch has ended.
static bool run_launch(GpuSolver *solver, const QubitLaunch &launch, Error *error) {
    double start = clock_seconds();
    if (!solver->prepared.table_bytes)
        (launch.program.double_precision ? launch_qubit_master_64
                                         : launch_qubit_master_32)(launch, gpu_enter(solver->device)->stream);
    else if (!start_jumps(solver, launch, error))
        return false;
    if (!cuda_succeeded(cudaGetLastError(), "starting the solver", error) ||
        !device_wait(solver->device, error))
        return false;
    launch_measured(&solver->clock, foreseen_seconds(solver, launch.tile), clock_seconds() - start);
    return true;
}

static bool run_in_parts(GpuSolver *solver, QubitLaunch launch, const Cancel *cancel, Error *error) {
    bool jumps = solver->prepared.table_bytes;
    const Tile whole = launch.tile;
    for (Tile rest = whole; rest.count > 0;) {
        if (!cancel_check(cancel, error))
            return false;
        launch.tile = first_part(solver, rest);
        if (rest.trajectories < whole.trajectories) // the rest of one point
            launch.tile.count = 1;
        if (!run_launch(solver, launch, error))
            return false;
        rest.first_trajectory += launch.tile.trajectories;
        rest.trajectories -= launch.tile.trajectories;
        if (rest.trajectories > 0)
            continue;
        rest.first_trajectory = whole.first_trajectory;
        rest.trajectories = whole.trajectories;
        rest.first += launch.tile.count;
        rest.count -= launch.tile.count;
        launch.cells = (char *)launch.cells + launch.tile.count * (jumps ? sizeof(Tally) : sizeof(double));
    }
    return true;
}

static PassReport *report_of(const GpuSolver *solver) {
    return (PassReport *)(solver->numbers + solver->prepared.number_count);
}

static bool run_pass(GpuSolver *solver, const Tile *tile, void *cells, PassReport *report,
                     const Cancel *cancel, Error *error) {
    QubitLaunch launch = {};
    launch.program = solver->prepared.program;
    launch.program.numbers = solver->numbers;
    launch.tile = *tile;
    launch.cells = cells;
    launch.report = report_of(solver);
    return run_in_parts(solver, launch, cancel, error) &&
           device_copy(solver->device, report, launch.report, sizeof *report, error);
}

static bool run(Solver *base, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    GpuSolver *solver = (GpuSolver *)base;
    Device *device = solver->device;
    *error_estimate = solver->prepared.error_estimate;
    if (!cancel_check(cancel, error))
        return false;
    if (tile->count == 0)
        return true;
    PassReport report;
    if (!device_clear(device, report_of(solver), sizeof report, error) ||
        (solver->prepared.table_bytes && !device_clear(device, cells, tile->count * sizeof(Tally), error)) ||
        !run_pass(solver, tile, cells, &report, cancel, error))
        return false;
    if (report.postponed) {
        GpuSolver second = *solver;
        second.prepared = qubit_second_pass(&solver->prepared);
        second.work = dearest_work(second.prepared, device->info);
        if (!run_pass(&second, tile, cells, &report, cancel, error))
            return false;
    }
    *error_estimate = fmax(*error_estimate, report.error);
    return true;
}

static void destroy(Solver *base) {
    GpuSolver *solver = (GpuSolver *)base;
    device_free(solver->device, solver->numbers);
    program_free(&solver->prepared.program);
    free(solver);
}

static bool upload_numbers(GpuSolver *solver, Error *error) {
    size_t bytes = solver->prepared.number_count * sizeof(double);
    solver->numbers = (double *)device_allocate(solver->device, bytes + sizeof(PassReport), error);
    return solver->numbers &&
           cuda_succeeded(cudaMemcpyAsync(solver->numbers, solver->prepared.program.numbers, bytes,
                                          cudaMemcpyHostToDevice, gpu_enter(solver->device)->stream),
                          "copying", error);
}

Solver *qubit_solver_on_gpu(Device *device, const Plan *plan, Error *error) {
    GpuSolver *solver = (GpuSolver *)calloc(1, sizeof *solver);
    if (!solver) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    solver->solver = {run, destroy, 0};
    solver->device = device;
    solver->clock = ((Gpu *)device)->clock;
    bool too_long = false;
    if (qubit_prepare(plan, &solver->prepared, error)) {
        solver->work = dearest_work(solver->prepared, device->info);
        too_long = launch_is_too_long(&solver->clock, solver->work.point) ||
                   launch_is_too_long(&solver->clock, solver->work.trajectory);
        if (!too_long && upload_numbers(solver, error))
            return &solver->solver;
    }
    destroy(&solver->solver);
    return too_long ? host_solver_for_gpu(device, plan, error) : NULL;
}
