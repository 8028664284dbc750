// The other passes on a GPU. Each stage of a task is a kernel that fills the GPU, and leaves its maps in the
// task's memory for the next. The blocks of a task are along x and y, and the tasks along z.
#pragma once

#include "kernels/patches/lanes/points.h"
#include "kernels/propagator/launch.h"

enum { WARP_TEAMS = 32 / STRIP_THREADS, BLOCK_TEAMS = 16, CHECKING_TEAMS = 64 };

// A task's memory has its rows, interpolated along y, and then the maps at each of its places.
struct TaskBatch {
    uint32_t first_task;
    double *memory;
    size_t row_doubles, place_doubles; // a place has room after its maps
    size_t task_doubles;
};

LANEWISE double *task_rows(const TaskBatch &batch) {
    return batch.memory + blockIdx.z * batch.task_doubles;
}

LANEWISE double *place_maps(const PatchTask &task, const TaskBatch &batch, int place) {
    return task_rows(batch) + task.pass->task_size[AXIS_Y] * batch.row_doubles + place * batch.place_doubles;
}

LANEWISE int team_in_task() {
    return blockIdx.x * (blockDim.x / STRIP_THREADS) + threadIdx.x / STRIP_THREADS;
}

// A team interpolates one strip to SHARING_SUMS places. A warp's teams share the weights, and the warps along a
// block's y share the nodes.
template <PassKind kind, int axis>
static __global__ void __launch_bounds__(256) interpolate_along(const __grid_constant__ Pass pass, TaskBatch batch) {
    const PatchTask task = patch_task(&pass, kind, batch.first_task + blockIdx.z);
    const PatchSystem *system = &pass.system;
    const NodeGrid grid = interpolated_grid(kind);
    const int first = (blockIdx.y * blockDim.y + threadIdx.y) * SHARING_SUMS,
              strips = int(node_doubles(system, grid) / STRIP);
    const int lines = axis == AXIS_Y ? task.along[AXIS_X]->nodes[grid] : task.count[AXIS_Y],
              line = team_in_task() / strips, strip = team_in_task() % strips;
    if (first >= task.count[axis] || line >= lines)
        return;
    const Stencils places = some_stencils(task_stencils(&task, axis), first, SHARING_SUMS);
    if (axis == AXIS_Y)
        interpolate(places, task.grid[grid] + place_in_grid(system, grid, strip, line, 0),
                    task_rows(batch) + first * batch.row_doubles + place_in_row(system, grid, strip, line),
                    batch.row_doubles);
    else
        interpolate(places, task_rows(batch) + line * batch.row_doubles + place_in_row(system, grid, strip, 0),
                    place_maps(task, batch, line * task.count[AXIS_X] + first) + strip * STRIP,
                    batch.place_doubles);
}

// A team takes one strip of a node's product, which goes by turns into the two maps after its pieces.
static __global__ void __launch_bounds__(BLOCK_TEAMS *STRIP_THREADS)
    multiply_pieces(const __grid_constant__ Pass pass, TaskBatch batch) {
    const PatchTask task = patch_task(&pass, PASS_MULTIPLY, batch.first_task + blockIdx.z);
    const PatchSystem *system = &pass.system;
    const int across = system->width / STRIP, node = team_in_task() / across,
              column = team_in_task() % across * STRIP;
    if (node >= task.count[AXIS_X] * task.count[AXIS_Y])
        return;
    double *maps = place_maps(task, batch, node), *product = maps;
    for (int piece = 0; piece < system->pieces; piece++) {
        if (piece > 0) {
            const double *earlier = product;
            product = maps + (system->pieces + piece % 2) * map_doubles(system);
            multiply_strip(system, maps + piece * map_doubles(system), earlier + column, system->width,
                           product + column);
        }
        keep_part(&task, piece, product, column, node % task.count[AXIS_X], node / task.count[AXIS_X]);
    }
}

static __global__ void __launch_bounds__(CHECKING_TEAMS *STRIP_THREADS)
    check_residuals(const __grid_constant__ Pass pass) {
    const PatchTask task = patch_task(&pass, PASS_CHECK, blockIdx.x);
    if (threadIdx.x == 0)
        *task_residual(&task) = 0;
    __syncthreads();
    check_residual(&task, {int(threadIdx.x / STRIP_THREADS), CHECKING_TEAMS});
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
static __global__ void __launch_bounds__(BLOCK_TEAMS *STRIP_THREADS, PB)
    solve_points(const __grid_constant__ Pass pass, TaskBatch batch) {
    extern __shared__ __align__(16) double shared[];
    const PatchTask task = patch_task(&pass, PASS_POINTS, batch.first_task + blockIdx.z);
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
    const PatchTask task = patch_task(&pass, PASS_POINTS, batch.first_task + blockIdx.z);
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
