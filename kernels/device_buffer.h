// Memory that a solver keeps from tile to tile. Where `gpu` is NULL it is the host's, and any thread may ask
// for it.
#pragma once

#include "kernels/device.h"
#include "kernels/growing_array.h"

BEGIN_C

// All zero is an empty one.
typedef struct {
    void *memory;
    size_t bytes;
} DeviceBuffer;

static inline size_t aligned_bytes(size_t bytes) {
    return (bytes + 63) / 64 * 64;
}

// Returns at least so many bytes. If it has to grow, what it held is lost.
void *buffer_reserve(Device *gpu, DeviceBuffer *buffer, size_t bytes, Error *error);
void buffer_release(Device *gpu, DeviceBuffer *buffer);
// Gives the places where the device can read some of the host's arrays. They go to a GPU in one copy.
bool buffer_publish(Device *gpu, DeviceBuffer *buffer, const GrowingArray *arrays, int count,
                    const void **places, Error *error);

bool buffer_copy(Device *gpu, void *to, const void *from, size_t bytes, Error *error);
bool buffer_clear(Device *gpu, void *memory, size_t bytes, Error *error);

END_C
