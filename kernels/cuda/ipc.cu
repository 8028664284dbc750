#include "kernels/ipc.h"

#include <string.h>

#include "kernels/cuda/gpu.cuh"

static_assert(sizeof(IpcHandle) == sizeof(cudaIpcMemHandle_t), "an IpcHandle holds CUDA's handle");

// Memory from the stream-ordered pool has no such handle, so this comes from cudaMalloc.
void *ipc_allocate(Device *device, size_t bytes, IpcHandle *handle, Error *error) {
    gpu_enter(device);
    void *memory = NULL;
    cudaIpcMemHandle_t exported;
    if (!cuda_succeeded(cudaMalloc(&memory, bytes), "taking memory to share", error))
        return NULL;
    if (!cuda_succeeded(cudaIpcGetMemHandle(&exported, memory), "sharing memory", error)) {
        cudaFree(memory);
        return NULL;
    }
    memcpy(handle, &exported, sizeof exported);
    return memory;
}

void ipc_free(Device *device, void *memory) {
    gpu_enter(device);
    cudaFree(memory);
}

void *ipc_map(Device *device, const IpcHandle *handle, Error *error) {
    gpu_enter(device);
    void *memory = NULL;
    cudaIpcMemHandle_t imported;
    memcpy(&imported, handle, sizeof imported);
    cudaError_t status = cudaIpcOpenMemHandle(&memory, imported, cudaIpcMemLazyEnablePeerAccess);
    return cuda_succeeded(status, "mapping another rank's memory", error) ? memory : NULL;
}

void ipc_unmap(Device *device, void *memory) {
    gpu_enter(device);
    cudaIpcCloseMemHandle(memory);
}

bool ipc_start_copy(Device *device, void *to, const void *from, size_t bytes, Error *error) {
    return cuda_succeeded(gpu_start_copy(gpu_enter(device), to, from, bytes), "copying to another rank",
                          error);
}
