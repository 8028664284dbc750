// Interpolates a patch's grid on a GPU, as products of matrices. The maps stay in the task's memory for the
// next kernel. In all such kernels a task's blocks are along x, and the tasks along y.
#pragma once

#include "kernels/cuda/warp_product.cuh"
#include "kernels/patches/lanes/nodes.h"

enum { BLOCK_WARPS = 4, BLOCK_THREADS = BLOCK_WARPS * WARP_THREADS };

// A task's memory has its rows, interpolated along y, and then the maps at each of its places.
struct TaskBatch {
    uint32_t first_task;
    double *memory;
    size_t row_doubles, place_doubles; // a place has room after its maps
    size_t task_doubles;
};

LANEWISE double *task_rows(const TaskBatch &batch) {
    return batch.memory + blockIdx.y * batch.task_doubles;
}

LANEWISE double *place_maps(const PatchTask &task, const TaskBatch &batch, int place) {
    return task_rows(batch) + task.pass->task_size[AXIS_Y] * batch.row_doubles + place * batch.place_doubles;
}

LANEWISE int warp_in_task() {
    return blockIdx.x * BLOCK_WARPS + threadIdx.x / WARP_THREADS;
}

// A warp holds one strip at up to `groups` times eight nodes, and interpolates it to eight places at a time.
// A stencil's weights past its nodes are zero.
template <int groups>
LANEWISE void interpolate_strip(Stencils places, const double *from, double *to, size_t to_apart) {
    const int nodes = places.first->count;
    double2 held[groups][2]; // the transposes of the strip's two halves
    UNROLLED
    for (int g = 0; g < groups; g++) {
        const int node = g * PRODUCT_SIDE + 2 * rank_in_quad();
        UNROLLED
        for (int half = 0; half < 2; half++) {
            const double *own = from + node * STRIP + half * PRODUCT_SIDE + quad_in_warp();
            held[g][half] = {node < nodes ? own[0] : 0, node + 1 < nodes ? own[STRIP] : 0};
        }
    }
    ROLLED
    for (int first = 0; first < places.count; first += PRODUCT_SIDE) {
        const int place = min(first + quad_in_warp(), places.count - 1);
        const double2 *weight =
            (const double2 *)places.first[size_t(place) * places.step].weight + rank_in_quad();
        double2 sum[2] = {};
        UNROLLED
        for (int g = 0; g < groups; g++) {
            const double2 weights = __ldg(weight + g * PRODUCT_DEPTH);
            add_product_with_transpose(sum[0], weights, held[g][0]);
            add_product_with_transpose(sum[1], weights, held[g][1]);
        }
        double2 *own = (double2 *)(to + place * to_apart) + rank_in_quad();
        if (first + quad_in_warp() < places.count)
            own[0] = sum[0], own[PRODUCT_DEPTH] = sum[1];
    }
}

// Along y from the grid to the task's rows, or along x from those to its places.
template <int groups>
static __global__ void __launch_bounds__(BLOCK_THREADS, 4)
    interpolate_along(const __grid_constant__ Pass pass, TaskBatch batch, int axis) {
    const PatchTask task = patch_task(&pass, pass.kind, batch.first_task + blockIdx.y);
    const PatchSystem *system = &pass.system;
    const NodeGrid grid = interpolated_grid(pass.kind);
    const int strips = int(node_doubles(system, grid) / STRIP), line = warp_in_task() / strips,
              strip = warp_in_task() % strips, columns = task.along[AXIS_X]->nodes[grid];
    if (task.count[AXIS_Y] == 0 || line >= (axis == AXIS_Y ? columns : task.count[AXIS_Y]))
        return;
    const Stencils places = axis == AXIS_Y ? task_stencils(&task, AXIS_Y) : task_stencils(&task, AXIS_X);
    const double *from =
        axis == AXIS_Y ? task_grid(&task, grid) + place_in_grid(system, grid, strip, line, 0)
                       : task_rows(batch) + line * batch.row_doubles + place_in_row(system, grid, strip, 0);
    double *to = axis == AXIS_Y ? task_rows(batch) + place_in_row(system, grid, strip, line)
                                : place_maps(task, batch, line * task.count[AXIS_X]) + strip * STRIP;
    interpolate_strip<groups>(places, from, to, axis == AXIS_Y ? batch.row_doubles : batch.place_doubles);
}
