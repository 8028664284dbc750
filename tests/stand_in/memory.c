// Memory and copies. An address is the host's, with a tag in the top bits that makes it unreadable.
#include <glib.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "tests/stand_in/stand_in.h"

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's names are in its own style

enum { TAG_SHIFT = 48, GPU_BITS = 0xff, POOLED = 0x100, MAPPED = 0x200 };

// Before each piece of memory from cudaMalloc, which other processes can map.
typedef struct {
    _Alignas(256) int segment;
    int gpu;
} Header;

static unsigned tag_of(const void *address) {
    return (uintptr_t)address >> TAG_SHIFT;
}

static void *tagged(void *memory, int gpu, unsigned kind) {
    return (void *)((uintptr_t)memory | (uintptr_t)(kind | (gpu + 1)) << TAG_SHIFT);
}

int gpu_of_memory(const void *address) {
    return (int)(tag_of(address) & GPU_BITS) - 1;
}

void *memory_at(const void *address) {
    return (void *)((uintptr_t)address & ((1ull << TAG_SHIFT) - 1));
}

void *memory_in_kernel(const void *address) {
    if (address && gpu_of_memory(address) != current_gpu())
        g_error("a kernel on GPU %d was given memory of %d", current_gpu(), gpu_of_memory(address));
    return memory_at(address);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *address) {
    int gpu = gpu_of_memory(address);
    *attributes = (struct cudaPointerAttributes){.type = gpu == NO_GPU ? cudaMemoryTypeUnregistered
                                                                       : cudaMemoryTypeDevice,
                                                 .device = gpu == NO_GPU ? cudaInvalidDeviceId : gpu};
    return cudaSuccess;
}

cudaError_t cudaMallocAsync(void **address, size_t bytes, cudaStream_t stream) {
    size_t spare, total;
    cudaMemGetInfo(&spare, &total);
    void *memory;
    if (bytes > spare || posix_memalign(&memory, 256, bytes))
        return refuse(cudaErrorMemoryAllocation);
    *address = tagged(memset(memory, 0xff, bytes), gpu_of_stream(stream), POOLED);
    return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *address, cudaStream_t stream) {
    (void)stream;
    free(memory_at(address));
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **address, size_t bytes) {
    int segment = shmget(IPC_PRIVATE, sizeof(Header) + bytes, 0600);
    Header *header = shmat(segment, NULL, 0);
    shmctl(segment, IPC_RMID, NULL); // it goes with its last user
    if (header == MAP_FAILED)
        return refuse(cudaErrorMemoryAllocation);
    *header = (Header){segment, current_gpu()};
    *address = tagged(header + 1, current_gpu(), 0);
    return cudaSuccess;
}

cudaError_t cudaFree(void *address) {
    shmdt((Header *)memory_at(address) - 1);
    return cudaSuccess;
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *address) {
    if (tag_of(address) & POOLED)
        return refuse(cudaErrorInvalidValue);
    memcpy(handle, &((Header *)memory_at(address) - 1)->segment, sizeof(int));
    return cudaSuccess;
}

cudaError_t cudaIpcOpenMemHandle(void **address, cudaIpcMemHandle_t handle, unsigned flags) {
    (void)flags;
    int segment;
    memcpy(&segment, &handle, sizeof segment);
    Header *header = shmat(segment, NULL, 0);
    if (header == MAP_FAILED)
        return refuse(cudaErrorInvalidValue);
    *address = tagged(header + 1, header->gpu, MAPPED);
    return cudaSuccess;
}

cudaError_t cudaIpcCloseMemHandle(void *address) {
    return cudaFree(address);
}

// A pool's memory is open to its own GPU alone, and that GPU must be both the stream's and the current one.
static bool reaches(cudaStream_t stream, const void *address) {
    int gpu = gpu_of_memory(address);
    return !(tag_of(address) & POOLED) || (gpu == gpu_of_stream(stream) && gpu == current_gpu());
}

cudaError_t cudaMemsetAsync(void *address, int byte, size_t bytes, cudaStream_t stream) {
    if (gpu_of_memory(address) == NO_GPU || !reaches(stream, address))
        return refuse(cudaErrorInvalidValue);
    memset(memory_at(address), byte, bytes);
    return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, enum cudaMemcpyKind kind, cudaStream_t stream) {
    static const enum cudaMemcpyKind kinds[2][2] = {{cudaMemcpyHostToHost, cudaMemcpyHostToDevice},
                                                    {cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice}};
    bool as_said = kind == cudaMemcpyDefault ||
                   kind == kinds[gpu_of_memory(from) != NO_GPU][gpu_of_memory(to) != NO_GPU];
    if (!as_said || !reaches(stream, to) || !reaches(stream, from))
        return refuse(cudaErrorInvalidValue);
    for (size_t row = 0; row < height; row++)
        memcpy((char *)memory_at(to) + row * to_pitch, (char *)memory_at(from) + row * from_pitch, width);
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind, stream);
}

// Mapped memory belongs to the context that mapped it, too. Naming a GPU here starts a context on it, which
// STAND_IN_EXCLUSIVE refuses for another process's.
static bool lies_on(const void *address, int gpu) {
    if (!(tag_of(address) & MAPPED))
        return gpu == gpu_of_memory(address);
    return gpu == current_gpu() || (gpu == gpu_of_memory(address) && !g_getenv("STAND_IN_EXCLUSIVE"));
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_gpu, const void *from, int from_gpu, size_t bytes,
                                cudaStream_t stream) {
    (void)stream;
    if (to_gpu < 0 || from_gpu < 0 || !lies_on(to, to_gpu) || !lies_on(from, from_gpu))
        return refuse(cudaErrorInvalidValue);
    memcpy(memory_at(to), memory_at(from), bytes);
    return cudaSuccess;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
