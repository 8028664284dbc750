// PASS_POINTS on a GPU, from the points' interpolated maps.
#pragma once

#include "kernels/cuda/patch_interpolation.cuh"
#include "kernels/patches/lanes/points.h"
#include "kernels/propagator/launch.h"

LANEWISE int team_in_task() {
    return blockIdx.x * (blockDim.x / STRIP_THREADS) + threadIdx.x / STRIP_THREADS;
}

// A team's share of the shared memory. The two more keep a warp's teams in other banks.
PORTABLE size_t shared_spare_doubles(const PatchSystem *system) {
    return spare_doubles(system) + 2;
}

// The cell of one of the task's places, or a number past the tile's last.
LANEWISE uint32_t cell_of_place(const PatchTask &task, int place) {
    return place < task.count[AXIS_X] * task.count[AXIS_Y]
               ? cell_of(&task, place % task.count[AXIS_X], place / task.count[AXIS_X])
               : UINT32_MAX;
}

// A team takes a point.
template <bool spare_is_shared>
static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    solve_points(const __grid_constant__ Pass pass, TaskBatch batch) {
    extern __shared__ __align__(16) double shared[];
    const PatchTask task = patch_task(&pass, PASS_POINTS, batch.first_task + blockIdx.y);
    const PatchSystem *system = &pass.system;
    const uint32_t cell = cell_of_place(task, team_in_task());
    if (cell >= pass.tile.count)
        return;
    double *maps = place_maps(task, batch, team_in_task());
    double *spare = spare_is_shared ? shared + threadIdx.x / STRIP_THREADS * shared_spare_doubles(system)
                                    : maps + node_doubles(system, GRID_PERIOD);
    const PointValue found = point_value(system, spare, maps, patch_error(&task));
    if (strip_team().rank == 0)
        raise_double_at_once(&pass.report->error_estimate, write_cell(&pass, cell, found));
}

// A block takes a point. U(T) is the map's first columns.
static __global__ void write_propagators(const __grid_constant__ Pass pass, TaskBatch batch) {
    const PatchTask task = patch_task(&pass, PASS_POINTS, batch.first_task + blockIdx.y);
    const uint32_t cell = cell_of_place(task, blockIdx.x), levels = pass.system.levels;
    if (cell >= pass.tile.count)
        return;
    const double *map = place_maps(task, batch, blockIdx.x);
    double *propagator = pass.cells + cell * propagator_doubles(levels);
    for (uint32_t e = threadIdx.x; e < 2 * levels * levels; e += blockDim.x)
        propagator[e] = map[e / levels * pass.system.width + e % levels];
    if (threadIdx.x == 0)
        propagator[2 * levels * levels] = patch_error(&task);
}
