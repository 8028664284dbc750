// Merging, resolving and extents on a GPU.
#include <string.h>

#include "kernels/cuda/gpu.cuh"
#include "kernels/frame/backends.h"

enum { BLOCK = 256, BLOCKS_PER_MULTIPROCESSOR = 8 };

// A summary is reduced with atomicMax, as keys that start at zero: two extents, then the trajectories.
typedef unsigned long long SortKey;
enum { EXTENT_KEYS = 3, SUMMARY_KEYS = 2 * EXTENT_KEYS + 1 };
static const SortKey SIGN = 1ull << 63;

// Keys are in the order of their numbers.
static __device__ SortKey key_of(double number) {
    SortKey bits = (SortKey)__double_as_longlong(number);
    return bits & SIGN ? ~bits : bits | SIGN;
}

static double number_of(SortKey key) {
    SortKey bits = key & SIGN ? key & ~SIGN : ~key;
    double number;
    memcpy(&number, &bits, sizeof number);
    return number;
}

static Extent extent_of(const SortKey *keys) {
    return Extent{number_of(~keys[0]), number_of(keys[1]), number_of(~keys[2])};
}

// Every thread of the block calls it once. It adds the first KEYS keys of their summaries to the total.
template <int KEYS> static __device__ void reduce(const CellSummary &summary, SortKey *total) {
    __shared__ SortKey of_block[KEYS];
    const Extent &values = summary.values, &errors = summary.errors;
    const SortKey keys[SUMMARY_KEYS] = {~key_of(values.low),
                                        key_of(values.high),
                                        ~key_of(values.lowest_positive),
                                        ~key_of(errors.low),
                                        key_of(errors.high),
                                        ~key_of(errors.lowest_positive),
                                        ~(SortKey)summary.fewest_trajectories};
    if (threadIdx.x < KEYS)
        of_block[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll
    for (int k = 0; k < KEYS; k++) {
        SortKey key = keys[k];
        for (int apart = 16; apart > 0; apart /= 2)
            key = max(key, __shfl_xor_sync(~0u, key, apart));
        if (threadIdx.x % 32 == 0)
            atomicMax(&of_block[k], key);
    }
    __syncthreads();
    if (threadIdx.x < KEYS)
        atomicMax(&total[threadIdx.x], of_block[threadIdx.x]);
}

static __device__ size_t first_index() {
    return (size_t)blockIdx.x * BLOCK + threadIdx.x;
}

static __device__ size_t index_step() {
    return (size_t)gridDim.x * BLOCK;
}

static __global__ void merge_cells(Cells cells, Tile tile, const void *packed) {
    for (size_t at = first_index(); at < tile.count; at += index_step())
        cell_merge(&cells, cells_index(&cells, tile_point(&tile, (uint32_t)at)), packed, at);
}

static __global__ void resolve_cells(Cells cells, uint32_t finest_step, double *values, double *errors,
                                     SortKey *total) {
    CellSummary summary = summary_empty();
    for (size_t at = first_index(); at < cells_count(&cells); at += index_step()) {
        uint32_t y = (uint32_t)at / cells.columns, x = (uint32_t)at - y * cells.columns;
        Estimate estimate = cell_estimate(&cells, cells_source(&cells, finest_step, x, y), &summary);
        values[at] = estimate.value;
        if (cells.tallies)
            errors[at] = estimate.error;
    }
    reduce<SUMMARY_KEYS>(summary, total);
}

static __global__ void survey_numbers(const double *__restrict__ numbers, size_t count, SortKey *total) {
    CellSummary summary = summary_empty();
#pragma unroll 4
    for (size_t at = first_index(); at < count; at += index_step())
        extent_include(&summary.values, numbers[at]);
    reduce<EXTENT_KEYS>(summary, total);
}

static unsigned blocks_for(const Device *device, size_t count) {
    size_t wanted = (count + BLOCK - 1) / BLOCK,
           most = (size_t)device->info.cores * BLOCKS_PER_MULTIPROCESSOR;
    return (unsigned)(wanted < most ? wanted : most);
}

// Calls `launch` with room for a summary's keys, and reads them back.
template <typename Launch> static bool summarise(Device *device, SortKey *keys, Launch launch, Error *error) {
    const size_t bytes = SUMMARY_KEYS * sizeof(SortKey);
    SortKey *total = (SortKey *)device_allocate(device, bytes, error);
    bool done = total && device_clear(device, total, bytes, error);
    if (done) {
        launch(gpu_enter(device)->stream, total);
        done = cuda_succeeded(cudaGetLastError(), "reading a map", error) &&
               device_copy(device, keys, total, bytes, error);
    }
    device_free(device, total);
    return done;
}

static bool merge(Device *device, const Cells *cells, const Tile *tile, const void *packed, Error *error) {
    cudaStream_t stream = gpu_enter(device)->stream;
    merge_cells<<<blocks_for(device, tile->count), BLOCK, 0, stream>>>(*cells, *tile, packed);
    return cuda_succeeded(cudaGetLastError(), "merging a tile", error) && device_wait(device, error);
}

static bool resolve(Device *device, const Cells *cells, uint32_t finest_step, double *values, double *errors,
                    CellSummary *summary, Error *error) {
    SortKey keys[SUMMARY_KEYS];
    auto launch = [&](cudaStream_t stream, SortKey *total) {
        resolve_cells<<<blocks_for(device, cells_count(cells)), BLOCK, 0, stream>>>(*cells, finest_step,
                                                                                    values, errors, total);
    };
    if (!summarise(device, keys, launch, error))
        return false;
    *summary = CellSummary{extent_of(keys), extent_of(keys + EXTENT_KEYS), (uint32_t)~keys[2 * EXTENT_KEYS]};
    return true;
}

static bool survey(Device *device, const double *numbers, size_t count, Extent *extent, Error *error) {
    SortKey keys[SUMMARY_KEYS];
    auto launch = [&](cudaStream_t stream, SortKey *total) {
        survey_numbers<<<blocks_for(device, count), BLOCK, 0, stream>>>(numbers, count, total);
    };
    if (!summarise(device, keys, launch, error))
        return false;
    *extent = extent_of(keys);
    return true;
}

static bool read_strided(Device *device, const double *from, size_t count, size_t stride, double *to,
                         Error *error) {
    cudaError_t status = cudaMemcpy2DAsync(to, sizeof *to, from, stride * sizeof *from, sizeof *to, count,
                                           cudaMemcpyDeviceToHost, gpu_enter(device)->stream);
    return cuda_succeeded(status, "reading a map", error) && device_wait(device, error);
}

const FrameBackend gpu_frames = {merge, resolve, survey, read_strided};
