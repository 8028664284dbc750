// The master equation, a point a thread.
#pragma once

#include "kernels/cuda/qubit_launch.cuh"
#include "kernels/qubit/master.h"

enum { MASTER_THREADS = 128 };

template <bool aligned, bool steady>
static __global__ void __launch_bounds__(MASTER_THREADS)
    master_kernel(const __grid_constant__ QubitLaunch launch) {
    uint32_t index = blockIdx.x * MASTER_THREADS + threadIdx.x;
    if (index >= launch.tile.count)
        return;
    Point point = load_points(&launch.program, &launch.tile, index);
    Answer answer = solve_master(&launch.program, &point, aligned, steady);
    ((double *)launch.cells)[index] = answer.value;
    raise_doubt(launch, (float)answer.doubt);
}

static void launch_master(const QubitLaunch &launch, cudaStream_t stream) {
    void (*const kernels[2][2])(QubitLaunch) = {{master_kernel<false, false>, master_kernel<false, true>},
                                                {master_kernel<true, false>, master_kernel<true, true>}};
    uint32_t blocks = (launch.tile.count + MASTER_THREADS - 1) / MASTER_THREADS;
    kernels[launch.program.aligned]
           [launch.program.mode == MODE_STEADY]<<<blocks, MASTER_THREADS, 0, stream>>>(launch);
}
