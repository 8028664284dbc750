#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include <atomic>

#include "kernels/clock.h"
#include "kernels/cuda/gpu.cuh"

// Waking a sleeping thread costs as much as a short launch, so a wait polls for this long first.
static const double POLL_SECONDS = 3e-3;
// Freed memory up to this much stays in the pool, ready for the next map.
static const uint64_t POOL_KEEPS_BYTES = 1ull << 30;
// With less than this free, a GPU counts as full.
static const size_t LEAST_SPARE_BYTES = 256 << 20;
enum { MOST_GPUS = 64 };
// A build may ask for older GPUs than the usual ones. The list starts with the oldest, as 750 for 7.5.
static const int BUILT_FOR[] = {__CUDA_ARCH_LIST__};
static const int OLDEST_CAPABILITY = BUILT_FOR[0] < 750 ? BUILT_FOR[0] / 10 : 75;

// Bit n is set once this process has opened GPU n.
static std::atomic<uint64_t> opened_gpus;

Gpu *gpu_enter(Device *device) {
    cudaSetDevice(device->info.gpu); // a failure shows in the next call
    return (Gpu *)device;
}

bool gpu_resident_blocks(const Gpu *gpu, const void *kernel, int threads, size_t shared_bytes,
                         size_t block_bytes, size_t *blocks, Error *error) {
    const DeviceInfo *info = &gpu->device.info;
    int on_each = 0;
    if (!cuda_succeeded(
            cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, gpu->most_shared_bytes),
            "sizing a launch", error) ||
        !cuda_succeeded(
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&on_each, kernel, threads, shared_bytes),
            "sizing a launch", error))
        return false;
    *blocks =
        (size_t)fmax(fmin(double(on_each) * info->cores, double(info->memory_bytes / 16 / block_bytes)), 1);
    return true;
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
    cudaGetLastError(); // that of a GPU which never started must not be blamed on the thread's next one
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

// Memory that is mapped from another process counts as the mapping GPU's, since to name its own GPU in a copy
// would start a context there.
static int gpu_holding(const Gpu *gpu, const void *memory) {
    cudaPointerAttributes place;
    if (cudaPointerGetAttributes(&place, memory) != cudaSuccess || place.type != cudaMemoryTypeDevice)
        return HOST_MEMORY;
    return place.device < MOST_GPUS && opened_gpus >> place.device & 1 ? place.device : gpu->device.info.gpu;
}

// A pool's memory is open only to its own GPU, so cudaMemcpyAsync may refuse another's. A peer copy takes it,
// and goes through the host's memory where the two GPUs have no link.
cudaError_t gpu_start_copy(Gpu *gpu, void *to, const void *from, size_t bytes) {
    int own = gpu->device.info.gpu;
    if (opened_gpus != 1ull << own) {
        int to_gpu = gpu_holding(gpu, to), from_gpu = gpu_holding(gpu, from);
        if (to_gpu != HOST_MEMORY && from_gpu != HOST_MEMORY && (to_gpu != own || from_gpu != own))
            return cudaMemcpyPeerAsync(to, to_gpu, from, from_gpu, bytes, gpu->stream);
    }
    return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, gpu->stream);
}

static bool copy(Device *device, void *to, const void *from, size_t bytes, Error *error) {
    return cuda_succeeded(gpu_start_copy(gpu_enter(device), to, from, bytes), "copying", error) &&
           wait_for_queue(device, error);
}

int driver_major() {
    int version = 0;
    cudaDriverGetVersion(&version);
    return version / 1000;
}

int gpu_count(Error *why_none) {
    int count = 0;
    cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaSuccess && count > 0)
        return count < MOST_GPUS ? count : MOST_GPUS;
    cudaGetLastError();
    int driver = driver_major();
    if (driver == 0)
        error_set(why_none, STATUS_FAILED, "no GPU can be used: no NVIDIA driver is installed");
    else if (status == cudaErrorInsufficientDriver)
        error_set(why_none, STATUS_FAILED,
                  "no GPU can be used: the NVIDIA driver is for CUDA %d, and %d is needed", driver,
                  CUDART_VERSION / 1000);
    else
        error_set(why_none, STATUS_FAILED, "no GPU can be used: %s", cudaGetErrorString(status));
    return 0;
}

