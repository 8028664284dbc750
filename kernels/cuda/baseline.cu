#define REAL_BITS 32
#include "kernels/cuda/baseline.h"
#include "kernels/cuda/gpu.cuh"
#include "kernels/plain/methods.h"

enum { THREADS = 128, MULTIPLY_ADD_BLOCKS_A_CORE = 128 };
// In a launch, which then takes about a tenth of a second at most.
enum { BASELINE_BLOCKS_A_CORE = 256 };

static __global__ void baseline_kernel(const __grid_constant__ BaselineWork work, uint32_t first_block) {
    uint32_t index = (first_block + blockIdx.x) * THREADS + threadIdx.x;
    if (index >= work.tile.count)
        return;
    Point point = load_points(&work.program, &work.tile, &index);
    atomicAdd(work.values + index, (double)baseline_share(&work, &point, index, blockIdx.y));
}

bool baseline_on_gpu(Device *device, BaselineWork *work, Error *error) {
    size_t bytes = work->number_count * sizeof(double);
    BaselineWork launch = *work;
    double *numbers = (double *)device_allocate(device, bytes, error);
    bool done = numbers && device_copy(device, numbers, work->program.numbers, bytes, error) &&
                device_clear(device, work->values, work->tile.count * sizeof(double), error);
    launch.program.numbers = numbers;
    uint32_t all = (work->tile.count + THREADS - 1) / THREADS, trajectories = max(work->trajectories, 1u);
    uint32_t most = max(device->info.cores * BASELINE_BLOCKS_A_CORE / trajectories, 1u);
    for (uint32_t first = 0; done && first < all; first += most) {
        dim3 blocks(min(most, all - first), trajectories);
        baseline_kernel<<<blocks, THREADS, 0, gpu_enter(device)->stream>>>(launch, first);
        done =
            cuda_succeeded(cudaGetLastError(), "starting the baseline", error) && device_wait(device, error);
    }
    device_free(device, numbers);
    return done;
}

// `sink` is never written, but the compiler cannot know that.
static __global__ void multiply_add_kernel(float *sink) {
    float sum = multiply_add_chains((float)threadIdx.x);
    if (sum < 0)
        *sink = sum;
}

bool multiply_adds_on_gpu(Device *device, double *threads, Error *error) {
    int blocks = device->info.cores * MULTIPLY_ADD_BLOCKS_A_CORE;
    *threads = (double)blocks * THREADS;
    multiply_add_kernel<<<blocks, THREADS, 0, gpu_enter(device)->stream>>>(NULL);
    return cuda_succeeded(cudaGetLastError(), "starting the multiply-adds", error) &&
           device_wait(device, error);
}
