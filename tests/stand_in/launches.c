// What nvcc's code calls to register and launch a kernel, and the calls that no test reaches.
#include <glib.h>

#include "tests/stand_in/stand_in.h"

// The names are CUDA's, and it declares most of them only inside nvcc.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static GHashTable *name_of_kernel;
static _Thread_local struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
} pushed;

void **__cudaRegisterFatBinary(void *binary) {
    return binary;
}

void __cudaRegisterFatBinaryEnd(void **binary) {
}

void __cudaUnregisterFatBinary(void **binary) {
}

void __cudaRegisterFunction(void **binary, void *kernel, char *name) {
    if (!name_of_kernel)
        name_of_kernel = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(name_of_kernel, kernel, name);
}

void __cudaRegisterVar(void **binary, char *variable) {
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    pushed.grid = grid, pushed.block = block, pushed.shared_bytes = shared_bytes, pushed.stream = stream;
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes, cudaStream_t *stream) {
    *grid = pushed.grid, *block = pushed.block, *shared_bytes = pushed.shared_bytes, *stream = pushed.stream;
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream) {
    if (gpu_of_stream(stream) != current_gpu())
        return refuse(cudaErrorInvalidResourceHandle);
    if (grid.x == 0 || block.x == 0 || block.x > 1024 || shared_bytes > 48 << 10)
        return refuse(cudaErrorInvalidValue);
    run_kernel(g_hash_table_lookup(name_of_kernel, kernel), arguments);
    return cudaSuccess;
}

// CUDA 13 launches through these two.
cudaError_t __cudaGetKernel(const void **handle, const void *kernel) {
    *handle = kernel;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *handle, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
    return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

// No stand-in GPU draws a display. The first call of the interop says so, and the rest need only exist.
cudaError_t cudaGLGetDevices(void) {
    return refuse(cudaErrorNotSupported);
}

#define LIKEWISE(name) __asm__(".globl " #name "\n.set " #name ", cudaGLGetDevices");
LIKEWISE(cudaDeviceGetStreamPriorityRange)
LIKEWISE(cudaStreamCreateWithPriority)
LIKEWISE(cudaFuncSetAttribute)
LIKEWISE(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
LIKEWISE(cudaGraphicsGLRegisterImage)
LIKEWISE(cudaGraphicsMapResources)
LIKEWISE(cudaGraphicsSubResourceGetMappedArray)
LIKEWISE(cudaGraphicsUnmapResources)
LIKEWISE(cudaGraphicsUnregisterResource)
LIKEWISE(cudaMemcpy2DToArrayAsync)

// NOLINTEND(misc-unused-parameters)
// NOLINTEND(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
