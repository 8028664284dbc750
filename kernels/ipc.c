// Without CUDA no GPU can be opened, so there is no memory to share.
#include "kernels/ipc.h"

#if !HAVE_CUDA
void *ipc_allocate(Device *device, size_t bytes, IpcHandle *handle, Error *error) {
    (void)bytes;
    return ipc_map(device, handle, error);
}

void ipc_free(Device *device, void *memory) {
    (void)device, (void)memory;
}

void *ipc_map(Device *device, const IpcHandle *handle, Error *error) {
    (void)device, (void)handle;
    gpu_count(error);
    return NULL;
}

void ipc_unmap(Device *device, void *memory) {
    (void)device, (void)memory;
}

bool ipc_start_copy(Device *device, void *to, const void *from, size_t bytes, Error *error) {
    return device_copy(device, to, from, bytes, error);
}
#endif
