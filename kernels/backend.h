// The inside of a Device, for the code in kernels/ alone.
#pragma once

#include "kernels/device.h"

typedef struct {
    void (*close)(Device *device);
    void *(*allocate)(Device *device, size_t bytes, Error *error);
    void (*free)(Device *device, void *memory);
    bool (*clear)(Device *device, void *memory, size_t bytes, Error *error);
    bool (*copy)(Device *device, void *to, const void *from, size_t bytes, Error *error);
    bool (*wait)(Device *device, Error *error);
} DeviceBackend;

// The first member of each back end's own structure.
struct Device {
    const DeviceBackend *backend;
    DeviceInfo info;
    bool may_not_compile;
};

// Picks between two back ends' implementations; the GPU's need not exist in a build without CUDA.
#if HAVE_CUDA
#define ON_DEVICE(device, on_processors, on_gpu)                                                             \
    ((device)->info.gpu == HOST_MEMORY ? (on_processors) : (on_gpu))
#else
#define ON_DEVICE(device, on_processors, on_gpu) ((void)(device), (on_processors))
#endif
