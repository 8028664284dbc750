#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/clock.h"
#include "kernels/cuda/gpu.cuh"

// Waking a sleeping thread costs as much as a short launch, so a wait polls for this long first.
static const double POLL_SECONDS = 3e-3;
// Freed memory up to this much stays in the pool, ready for the next map.
static const uint64_t POOL_KEEPS_BYTES = 1ull << 30;

Gpu *gpu_enter(Device *device) {
    cudaSetDevice(device->info.gpu); // a failure shows in the next call
    return (Gpu *)device;
}

bool cuda_succeeded(cudaError_t status, const char *doing, Error *error) {
    if (status == cudaSuccess)
        return true;
    cudaGetLastError(); // so that the next launch is not blamed for it
    return error_set(error, STATUS_FAILED, "the GPU failed while %s: %s", doing, cudaGetErrorString(status));
}

static void close_gpu(Device *device) {
    Gpu *gpu = gpu_enter(device);
    if (gpu->stream) {
        cudaStreamSynchronize(gpu->stream);
        cudaStreamDestroy(gpu->stream);
    }
    if (gpu->finished)
        cudaEventDestroy(gpu->finished);
    free(gpu);
}

static void *allocate(Device *device, size_t bytes, Error *error) {
    void *memory = NULL;
    if (cuda_succeeded(cudaMallocAsync(&memory, bytes, gpu_enter(device)->stream), "taking memory", error))
        return memory;
    error_prefix(error, "%.0f MB more are needed on GPU %d", (double)bytes / 1e6, device->info.gpu);
    return NULL;
}

static void release(Device *device, void *memory) {
    cudaFreeAsync(memory, gpu_enter(device)->stream);
}

static bool clear(Device *device, void *memory, size_t bytes, Error *error) {
    return cuda_succeeded(cudaMemsetAsync(memory, 0, bytes, gpu_enter(device)->stream), "clearing memory",
                          error);
}

static bool wait_for_queue(Device *device, Error *error) {
    Gpu *gpu = gpu_enter(device);
    cudaError_t status = cudaStreamQuery(gpu->stream);
    for (double end = clock_seconds() + POLL_SECONDS; status == cudaErrorNotReady && clock_seconds() < end;) {
        sched_yield();
        status = cudaStreamQuery(gpu->stream);
    }
    if (status == cudaErrorNotReady && (status = cudaEventRecord(gpu->finished, gpu->stream)) == cudaSuccess)
        status = cudaEventSynchronize(gpu->finished);
    return cuda_succeeded(status, "computing", error);
}

static bool copy(Device *device, void *to, const void *from, size_t bytes, Error *error) {
    cudaError_t status = cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu_enter(device)->stream);
    return cuda_succeeded(status, "copying", error) && wait_for_queue(device, error);
}

int gpu_count(Error *why_none) {
    int count = 0, driver = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0)
        return count;
    cudaGetLastError();
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        error_set(why_none, STATUS_FAILED, "no GPU can be used: no NVIDIA driver is installed");
    else if (status == cudaErrorInsufficientDriver)
        error_set(why_none, STATUS_FAILED,
                  "no GPU can be used: the NVIDIA driver is for CUDA %d, and %d is needed", driver / 1000,
                  CUDART_VERSION / 1000);
    else
        error_set(why_none, STATUS_FAILED, "no GPU can be used: %s", cudaGetErrorString(status));
    return 0;
}

static __global__ void built_for_this_gpu() {
}

static bool start_gpu(Gpu *gpu, Error *error) {
    const char *doing = "starting";
    DeviceInfo *info = &gpu->device.info;
    cudaDeviceProp properties;
    cudaFuncAttributes attributes;
    cudaMemPool_t pool;
    uint64_t keep = POOL_KEEPS_BYTES;
    if (!cuda_succeeded(cudaSetDevice(info->gpu), doing, error) ||
        !cuda_succeeded(cudaGetDeviceProperties(&properties, info->gpu), doing, error))
        return false;
    snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    info->cores = properties.multiProcessorCount;
    info->memory_bytes = properties.totalGlobalMem;
    gpu->compute_capability = 10 * properties.major + properties.minor;
    if (!cuda_succeeded(cudaFuncGetAttributes(&attributes, built_for_this_gpu), doing, error))
        return error_prefix(error, "%s needs a build for sm_%d", info->name, gpu->compute_capability);
    gpu->clock = {info->cores, 1, 1};
    return cuda_succeeded(cudaDeviceGetAttribute(&gpu->clock.double_slowness,
                                                 cudaDevAttrSingleToDoublePrecisionPerfRatio, info->gpu),
                          doing, error) &&
           cuda_succeeded(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking), doing, error) &&
           cuda_succeeded(cudaEventCreate(&gpu->finished, cudaEventBlockingSync | cudaEventDisableTiming),
                          doing, error) &&
           cuda_succeeded(cudaDeviceGetDefaultMemPool(&pool, info->gpu), doing, error) &&
           cuda_succeeded(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), doing,
                          error);
}

Device *device_open_gpu(int number, Error *error) {
    static const DeviceBackend backend = {close_gpu, allocate, release, clear, copy, wait_for_queue};
    int count = gpu_count(error);
    if (count == 0)
        return NULL;
    if (number < 0 || number >= count) {
        error_set(error, STATUS_BAD_INPUT, "there is no GPU %d: this machine's are 0 to %d", number,
                  count - 1);
        return NULL;
    }
    Gpu *gpu = (Gpu *)calloc(1, sizeof *gpu);
    if (!gpu) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    gpu->device.backend = &backend;
    gpu->device.info.gpu = number;
    if (start_gpu(gpu, error))
        return &gpu->device;
    close_gpu(&gpu->device);
    return NULL;
}
