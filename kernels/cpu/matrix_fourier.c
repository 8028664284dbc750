// The 2-D transform as 1-D ones along the rows and then the columns.
//
// KISS FFT works in floats. The frame is centred on its mean and scaled to [-1, 1] in doubles first, so that
// neither a large offset nor the numbers' size costs any accuracy.
#include <float.h>
#include <stdlib.h>

#include "kernels/cpu/fft.h"
#include "kernels/cpu/matrix_loops.h"
#include "kernels/matrix/backend.h"

enum { COLUMNS_TOGETHER = LINE_BYTES / sizeof(FftComplex), GRAIN_POINTS = 1 << 13 };

typedef struct {
    FourierPlan plan;
    Device *device;
    Fft *along_x, *along_y;
    FftComplex *spectrum; // rows × spectrum_columns, after the first pass
    FftComplex *scratch;
    size_t scratch_count; // for each thread

    const double *values; // of the present run, like those below
    double *out;
    double mean, spread;
} CpuFourier;

// Two real rows go through one transform as z = a + ib, and 2·A_k = Z_k + conj(Z_−k), 2i·B_k = Z_k −
// conj(Z_−k).
static void transform_row_pair(const CpuFourier *fourier, size_t row, FftComplex *z) {
    size_t n = fourier->plan.columns, half = spectrum_columns(n);
    bool paired = row + 1 < fourier->plan.rows;
    const double *a = fourier->values + row * n, *b = paired ? a + n : a;
    double mean = fourier->mean, scale = 0.5 / fourier->spread;
    for (size_t j = 0; j < n; j++)
        z[j] = (FftComplex){(float)((a[j] - mean) * scale), (float)((b[j] - mean) * scale)};
    fft_run(fourier->along_x, z, z + n);
    FftComplex *spectrum = fourier->spectrum + row * half;
    for (size_t k = 0; k < half; k++) {
        FftComplex plus = z[k], minus = z[k ? n - k : 0];
        spectrum[k] = (FftComplex){plus.r + minus.r, plus.i - minus.i};
        if (paired)
            spectrum[half + k] = (FftComplex){plus.i + minus.i, minus.r - plus.r};
    }
}

static void transform_rows(void *context, size_t first, size_t end, int thread) {
    const CpuFourier *fourier = context;
    for (size_t pair = first; pair < end; pair++)
        transform_row_pair(fourier, 2 * pair, fourier->scratch + (size_t)thread * fourier->scratch_count);
}

// Where frequency k, from 0 to n, goes once zero is in the middle.
static inline size_t centred(size_t k, size_t n) {
    return k + n / 2 < n ? k + n / 2 : k + n / 2 - n;
}

// The extra line keeps the columns in the scratch memory from competing for the same places in the cache.
static size_t column_pitch(size_t rows) {
    return rows + COLUMNS_TOGETHER;
}

static void write_magnitudes(const CpuFourier *fourier, const FftComplex *block, size_t first, size_t width) {
    size_t rows = fourier->plan.rows, columns = fourier->plan.columns;
    double scale = fourier->spread / (double)(rows * columns);
    for (size_t ky = 0; ky < rows; ky++) {
        double *row = fourier->out + centred(ky, rows) * columns;
        double *opposite_row = fourier->out + centred(rows - ky, rows) * columns;
        for (size_t kx = first; kx < first + width; kx++) {
            FftComplex z = block[(kx - first) * column_pitch(rows) + ky];
            double magnitude = scale * (double)sqrtf(z.r * z.r + z.i * z.i);
            row[centred(kx, columns)] = magnitude;
            if (kx > 0 && 2 * kx < columns)
                opposite_row[centred(columns - kx, columns)] = magnitude;
        }
    }
}

static void transform_columns(void *context, size_t first, size_t end, int thread) {
    const CpuFourier *fourier = context;
    size_t rows = fourier->plan.rows, half = spectrum_columns(fourier->plan.columns);
    FftComplex *scratch = fourier->scratch + (size_t)thread * fourier->scratch_count;
    FftComplex *block = scratch + fft_scratch_count(fourier->along_y);
    for (size_t column = first; column < end; column += COLUMNS_TOGETHER) {
        size_t width = smaller(COLUMNS_TOGETHER, end - column);
        for (size_t row = 0; row < rows; row++)
            for (size_t i = 0; i < width; i++)
                block[i * column_pitch(rows) + row] = fourier->spectrum[row * half + column + i];
        for (size_t i = 0; i < width; i++)
            fft_run(fourier->along_y, block + i * column_pitch(rows), scratch);
        write_magnitudes(fourier, block, column, width);
    }
}

static bool run(FourierPlan *plan, const double *values, double *out, Error *error) {
    CpuFourier *fourier = (CpuFourier *)plan;
    size_t rows = plan->rows, columns = plan->columns;
    FrameSurvey survey;
    if (!frame_survey(fourier->device, (MatrixFrame){values, rows, columns}, NULL, &survey, error))
        return false;
    fourier->values = values;
    fourier->out = out;
    fourier->mean = survey.mean;
    fourier->spread = fmax(survey.high - survey.low, DBL_MIN);

    Pool *pool = device_pool(fourier->device);
    pool_for(pool, (rows + 1) / 2, 1 + GRAIN_POINTS / columns, transform_rows, fourier);
    pool_for(pool, spectrum_columns(columns), COLUMNS_TOGETHER * (1 + GRAIN_POINTS / COLUMNS_TOGETHER / rows),
             transform_columns, fourier);
    out[rows / 2 * columns + columns / 2] = fabs(survey.mean);
    return true;
}

static void destroy(FourierPlan *plan) {
    CpuFourier *fourier = (CpuFourier *)plan;
    fft_destroy(fourier->along_x);
    fft_destroy(fourier->along_y);
    device_free(fourier->device, fourier->spectrum);
    device_free(fourier->device, fourier->scratch);
    free(fourier);
}

static bool prepare(CpuFourier *fourier, Error *error) {
    size_t rows = fourier->plan.rows, columns = fourier->plan.columns, half = spectrum_columns(columns);
    fourier->along_x = fft_create(columns, error);
    fourier->along_y = fourier->along_x ? fft_create(rows, error) : NULL;
    if (!fourier->along_y)
        return false;
    size_t for_rows = columns + fft_scratch_count(fourier->along_x);
    size_t for_columns =
        smaller(COLUMNS_TOGETHER, half) * column_pitch(rows) + fft_scratch_count(fourier->along_y);
    fourier->scratch_count = for_rows > for_columns ? for_rows : for_columns;
    size_t threads = (size_t)fourier->device->info.cores;
    fourier->scratch =
        device_allocate(fourier->device, threads * fourier->scratch_count * sizeof(FftComplex), error);
    if (fourier->scratch)
        fourier->spectrum = device_allocate(fourier->device, rows * half * sizeof(FftComplex), error);
    return fourier->spectrum != NULL;
}

FourierPlan *cpu_fourier_plan(Device *device, size_t rows, size_t columns, Error *error) {
    CpuFourier *fourier = malloc(sizeof *fourier);
    if (!fourier) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    *fourier = (CpuFourier){.plan = {rows, columns, run, destroy}, .device = device};
    if (prepare(fourier, error))
        return &fourier->plan;
    destroy(&fourier->plan);
    return NULL;
}
