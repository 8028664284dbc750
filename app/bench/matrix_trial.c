#include "app/bench/matrix_trial.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "app/bench/bench.h"
#include "kernels/clock.h"

enum { MOST_BATCHES = 9, CHECKED_ELEMENTS = 1000, SHIFT_BY = 3 };
static const float SCALAR = 0.75F;
// A batch of launches is long enough to hide the wait at its end. Slow trials stop early.
static const double BATCH_SECONDS = 1.2e-3, TRIAL_SECONDS = 0.15;

typedef struct {
    float *in; // both inputs of a kernel on floats; their bits are also one input of ordinary doubles
    float *out;
} Buffers;

struct Workbench {
    Device *device;
    bool on_gpu, quick;
    Buffers host, resident;
};

typedef struct {
    const Workbench *bench;
    const TrialKernel *kernel;
    MatrixWork work;
    Fourier *fourier;
} MatrixTrial;

static void fill_randomly(float *numbers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = (i + 1) * 0x9E3779B97F4A7C15U;
        bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9U;
        numbers[i] = 0.25F + (float)(int32_t)(bits >> 41) * 0x1p-23F;
    }
}

Workbench *workbench_create(Device *device, size_t elements, bool quick, Error *error) {
    size_t bytes = elements * sizeof(double);
    Workbench *bench = g_new0(Workbench, 1);
    *bench = (Workbench){.device = device, .on_gpu = device_info(device)->gpu != HOST_MEMORY, .quick = quick};
    Buffers *resident = &bench->resident;
    if ((resident->in = device_allocate(device, bytes, error)) &&
        (resident->out = device_allocate(device, bytes, error))) {
        bench->host = bench->on_gpu ? (Buffers){g_malloc(bytes), g_malloc(bytes)} : *resident;
        fill_randomly(bench->host.in, 2 * elements);
        if (!bench->on_gpu || device_copy(device, resident->in, bench->host.in, bytes, error))
            return bench;
    }
    workbench_destroy(bench);
    return NULL;
}

void workbench_destroy(Workbench *bench) {
    if (!bench)
        return;
    device_free(bench->device, bench->resident.in);
    device_free(bench->device, bench->resident.out);
    if (bench->on_gpu) {
        g_free(bench->host.in);
        g_free(bench->host.out);
    }
    g_free(bench);
}

static size_t elements_of(const MatrixTrial *trial) {
    return trial->work.rows * trial->work.columns;
}

static bool run_resident(const MatrixTrial *trial, Error *error) {
    Buffers on = trial->bench->resident;
    MatrixFrame frame = {(const double *)on.in, trial->work.rows, trial->work.columns};
    return trial->fourier ? fourier_magnitude(trial->fourier, frame, (double *)on.out, error)
                          : matrix_apply(trial->bench->device, &trial->work, on.in,
                                         on.in + elements_of(trial), on.out, error);
}

static bool run_with_transfer(const MatrixTrial *trial, Error *error) {
    const Workbench *bench = trial->bench;
    size_t in_bytes = matrix_input_bytes(&trial->work) * (size_t)matrix_input_count(trial->work.op);
    return device_copy(bench->device, bench->resident.in, bench->host.in, in_bytes, error) &&
           run_resident(trial, error) &&
           device_copy(bench->device, bench->host.out, bench->resident.out, matrix_output_bytes(&trial->work),
                       error);
}

static uint32_t bits_of(const float *number) {
    uint32_t bits;
    memcpy(&bits, number, sizeof bits);
    return bits;
}

static bool element_is_right(const MatrixTrial *trial, size_t i) {
    const float *a = trial->bench->host.in, *b = a + elements_of(trial), *out = trial->bench->host.out;
    size_t rows = trial->work.rows, columns = trial->work.columns;
    switch (trial->work.op) {
    case MATRIX_TRANSPOSE: return out[i % columns * rows + i / columns] == a[i];
    case MATRIX_MULTIPLY: return out[i] == a[i] * b[i];
    case MATRIX_ADD: return out[i] == a[i] + b[i];
    case MATRIX_SUBTRACT: return out[i] == a[i] - b[i];
    case MATRIX_SCALE: return out[i] == a[i] * SCALAR;
    case MATRIX_THRESHOLD: return ((const uint8_t *)out)[i] == (a[i] > SCALAR);
    case MATRIX_OR: return bits_of(out + i) == (bits_of(a + i) | bits_of(b + i));
    case MATRIX_SHIFT: return (uint8_t)bits_of(out + i) == (uint8_t)(bits_of(a + i) + SHIFT_BY);
    default: return out[i] == a[i];
    }
}

// Parseval's theorem: the squared magnitudes add up to the mean square of the input.
static bool power_is_kept(const MatrixTrial *trial) {
    const double *in = (const double *)trial->bench->host.in, *out = (const double *)trial->bench->host.out;
    double before = 0, after = 0;
    for (size_t i = 0; i < elements_of(trial); i++) {
        before += in[i] * in[i];
        after += out[i] * out[i];
    }
    return fabs(after * (double)elements_of(trial) / before - 1) < 1e-5;
}

static bool check(const MatrixTrial *trial, Error *error) {
    if (!(trial->bench->on_gpu ? run_with_transfer : run_resident)(trial, error))
        return false;
    bool right = !trial->fourier || power_is_kept(trial);
    for (size_t k = 0; right && !trial->fourier && k <= CHECKED_ELEMENTS; k++)
        right = element_is_right(trial, (elements_of(trial) - 1) * k / CHECKED_ELEMENTS);
    return right ||
           error_set(error, STATUS_FAILED, "%s gave a wrong result for %zu×%zu on %s", trial->kernel->name,
                     trial->work.rows, trial->work.columns, device_info(trial->bench->device)->name);
}

// The median over batches of the time that one run takes.
static bool measure(const MatrixTrial *trial, bool (*run)(const MatrixTrial *, Error *), double *seconds,
                    Error *error) {
    double times[MOST_BATCHES], end = clock_seconds() + TRIAL_SECONDS;
    size_t batches = 0, runs = 1;
    while (batches == 0 || (batches < MOST_BATCHES && !trial->bench->quick && clock_seconds() < end)) {
        double start = clock_seconds();
        for (size_t i = 0; i < runs; i++)
            if (!run(trial, error))
                return false;
        if (!device_wait(trial->bench->device, error))
            return false;
        double elapsed = clock_seconds() - start;
        if (elapsed < BATCH_SECONDS && !trial->bench->quick)
            runs *= 2;
        else
            times[batches++] = elapsed / (double)runs;
    }
    *seconds = percentile(times, batches, 0.5);
    return true;
}

bool workbench_try(Workbench *bench, const TrialKernel *kernel, size_t rows, size_t columns,
                   TrialTimes *times, Error *error) {
    MatrixWork work = {kernel->op, kernel->fourier ? ELEMENT_DOUBLE : ELEMENT_FLOAT, rows, columns,
                       kernel->op == MATRIX_SHIFT ? SHIFT_BY : (double)SCALAR};
    MatrixTrial trial = {bench, kernel, work, kernel->fourier ? fourier_create(bench->device, error) : NULL};
    if (kernel->fourier && !trial.fourier)
        return false;
    times->bytes =
        (double)matrix_input_bytes(&work) * matrix_input_count(work.op) + (double)matrix_output_bytes(&work);
    times->transfer_seconds = NAN;
    bool done = check(&trial, error) && measure(&trial, run_resident, &times->seconds, error) &&
                (!bench->on_gpu || measure(&trial, run_with_transfer, &times->transfer_seconds, error));
    fourier_destroy(trial.fourier);
    return done;
}
