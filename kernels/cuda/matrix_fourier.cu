// The 2-D transform by cuFFT, in double precision. The library is large and optional, so it is loaded on
// first use.
#include <cufft.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/cuda/gpu.cuh"
#include "kernels/cuda/library.h"
#include "kernels/matrix/backend.h"

enum { THREADS = 256 };

#define CUFFT_FUNCTIONS(X)                                                                                   \
    X(Create) X(Destroy) X(SetAutoAllocation) X(MakePlanMany64) X(SetWorkArea) X(SetStream) X(ExecD2Z)

struct Cufft {
#define DECLARE(name) decltype(&cufft##name) name;
    CUFFT_FUNCTIONS(DECLARE)
    char missing[600]; // empty once it is loaded
};

static Cufft load_cufft(void) {
    Cufft loaded = {};
    Error cause = {STATUS_FAILED, "the library found lacks its calls"};
    void *library = cuda_library_open(LIBRARY_CUFFT, driver_major(), &cause);
#define FIND(name) &&(loaded.name = (decltype(loaded.name))dlsym(library, "cufft" #name))
    if (!(library CUFFT_FUNCTIONS(FIND)))
        snprintf(loaded.missing, sizeof loaded.missing,
                 "Fourier transforms run on the processors, because cuFFT did not load: %.400s; install it, "
                 "or set QFRINGE_CUFFT to its path",
                 cause.message);
    return loaded;
}

static const Cufft &cufft(void) {
    static const Cufft loaded = load_cufft();
    return loaded;
}

const char *gpu_fourier_missing(void) {
    return cufft().missing[0] ? cufft().missing : NULL;
}

static bool cufft_succeeded(cufftResult status, Error *error) {
    if (status == CUFFT_ALLOC_FAILED)
        return error_set(error, STATUS_FAILED, "the GPU has too little memory for this Fourier transform");
    return status == CUFFT_SUCCESS ||
           error_set(error, STATUS_FAILED, "cuFFT failed with status %d; try --device cpu", (int)status);
}

struct GpuFourier {
    FourierPlan plan;
    Device *device;
    bool has_handle;
    cufftHandle handle;
    void *work_area;
    double *input; // cuFFT may overwrite its input, and wants it aligned
    double2 *spectrum;
};

static __global__ void write_magnitudes(const double2 *spectrum, double *out, size_t rows, size_t columns) {
    size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i >= rows * columns)
        return;
    ptrdiff_t ky = (ptrdiff_t)(i / columns - rows / 2), kx = (ptrdiff_t)(i % columns - columns / 2);
    if (kx < 0)
        kx = -kx, ky = -ky;
    double2 z = spectrum[(ky < 0 ? ky + rows : ky) * spectrum_columns(columns) + kx];
    out[i] = hypot(z.x, z.y) / (double)(rows * columns);
}

static bool run(FourierPlan *plan, const double *values, double *out, Error *error) {
    const GpuFourier *fourier = (GpuFourier *)plan;
    const char *doing = "starting a Fourier transform";
    cudaStream_t stream = gpu_enter(fourier->device)->stream;
    size_t count = plan->rows * plan->columns;
    if (!cuda_succeeded(
            cudaMemcpyAsync(fourier->input, values, count * sizeof(double), cudaMemcpyDeviceToDevice, stream),
            doing, error) ||
        !cufft_succeeded(cufft().ExecD2Z(fourier->handle, fourier->input, fourier->spectrum), error))
        return false;
    write_magnitudes<<<(unsigned)((count + THREADS - 1) / THREADS), THREADS, 0, stream>>>(
        fourier->spectrum, out, plan->rows, plan->columns);
    return cuda_succeeded(cudaGetLastError(), doing, error);
}

static void destroy(FourierPlan *plan) {
    GpuFourier *fourier = (GpuFourier *)plan;
    cudaStreamSynchronize(gpu_enter(fourier->device)->stream);
    if (fourier->has_handle)
        cufft().Destroy(fourier->handle);
    device_free(fourier->device, fourier->work_area);
    device_free(fourier->device, fourier->input);
    device_free(fourier->device, fourier->spectrum);
    free(fourier);
}

static bool prepare(GpuFourier *fourier, Error *error) {
    Device *device = fourier->device;
    cudaStream_t stream = gpu_enter(device)->stream;
    size_t rows = fourier->plan.rows, columns = fourier->plan.columns, work_bytes = 0;
    long long sides[] = {(long long)rows, (long long)columns};
    int rank = rows > 1 ? 2 : 1;
    fourier->has_handle = cufft_succeeded(cufft().Create(&fourier->handle), error);
    cufftHandle handle = fourier->handle;
    return fourier->has_handle && cufft_succeeded(cufft().SetAutoAllocation(handle, 0), error) &&
           cufft_succeeded(cufft().MakePlanMany64(handle, rank, sides + 2 - rank, NULL, 1, 0, NULL, 1, 0,
                                                  CUFFT_D2Z, 1, &work_bytes),
                           error) &&
           (fourier->work_area = device_allocate(device, work_bytes, error)) &&
           (fourier->input = (double *)device_allocate(device, rows * columns * sizeof(double), error)) &&
           (fourier->spectrum = (double2 *)device_allocate(
                device, rows * spectrum_columns(columns) * sizeof(double2), error)) &&
           cufft_succeeded(cufft().SetWorkArea(handle, fourier->work_area), error) &&
           cufft_succeeded(cufft().SetStream(handle, stream), error);
}

FourierPlan *gpu_fourier_plan(Device *device, size_t rows, size_t columns, Error *error) {
    GpuFourier *fourier = (GpuFourier *)calloc(1, sizeof *fourier);
    if (!fourier) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    fourier->plan = {rows, columns, run, destroy};
    fourier->device = device;
    if (prepare(fourier, error))
        return &fourier->plan;
    destroy(&fourier->plan);
    return NULL;
}
