// GPUs, streams, events and errors.
#include <cuda_runtime_api.h>
#include <glib.h>

#include "tests/stand_in/stand_in.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's names are in its own style

struct CUstream_st {
    int gpu;
};

struct CUevent_st {
    int gpu;
};

static _Thread_local int current;
static _Thread_local cudaError_t last_error;

static char **kinds(void) {
    const char *listed = g_getenv("STAND_IN_GPUS");
    return g_strsplit(listed ? listed : "", ",", -1);
}

static bool is(int gpu, const char *kind) {
    g_auto(GStrv) all = kinds();
    return (guint)gpu < g_strv_length(all) && g_str_equal(all[gpu], kind);
}

int current_gpu(void) {
    return current;
}

int gpu_of_stream(cudaStream_t stream) {
    return stream ? stream->gpu : current;
}

cudaError_t refuse(cudaError_t status) {
    return last_error = status;
}

cudaError_t cudaGetLastError(void) {
    cudaError_t status = last_error;
    last_error = cudaSuccess;
    return status;
}

const char *cudaGetErrorString(cudaError_t status) {
    switch (status) {
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    case cudaErrorDevicesUnavailable: return "CUDA-capable device(s) is/are busy or unavailable";
    case cudaErrorNoKernelImageForDevice: return "no kernel image is available for execution on the device";
    case cudaErrorInvalidResourceHandle: return "invalid resource handle";
    default: return "operation not supported";
    }
}

cudaError_t cudaDriverGetVersion(int *version) {
    const char *major = g_getenv("STAND_IN_DRIVER");
    *version = major ? 1000 * (int)g_ascii_strtoll(major, NULL, 10) : CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
    g_auto(GStrv) all = kinds();
    *count = (int)g_strv_length(all);
    return *count ? cudaSuccess : refuse(cudaErrorNoDevice);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int gpu) {
    g_auto(GStrv) all = kinds();
    *properties = (struct cudaDeviceProp){.major = is(gpu, "old") ? 6 : 9,
                                          .multiProcessorCount = is(gpu, "server") ? 132 : 20,
                                          .totalGlobalMem = 8ull << 30,
                                          .memoryPoolsSupported = !is(gpu, "poolless")};
    g_snprintf(properties->name, sizeof properties->name, "Stand-in %s", all[gpu]);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int gpu) {
    *value = is(gpu, "desktop") ? 64 : 2;
    return attribute == cudaDevAttrSingleToDoublePrecisionPerfRatio ? cudaSuccess
                                                                    : refuse(cudaErrorNotSupported);
}

cudaError_t cudaSetDevice(int gpu) {
    if (is(gpu, "taken") || is(gpu, "full"))
        return refuse(is(gpu, "full") ? cudaErrorMemoryAllocation : cudaErrorDevicesUnavailable);
    current = gpu;
    return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t *spare, size_t *total) {
    *total = 8ull << 30;
    *spare = is(current, "crowded") ? 30 << 20 : *total;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel) {
    (void)attributes, (void)kernel;
    return is(current, "old") || is(current, "unbuilt") ? refuse(cudaErrorNoKernelImageForDevice)
                                                        : cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int gpu) {
    *pool = NULL;
    return is(gpu, "poolless") ? refuse(cudaErrorNotSupported) : cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, enum cudaMemPoolAttr attribute, void *value) {
    (void)pool, (void)attribute, (void)value;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    (void)flags;
    *stream = g_memdup2(&(struct CUstream_st){current}, sizeof **stream);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    g_free(stream);
    return cudaSuccess;
}

// All work is done by the time that it is queued.
cudaError_t cudaStreamQuery(cudaStream_t stream) {
    (void)stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return cudaStreamQuery(stream);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    (void)flags;
    *event = g_memdup2(&(struct CUevent_st){current}, sizeof **event);
    return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return event->gpu == gpu_of_stream(stream) ? cudaSuccess : refuse(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    (void)event;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    g_free(event);
    return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
