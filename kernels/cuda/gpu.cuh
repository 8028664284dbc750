// One GPU as a Device, for the CUDA code.
#pragma once

#include <cuda_runtime.h>

#include "kernels/backend.h"
#include "kernels/cuda/launch_size.h"

struct Gpu {
    Device device;
    cudaStream_t stream;
    cudaEvent_t finished;
    int compute_capability; // 90 for sm_90
    int most_shared_bytes;  // of a block
    LaunchClock clock;      // for each solver to start from
};

// Makes the GPU this thread's current one. Call it before any other CUDA call for the device.
Gpu *gpu_enter(Device *device);

// The newest CUDA that the driver runs, or 0 where there is no driver.
int driver_major();

// Queues a copy. The memory on either side may be another GPU's, unless the other side is the host's.
cudaError_t gpu_start_copy(Gpu *gpu, void *to, const void *from, size_t bytes);

// Lets the kernel have that shared memory, and gives the blocks that can run at once, each with so many bytes
// of the GPU's own memory too. It is at least 1.
bool gpu_resident_blocks(const Gpu *gpu, const void *kernel, int threads, size_t shared_bytes,
                         size_t block_bytes, size_t *blocks, Error *error);

// True for cudaSuccess. `doing` ends the sentence "the GPU failed while ...".
bool cuda_succeeded(cudaError_t status, const char *doing, Error *error);
