#include "kernels/cuda/gpu.cuh"
#include "kernels/matrix/backend.h"

enum { THREADS = 256 };

static __global__ void filter_points(Filter filter) {
    size_t i = (size_t)blockIdx.x * THREADS + threadIdx.x;
    if (i < filter.rows * filter.columns)
        filter.out[i] = filter_point(&filter, i / filter.columns, i % filter.columns);
}

bool gpu_filter(Device *device, const Filter *filter, Error *error) {
    unsigned blocks = (unsigned)((filter->rows * filter->columns + THREADS - 1) / THREADS);
    filter_points<<<blocks, THREADS, 0, gpu_enter(device)->stream>>>(*filter);
    return cuda_succeeded(cudaGetLastError(), "starting to process a frame", error);
}

// A block for each part. The order of the sums is fixed, so every run gives the same bits.
static __global__ void survey_parts(SurveyRequest request, FrameSurvey *parts) {
    __shared__ FrameSurvey found[THREADS];
    const size_t columns = request.frame.columns, count = request.frame.rows * columns;
    FrameSurvey survey = survey_of_nothing();
    for (size_t i = blockIdx.x * THREADS + threadIdx.x; i < count; i += gridDim.x * THREADS)
        survey = survey_add(survey, &request, i / columns, i % columns);
    found[threadIdx.x] = survey;
    for (unsigned half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            found[threadIdx.x] = survey_merge(found[threadIdx.x], found[threadIdx.x + half]);
    }
    if (threadIdx.x == 0)
        parts[blockIdx.x] = found[0];
}

bool gpu_survey(Device *device, const SurveyRequest *request, FrameSurvey parts[SURVEY_PARTS], Error *error) {
    size_t bytes = SURVEY_PARTS * sizeof(FrameSurvey);
    FrameSurvey *on_gpu = (FrameSurvey *)device_allocate(device, bytes, error);
    if (!on_gpu)
        return false;
    survey_parts<<<SURVEY_PARTS, THREADS, 0, gpu_enter(device)->stream>>>(*request, on_gpu);
    bool done = cuda_succeeded(cudaGetLastError(), "starting to survey a frame", error) &&
                device_copy(device, parts, on_gpu, bytes, error);
    device_free(device, on_gpu);
    return done;
}
