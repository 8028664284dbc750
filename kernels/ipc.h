// GPU memory that other processes on the same host can map: CUDA IPC. The Device must be a GPU.
#pragma once

#include "kernels/device.h"

BEGIN_C

typedef struct {
    char bytes[64];
} IpcHandle;

// Every process that mapped it must unmap it before its owner frees it.
void *ipc_allocate(Device *device, size_t bytes, IpcHandle *handle, Error *error);
void ipc_free(Device *device, void *memory);
void *ipc_map(Device *device, const IpcHandle *handle, Error *error);
void ipc_unmap(Device *device, void *memory);

// Queues a copy, which device_wait finishes.
bool ipc_start_copy(Device *device, void *to, const void *from, size_t bytes, Error *error);

END_C
