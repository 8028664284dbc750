// A queue of work on the processors or on one GPU, and its memory.
//
// One thread at a time uses a Device. Several may be open on one GPU, and they can use each other's memory.
// Work on a GPU runs in order and may not be finished until device_wait; on processors it is done on return.
#pragma once

#include "kernels/error.h"

BEGIN_C

typedef struct Device Device;

enum { HOST_MEMORY = -1 }; // where a GPU's number is expected: the processors

typedef struct {
    int gpu;        // its number, or HOST_MEMORY
    int cores;      // threads, or a GPU's multiprocessors
    char name[128]; // the model, with the instruction set for processors
    uint64_t memory_bytes;
} DeviceInfo;

// Where the count is 0, the error's message starts with "no GPU" and gives the reason.
int gpu_count(Error *why_none);
// Each fails with the reason why the GPU cannot be used. The first asks only what kind of GPU it is, and
// leaves it untouched. The second opens it, and also wants some free memory.
bool gpu_check_kind(int gpu, Error *error);
bool gpu_check(int gpu, Error *error);
// The cores that this process may use.
int processor_count(void);

Device *device_open_processors(int threads, Error *error);
Device *device_open_gpu(int gpu, Error *error);
void device_close(Device *device);
const DeviceInfo *device_info(const Device *device);
// While this holds, making a solver that would wait for a compiler fails at once, with STATUS_INTERRUPTED.
void device_forbid_compiling(Device *device, bool forbidden);

// The memory is aligned to 64 bytes and not cleared. A GPU's comes from a pool, in the queue's order, so
// neither call waits for other work; another Device may use it after this one's device_wait.
void *device_allocate(Device *device, size_t bytes, Error *error);
void device_free(Device *device, void *memory);
// Memory like the processors' own, which outlives any Device. For free().
void *host_allocate(size_t bytes, Error *error);
bool device_clear(Device *device, void *memory, size_t bytes, Error *error);
// A GPU copies between its own memory and the host's, or between any two GPUs'. The copy is done on return.
bool device_copy(Device *device, void *to, const void *from, size_t bytes, Error *error);
bool device_wait(Device *device, Error *error);

END_C
