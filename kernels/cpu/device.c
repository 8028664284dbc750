// The processors as a Device.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/backend.h"
#include "kernels/cpu/isa.h"
#include "kernels/cpu/machine.h"
#include "kernels/cpu/pool.h"

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

typedef struct {
    Device device;
    Pool *pool;
} Processors;

Pool *device_pool(Device *device) {
    return ((Processors *)device)->pool;
}

static void close_processors(Device *device) {
    pool_destroy(device_pool(device));
    free(device);
}

void *host_allocate(size_t bytes, Error *error) {
    // Huge pages save most of the cost of first touching a large map.
    bool large = bytes >= 2 * HUGE_PAGE;
    void *memory = NULL;
    if ((large && bytes > physical_memory()) ||
        posix_memalign(&memory, large ? HUGE_PAGE : CACHE_LINE, bytes)) {
        error_set(error, STATUS_FAILED, "out of memory: %.0f MB more are needed", (double)bytes / 1e6);
        return NULL;
    }
    if (large)
        ask_for_huge_pages(memory, bytes);
    return memory;
}

static void *allocate(Device *device, size_t bytes, Error *error) {
    (void)device;
    return host_allocate(bytes, error);
}

static void release(Device *device, void *memory) {
    (void)device;
    free(memory);
}

static bool clear(Device *device, void *memory, size_t bytes, Error *error) {
    (void)device, (void)error;
    memset(memory, 0, bytes);
    return true;
}

static bool copy(Device *device, void *to, const void *from, size_t bytes, Error *error) {
    (void)device, (void)error;
    memcpy(to, from, bytes);
    return true;
}

static bool nothing_to_wait_for(Device *device, Error *error) {
    (void)device, (void)error;
    return true;
}

static void name_processors(char *name, size_t size) {
    char model[MODEL_NAME_SIZE] = "processor";
    read_processor_model(model);
    snprintf(name, size, "%s (%s)", model, isa_name(isa_in_use()));
}

Device *device_open_processors(int threads, Error *error) {
    static const DeviceBackend backend = {close_processors,   allocate, release, clear, copy,
                                          nothing_to_wait_for};
    Processors *processors = calloc(1, sizeof *processors);
    if (!processors) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    processors->pool = pool_create(threads, error);
    if (!processors->pool) {
        free(processors);
        return NULL;
    }
    Device *device = &processors->device;
    device->backend = &backend;
    device->info.gpu = HOST_MEMORY;
    device->info.cores = threads;
    device->info.memory_bytes = physical_memory();
    name_processors(device->info.name, sizeof device->info.name);
    return device;
}
