// What the matrix kernels ask of kernels/cpu/ and kernels/cuda/.
#pragma once

#include "kernels/backend.h"
#include "kernels/matrix/elementwise.h"
#include "kernels/matrix/filter.h"

BEGIN_C

typedef struct {
    const void *in;
    void *out;
    size_t rows, columns; // of the input
    size_t element_bytes;
} Transpose;

bool cpu_elementwise(Device *device, const Elementwise *call, Error *error);
bool gpu_elementwise(Device *device, const Elementwise *call, Error *error);
bool cpu_transpose(Device *device, const Transpose *call, Error *error);
bool gpu_transpose(Device *device, const Transpose *call, Error *error);
bool cpu_filter(Device *device, const Filter *filter, Error *error);
bool gpu_filter(Device *device, const Filter *filter, Error *error);
// `parts` is in the host's memory.
bool cpu_survey(Device *device, const SurveyRequest *request, FrameSurvey parts[SURVEY_PARTS], Error *error);
bool gpu_survey(Device *device, const SurveyRequest *request, FrameSurvey parts[SURVEY_PARTS], Error *error);

double gpu_clock_rate(Device *device);

// A transform of one shape on one device: the first member of each back end's own structure.
typedef struct FourierPlan FourierPlan;
struct FourierPlan {
    size_t rows, columns;
    bool (*run)(FourierPlan *plan, const double *values, double *out, Error *error);
    void (*destroy)(FourierPlan *plan);
};

FourierPlan *cpu_fourier_plan(Device *device, size_t rows, size_t columns, Error *error);
FourierPlan *gpu_fourier_plan(Device *device, size_t rows, size_t columns, Error *error);
// Loads cuFFT on the first call. NULL if that worked, or else the reason.
const char *gpu_fourier_missing(void);

// A real input's spectrum is symmetric about zero, so only this many of its columns are computed.
PORTABLE size_t spectrum_columns(size_t columns) {
    return columns / 2 + 1;
}

END_C
