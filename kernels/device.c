#include "kernels/backend.h"

#if !HAVE_CUDA
int gpu_count(Error *why_none) {
    error_set(why_none, STATUS_FAILED, "no GPU can be used: this qfringe was built without CUDA");
    return 0;
}

bool gpu_check_kind(int gpu, Error *error) {
    return gpu < gpu_count(error);
}

bool gpu_check(int gpu, Error *error) {
    return gpu_check_kind(gpu, error);
}

Device *device_open_gpu(int gpu, Error *error) {
    (void)gpu;
    gpu_count(error);
    return NULL;
}
#endif

void device_close(Device *device) {
    if (device)
        device->backend->close(device);
}

const DeviceInfo *device_info(const Device *device) {
    return &device->info;
}

void device_forbid_compiling(Device *device, bool forbidden) {
    device->may_not_compile = forbidden;
}

void *device_allocate(Device *device, size_t bytes, Error *error) {
    return device->backend->allocate(device, bytes ? bytes : 1, error);
}

void device_free(Device *device, void *memory) {
    if (memory)
        device->backend->free(device, memory);
}

bool device_clear(Device *device, void *memory, size_t bytes, Error *error) {
    return device->backend->clear(device, memory, bytes, error);
}

bool device_copy(Device *device, void *to, const void *from, size_t bytes, Error *error) {
    return device->backend->copy(device, to, from, bytes, error);
}

bool device_wait(Device *device, Error *error) {
    return device->backend->wait(device, error);
}
