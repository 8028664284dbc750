// The master equation, a point a thread.
#pragma once

#include "kernels/cuda/qubit_launch.cuh"
#include "kernels/qubit/master.h"

enum { MASTER_THREADS = 128 };

template <Form form, bool steady>
static __global__ void __launch_bounds__(MASTER_THREADS, BY_PRECISION(form == FORM_ALIGNED ? 4 : 3, 2))
    master_kernel(const __grid_constant__ QubitLaunch launch) {
    uint32_t index = blockIdx.x * MASTER_THREADS + threadIdx.x;
    if (index >= launch.tile.count)
        return;
    Point point = load_points(&launch.program, &launch.tile, index);
    Answer answer = solve_master(&launch.program, &point, form, steady);
    ((double *)launch.cells)[index] = answer.value;
    raise_doubt(launch, (float)answer.doubt);
}

static void launch_master(const QubitLaunch &launch, cudaStream_t stream) {
    void (*const kernels[FORMS][2])(QubitLaunch) = {
        {master_kernel<FORM_ALIGNED, false>, master_kernel<FORM_ALIGNED, true>},
        {master_kernel<FORM_TILTED, false>, master_kernel<FORM_TILTED, true>},
        {master_kernel<FORM_MOVING, false>, master_kernel<FORM_MOVING, true>}};
    uint32_t blocks = (launch.tile.count + MASTER_THREADS - 1) / MASTER_THREADS;
    kernels[launch.program.form][launch.program.mode == MODE_STEADY]<<<blocks, MASTER_THREADS, 0, stream>>>(
        launch);
}