static __global__ void built_for_this_gpu() {
}

static bool name_gpu(int number, const char *name, Error *error) {
    return error_prefix(error, "GPU %d (%s) cannot be used", number, name);
}

static bool check_kind(int number, cudaDeviceProp *properties, Error *error) {
    if (!cuda_succeeded(cudaGetDeviceProperties(properties, number), "starting", error))
        return error_prefix(error, "GPU %d cannot be used", number);
    if (10 * properties->major + properties->minor < OLDEST_CAPABILITY)
        error_set(error, STATUS_FAILED, "it is too old, with compute capability %d.%d where %.1f is needed",
                  properties->major, properties->minor, OLDEST_CAPABILITY / 10.0);
    else if (!properties->memoryPoolsSupported)
        error_set(error, STATUS_FAILED, "its driver offers no memory pools");
    else
        return true;
    return name_gpu(number, properties->name, error);
}

bool gpu_check_kind(int number, Error *error) {
    cudaDeviceProp properties;
    return check_kind(number, &properties, error);
}

static bool check_code(const Gpu *gpu, Error *error) {
    cudaFuncAttributes attributes;
    int capability = gpu->compute_capability;
    cudaError_t status = cudaFuncGetAttributes(&attributes, built_for_this_gpu);
    if (status == cudaSuccess || status == cudaErrorMemoryAllocation)
        return cuda_succeeded(status, "starting", error);
    return error_set(error, STATUS_FAILED, "it needs a build for sm_%d, as by -DQFRINGE_GPU=%d (%s)",
                     capability, capability, cudaGetErrorString(status));
}

static bool start_gpu(Gpu *gpu, Error *error) {
    const char *doing = "starting";
    DeviceInfo *info = &gpu->device.info;
    cudaDeviceProp properties;
    cudaMemPool_t pool;
    uint64_t keep = POOL_KEEPS_BYTES;
    if (!check_kind(info->gpu, &properties, error))
        return false;
    snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    info->cores = properties.multiProcessorCount;
    info->memory_bytes = properties.totalGlobalMem;
    gpu->most_shared_bytes = (int)properties.sharedMemPerBlockOptin;
    gpu->compute_capability = 10 * properties.major + properties.minor;
    gpu->clock = {info->cores, 1, 1};
    bool started =
        cuda_succeeded(cudaSetDevice(info->gpu), doing, error) && check_code(gpu, error) &&
        cuda_succeeded(cudaDeviceGetAttribute(&gpu->clock.double_slowness,
                                              cudaDevAttrSingleToDoublePrecisionPerfRatio, info->gpu),
                       doing, error) &&
        cuda_succeeded(cudaStreamCreateWithFlags(&gpu->stream, cudaStreamNonBlocking), doing, error) &&
        cuda_succeeded(cudaEventCreate(&gpu->finished, cudaEventBlockingSync | cudaEventDisableTiming), doing,
                       error) &&
        cuda_succeeded(cudaDeviceGetDefaultMemPool(&pool, info->gpu), doing, error) &&
        cuda_succeeded(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), doing, error);
    if (!started)
        return name_gpu(info->gpu, info->name, error);
    opened_gpus |= 1ull << info->gpu;
    return true;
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

// One that has passed is not tried again, since by then this process may have filled it.
bool gpu_check(int number, Error *error) {
    static std::atomic<uint64_t> passed;
    if (passed >> number & 1)
        return true;
    Device *device = device_open_gpu(number, error);
    if (!device)
        return false;
    size_t spare = 0, total;
    bool usable =
        cuda_succeeded(cudaMemGetInfo(&spare, &total), "starting", error) &&
        (spare >= LEAST_SPARE_BYTES ||
         error_set(error, STATUS_FAILED, "only %.0f MB of its memory are free", (double)spare / 1e6));
    if (usable)
        passed |= 1ull << number;
    else
        name_gpu(number, device->info.name, error);
    device_close(device);
    return usable;
}
