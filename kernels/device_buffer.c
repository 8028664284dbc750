#include "kernels/device_buffer.h"

void buffer_release(Device *gpu, DeviceBuffer *buffer) {
    if (gpu)
        device_free(gpu, buffer->memory);
    else
        free(buffer->memory);
    *buffer = (DeviceBuffer){0};
}

void *buffer_reserve(Device *gpu, DeviceBuffer *buffer, size_t bytes, Error *error) {
    if (!buffer->memory || buffer->bytes < bytes) {
        buffer_release(gpu, buffer);
        *buffer =
            (DeviceBuffer){gpu ? device_allocate(gpu, bytes, error) : host_allocate(bytes, error), bytes};
    }
    return buffer->memory;
}

bool buffer_publish(Device *gpu, DeviceBuffer *buffer, const GrowingArray *arrays, int count,
                    const void **places, Error *error) {
    GrowingArray joined = {0};
    for (int a = 0; a < count; a++) {
        void *room = gpu ? array_grow(&joined, aligned_bytes(arrays[a].bytes + 1)) : NULL;
        if (room && arrays[a].bytes)
            memcpy(room, arrays[a].data, arrays[a].bytes);
        places[a] = arrays[a].data;
    }
    if (!gpu)
        return true;
    char *memory =
        joined.failed ? (error_out_of_memory(error), NULL) : buffer_reserve(gpu, buffer, joined.bytes, error);
    bool copied = memory && device_copy(gpu, memory, joined.data, joined.bytes, error);
    for (int a = 0; copied && a < count; memory += aligned_bytes(arrays[a++].bytes + 1))
        places[a] = memory;
    free(joined.data);
    return copied;
}

bool buffer_copy(Device *gpu, void *to, const void *from, size_t bytes, Error *error) {
    return gpu ? device_copy(gpu, to, from, bytes, error) : memcpy(to, from, bytes) != NULL;
}

bool buffer_clear(Device *gpu, void *memory, size_t bytes, Error *error) {
    return gpu ? device_clear(gpu, memory, bytes, error) : memset(memory, 0, bytes) != NULL;
}
