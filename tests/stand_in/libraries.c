// The driver, NVRTC and cuFFT, which the program opens by name. A module or a plan belongs to one GPU.
#include <cuda.h>
#include <cufft.h>
#include <string.h>

#include "kernels/model/batch.h"
#include "tests/stand_in/stand_in.h"

// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(readability-non-const-parameter)
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"

struct CUfunc_st {
    int gpu;
    const char *name;
};

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    *module = (CUmodule)(intptr_t)(current_gpu() + 1);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    static _Thread_local struct CUfunc_st found;
    found = (struct CUfunc_st){(int)(intptr_t)module - 1, name};
    *function = &found;
    return CUDA_SUCCESS;
}

// With a report that stays empty, a batch goes straight from its first stage to its last.
CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned blocks_y, unsigned blocks_z,
                        unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    if (function->gpu != current_gpu() || gpu_of_stream(stream) != current_gpu() || blocks == 0)
        return CUDA_ERROR_INVALID_HANDLE;
    const Batch *batch = arguments[0];
    bool jumps = batch->plan.method == METHOD_JUMPS;
    memory_in_kernel(batch->form);
    if (strcmp(function->name, jumps ? "tally" : "begin") == 0)
        solve_in_kernel(&batch->tile, batch->cells, jumps);
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult status, const char **text) {
    *text = cudaGetErrorString((cudaError_t)status);
    return CUDA_SUCCESS;
}

static int succeed(void) {
    return 0;
}

static int one_byte(void *program, size_t *size) {
    *size = 1;
    return 0;
}

static int write_byte(void *program, char *bytes) {
    *bytes = 0;
    return 0;
}

#define AS(function) __attribute__((alias(#function)))
int nvrtcCreateProgram(void) AS(succeed), nvrtcCompileProgram(void) AS(succeed),
    nvrtcDestroyProgram(void) AS(succeed);
int nvrtcGetProgramLogSize(void *, size_t *) AS(one_byte), nvrtcGetPTXSize(void *, size_t *) AS(one_byte),
    nvrtcGetCUBINSize(void *, size_t *) AS(one_byte);
int nvrtcGetProgramLog(void *, char *) AS(write_byte), nvrtcGetPTX(void *, char *) AS(write_byte),
    nvrtcGetCUBIN(void *, char *) AS(write_byte);

cufftResult cufftCreate(cufftHandle *plan) {
    *plan = current_gpu();
    return CUFFT_SUCCESS;
}

cufftResult cufftDestroy(cufftHandle plan) {
    return plan == current_gpu() ? CUFFT_SUCCESS : CUFFT_INVALID_DEVICE;
}

cufftResult cufftSetAutoAllocation(cufftHandle plan, int automatic) {
    return CUFFT_SUCCESS;
}

cufftResult cufftMakePlanMany64(cufftHandle plan, int rank, long long *sides, long long *in_sides,
                                long long in_stride, long long in_distance, long long *out_sides,
                                long long out_stride, long long out_distance, cufftType type, long long batch,
                                size_t *work_bytes) {
    *work_bytes = 1;
    return plan == current_gpu() ? CUFFT_SUCCESS : CUFFT_INVALID_DEVICE;
}

cufftResult cufftSetWorkArea(cufftHandle plan, void *area) {
    return plan == gpu_of_memory(area) ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}

cufftResult cufftSetStream(cufftHandle plan, cudaStream_t stream) {
    return plan == gpu_of_stream(stream) ? CUFFT_SUCCESS : CUFFT_INVALID_VALUE;
}

cufftResult cufftExecD2Z(cufftHandle plan, cufftDoubleReal *in, cufftDoubleComplex *out) {
    return plan == current_gpu() && plan == gpu_of_memory(in) && plan == gpu_of_memory(out)
               ? CUFFT_SUCCESS
               : CUFFT_EXEC_FAILED;
}

// NOLINTEND(readability-non-const-parameter)
// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)
