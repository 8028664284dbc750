// The sums of slow noise on a GPU: a panel a thread, and then a point.
#include "kernels/cuda/gpu.cuh"
#include "kernels/noise/band.h"

enum { BLOCK = 128 };

static __global__ void judge_panels(const __grid_constant__ Band band, size_t count) {
    size_t index = (size_t)blockIdx.x * BLOCK + threadIdx.x;
    if (index < count)
        band_judge_panel(&band, index);
}

// Doubles that are not negative sort as their bits do.
static __global__ void sum_points(const __grid_constant__ Band band, size_t count) {
    size_t index = (size_t)blockIdx.x * BLOCK + threadIdx.x;
    if (index >= count)
        return;
    double error = band_sum_point(&band, index), *worst = band.worst + index / band.points_a_cut;
    if (error > __ldcg(worst))
        atomicMax((unsigned long long *)worst, (unsigned long long)__double_as_longlong(error));
}

bool band_on_gpu(Device *device, const Band *band, Error *error) {
    cudaStream_t stream = gpu_enter(device)->stream;
    size_t panels = (size_t)band->cuts * band->panels, points = (size_t)band->cuts * band->points_a_cut;
    judge_panels<<<unsigned((panels + BLOCK - 1) / BLOCK), BLOCK, 0, stream>>>(*band, panels);
    sum_points<<<unsigned((points + BLOCK - 1) / BLOCK), BLOCK, 0, stream>>>(*band, points);
    return cuda_succeeded(cudaGetLastError(), "averaging over slow noise", error);
}
