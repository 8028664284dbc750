// Hands the calls of cells.h and extent.h to the device's back end.
#include "kernels/backend.h"
#include "kernels/frame/backends.h"

static const FrameBackend *backend_of(const Device *device) {
    return ON_DEVICE(device, &processor_frames, &gpu_frames);
}

bool cells_merge(Device *device, const Cells *cells, const Tile *tile, const void *packed, Error *error) {
    return backend_of(device)->merge(device, cells, tile, packed, error);
}

bool cells_resolve(Device *device, const Cells *cells, uint32_t finest_step, double *values, double *errors,
                   CellSummary *summary, Error *error) {
    return backend_of(device)->resolve(device, cells, finest_step, values, errors, summary, error);
}

bool extent_find(Device *device, const double *numbers, size_t count, Extent *extent, Error *error) {
    *extent = extent_empty();
    return count == 0 || backend_of(device)->extent(device, numbers, count, extent, error);
}

bool numbers_read(Device *device, const double *from, size_t count, size_t stride, double *to, Error *error) {
    if (count == 0)
        return true;
    if (stride == 1 || count == 1)
        return device_copy(device, to, from, count * sizeof *to, error);
    return backend_of(device)->read(device, from, count, stride, to, error);
}
