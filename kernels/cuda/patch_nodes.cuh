// PASS_MULTIPLY and PASS_CHECK on a GPU.
#pragma once

#include "kernels/cuda/patch_interpolation.cuh"

enum { CHECKING_THREADS = 512 };

// The first of a thread's two rows of the product, in a group of eight.
LANEWISE int row_of(int group) {
    return group * PRODUCT_SIDE + 2 * rank_in_quad();
}

// A warp holds eight columns of a node's product, transposed, so that a step is Pᵀ ← Pᵀ·Mᵀ for the piece's
// map M. The integral's row may need a group of its own.
template <int width>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    multiply_pieces(const __grid_constant__ Pass pass, TaskBatch batch) {
    constexpr int groups = width / PRODUCT_SIDE;
    const PatchTask task = patch_task(&pass, PASS_MULTIPLY, batch.first_task + blockIdx.y);
    const PatchSystem *system = &pass.system;
    const int node = warp_in_task() / groups,
              column = warp_in_task() % groups * PRODUCT_SIDE + quad_in_warp(), last = system->components;
    if (node >= task.count[AXIS_X] * task.count[AXIS_Y])
        return;
    double2 product[groups + 1];
    UNROLLED
    for (int g = 0; g <= groups; g++)
        product[g] = {double(column < last && row_of(g) == column),
                      double(column < last && row_of(g) + 1 == column)};
    const double *map = place_maps(task, batch, node);
    for (int piece = 0; piece < system->pieces; piece++, map += map_doubles(system)) {
        double2 next[groups + 1];
        UNROLLED
        for (int g = 0; g <= groups; g++) {
            const int row = g * PRODUCT_SIDE + quad_in_warp();
            next[g] = {row_of(g) == last ? product[g].x : 0, row_of(g) + 1 == last ? product[g].y : 0};
            UNROLLED
            for (int k = 0; k < groups; k++)
                add_product_with_transpose(
                    next[g], product[k],
                    row <= last ? __ldg((const double2 *)(map + row * width + row_of(k))) : double2{});
        }
        const bool is_kept = ends_a_part(system, piece);
        UNROLLED
        for (int g = 0; g <= groups; g++) {
            product[g] = next[g];
            UNROLLED
            for (int i = 0; i < 2; i++)
                if (is_kept && row_of(g) + i <= last)
                    strip_of_part(&task, piece, ((row_of(g) + i) * width + column) / STRIP,
                                  node)[column % STRIP] = i ? next[g].y : next[g].x;
        }
    }
}

static __global__ void __launch_bounds__(CHECKING_THREADS)
    check_residuals(const __grid_constant__ Pass pass) {
    const PatchTask task = patch_task(&pass, PASS_CHECK, blockIdx.x);
    if (threadIdx.x == 0)
        *task_residual(&task) = 0;
    __syncthreads();
    check_residual(&task, {int(threadIdx.x / STRIP_THREADS), CHECKING_THREADS / STRIP_THREADS});
}
