// Sizes and launches the qubit's kernels for a tile.
#include "kernels/cuda/qubit.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/cuda/gpu.cuh"
#include "kernels/cuda/qubit_launch.cuh"
#include "kernels/family.h"
#include "kernels/qubit/prepare.h"

// Every GPU gives a block 48 KiB of shared memory without being asked. This much is left for a table.
static const size_t SHARED_BYTES = 47 << 10;
// The most for all the tables that do not fit there.
static const double TABLE_MEMORY_SHARE = 1.0 / 16;
enum { BLOCKS_A_CORE = 16, FEWEST_TRAJECTORIES_A_THREAD = 8 };

struct GpuSolver {
    Solver solver;
    Device *device;
    Prepared prepared;
    double *numbers; // the program's, and after them the kernels' doubt
};

static void size_jumps(const GpuSolver *solver, QubitLaunch *launch) {
    const Tile &tile = launch->tile;
    const DeviceInfo &info = solver->device->info;
    launch->block_threads = WARP;
    while (launch->block_threads < MOST_JUMPS_THREADS &&
           tile.trajectories >= 2 * launch->block_threads * FEWEST_TRAJECTORIES_A_THREAD)
        launch->block_threads *= 2;
    double busy = (double)info.cores * BLOCKS_A_CORE;
    double slices = fmin(ceil(busy / tile.count),
                         tile.trajectories / (launch->block_threads * FEWEST_TRAJECTORIES_A_THREAD));
    launch->slices = (uint32_t)fmax(slices, 1);
    launch->blocks = tile.count * launch->slices;
    launch->table_bytes = solver->prepared.table_bytes;
    if (launch->table_bytes > SHARED_BYTES) {
        double fitting =
            fmin(busy, TABLE_MEMORY_SHARE * (double)info.memory_bytes / (double)launch->table_bytes);
        launch->blocks = (uint32_t)fmax(fmin(launch->blocks, fitting), 1);
        launch->slices = (uint32_t)fmin(launch->slices, ceil(fitting / tile.count));
    }
}

static bool start_jumps(const GpuSolver *solver, QubitLaunch launch, Error *error) {
    Device *device = solver->device;
    size_jumps(solver, &launch);
    if (!device_clear(device, launch.cells, launch.tile.count * sizeof(Tally), error))
        return false;
    if (launch.table_bytes > SHARED_BYTES &&
        !(launch.tables = (char *)device_allocate(device, launch.blocks * launch.table_bytes, error)))
        return false;
    (launch.program.double_precision ? launch_qubit_jumps_64
                                     : launch_qubit_jumps_32)(launch, gpu_enter(device)->stream);
    device_free(device, launch.tables);
    return true;
}

static bool run(Solver *base, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    GpuSolver *solver = (GpuSolver *)base;
    Gpu *gpu = gpu_enter(solver->device);
    *error_estimate = solver->prepared.error_estimate;
    if (!cancel_check(cancel, error))
        return false;
    if (tile->count == 0)
        return true;
    QubitLaunch launch = {};
    launch.program = solver->prepared.program;
    launch.program.numbers = solver->numbers;
    launch.tile = *tile;
    launch.cells = cells;
    launch.known_doubt = (float)*error_estimate;
    launch.doubt = (float *)(solver->numbers + solver->prepared.number_count);
    if (!device_clear(solver->device, launch.doubt, sizeof(float), error))
        return false;
    if (!solver->prepared.table_bytes)
        (launch.program.double_precision ? launch_qubit_master_64 : launch_qubit_master_32)(launch,
                                                                                            gpu->stream);
    else if (!start_jumps(solver, launch, error))
        return false;

    float doubt;
    if (!cuda_succeeded(cudaGetLastError(), "starting the solver", error) ||
        !device_wait(solver->device, error) ||
        !device_copy(solver->device, &doubt, launch.doubt, sizeof doubt, error))
        return false;
    *error_estimate = fmax(*error_estimate, doubt);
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
    solver->numbers = (double *)device_allocate(solver->device, bytes + sizeof(float), error);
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
    solver->solver = {run, destroy};
    solver->device = device;
    if (qubit_prepare(plan, &solver->prepared, error) && upload_numbers(solver, error))
        return &solver->solver;
    destroy(&solver->solver);
    return NULL;
}
