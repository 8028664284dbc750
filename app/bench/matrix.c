// The matrix section of `qfringe bench`: every kernel on every device, from 32×32 to 16384×16384.
#include <glib.h>
#include <math.h>

#include "app/bench/bench.h"
#include "app/bench/matrix_trial.h"
#include "app/running.h"
#include "kernels/matrix/cycles.h"
#include "sim/evaluator/devices.h"
#include "sim/result/memory.h"

// The sides double from one size to the next.
enum { SMALLEST_SIDE = 32, SIZES = 10, QUICK_SIZES = 3 };

static const TrialKernel kernels[] = {
    {"copy", MATRIX_COPY, false}, // first, since the others are compared with it
    {"transpose", MATRIX_TRANSPOSE, false},
    {"multiply", MATRIX_MULTIPLY, false},
    {"add", MATRIX_ADD, false},
    {"subtract", MATRIX_SUBTRACT, false},
    {"scale", MATRIX_SCALE, false},
    {"threshold", MATRIX_THRESHOLD, false},
    {"or", MATRIX_OR, false},
    {"shift", MATRIX_SHIFT, false},
    {"fourier", MATRIX_COPY, true},
};
enum { KERNELS = COUNT_OF(kernels), FOURIER = KERNELS - 1 };

typedef struct {
    DeviceInfo info;
    char label[32];
    double clock_rate;
    int sizes; // that fitted in memory
    TrialTimes times[KERNELS][SIZES];
    size_t prime_side, even_side;
    TrialTimes prime, even; // transforms of those sides
} DeviceTimes;

static size_t side_of(int size) {
    return (size_t)SMALLEST_SIDE << size;
}

static size_t elements_of(int size) {
    return side_of(size) * side_of(size);
}

static bool measure_device(const Bench *bench, Device *device, DeviceTimes *found, Error *error) {
    found->info = *device_info(device);
    bool on_gpu = found->info.gpu != HOST_MEMORY;
    g_snprintf(found->label, sizeof found->label, on_gpu ? "gpu:%d" : "cpu", found->info.gpu);
    found->clock_rate = device_clock_rate(device);
    uint64_t room = MIN(memory_at_hand(), found->info.memory_bytes);
    found->sizes = bench->quick ? QUICK_SIZES : SIZES;
    while (found->sizes > 1 && elements_of(found->sizes - 1) * WORKBENCH_BYTES_AN_ELEMENT > room)
        found->sizes--;
    found->prime_side = bench->quick ? 127 : 2039;
    found->even_side = bench->quick ? 128 : 2048;

    size_t most = MAX(elements_of(found->sizes - 1), found->even_side * found->even_side);
    Workbench *workbench = workbench_create(device, most, bench->quick, error);
    bool going = workbench != NULL;
    for (int size = 0; going && size < found->sizes; size++)
        for (int k = 0; going && k < KERNELS; k++)
            going = workbench_try(workbench, &kernels[k], side_of(size), side_of(size),
                                  &found->times[k][size], error);
    const TrialKernel *fourier = &kernels[FOURIER];
    going = going &&
            workbench_try(workbench, fourier, found->prime_side, found->prime_side, &found->prime, error) &&
            workbench_try(workbench, fourier, found->even_side, found->even_side, &found->even, error);
    workbench_destroy(workbench);
    return going;
}

static void report_devices(Report *report, const DeviceTimes *devices, int count) {
    report_table(report, "Matrix devices",
                 (const char *[]){"device", "name", "cores", "clock_ghz", "most_elements", NULL});
    for (const DeviceTimes *device = devices; device < devices + count; device++) {
        report_text(report, device->label);
        report_text(report, device->info.name);
        report_number(report, device->info.cores);
        report_number(report, device->clock_rate / 1e9);
        report_number(report, (double)elements_of(device->sizes - 1));
    }
}

static void report_rates(Report *report, const DeviceTimes *device, int kernel, int size, double seconds) {
    const TrialTimes *copy = &device->times[0][size];
    double per_element = seconds / (double)elements_of(size),
           rate = device->times[kernel][size].bytes / seconds;
    report_text(report, device->label);
    report_text(report, kernels[kernel].name);
    report_number(report, (double)elements_of(size));
    report_number(report, 1e9 * per_element);
    report_number(report, device->clock_rate * per_element);
    report_number(report, rate / 1e9);
    report_number(report, rate / (copy->bytes / copy->seconds));
}

static void report_kernels(Report *report, const DeviceTimes *devices, int count, bool with_transfer) {
    report_table(report, with_transfer ? "Matrix kernels with the transfer" : "Matrix kernels",
                 (const char *[]){"device", "kernel", "elements", "ns_per_element", "cycles_per_element",
                                  "gb_per_s", "share_of_copy", NULL});
    for (const DeviceTimes *device = devices; device < devices + count; device++)
        for (int k = 0; k < KERNELS; k++)
            for (int size = 0; size < device->sizes; size++) {
                const TrialTimes *times = &device->times[k][size];
                report_rates(report, device, k, size,
                             with_transfer ? times->transfer_seconds : times->seconds);
            }
}

// The smallest size from which the GPU stays ahead, or NaN if it is behind at the largest.
static double winning_size(const DeviceTimes *gpu, const DeviceTimes *cpu, int kernel, bool with_transfer) {
    double elements = NAN;
    for (int size = MIN(gpu->sizes, cpu->sizes) - 1; size >= 0; size--) {
        const TrialTimes *times = &gpu->times[kernel][size];
        if ((with_transfer ? times->transfer_seconds : times->seconds) >= cpu->times[kernel][size].seconds)
            break;
        elements = (double)elements_of(size);
    }
    return elements;
}

static void report_wins(Report *report, const DeviceTimes *gpus, int count, const DeviceTimes *cpu) {
    report_table(report, "Elements from which the GPU wins",
                 (const char *[]){"device", "kernel", "without_transfer", "with_transfer", NULL});
    for (const DeviceTimes *gpu = gpus; gpu < gpus + count; gpu++)
        for (int k = 0; k < KERNELS; k++) {
            report_text(report, gpu->label);
            report_text(report, kernels[k].name);
            report_number(report, winning_size(gpu, cpu, k, false));
            report_number(report, winning_size(gpu, cpu, k, true));
        }
}

static void report_primes(Report *report, const DeviceTimes *devices, int count) {
    report_table(report, "Fourier transform with a prime side",
                 (const char *[]){"device", "prime_side", "prime_ms", "even_side", "even_ms", "ratio", NULL});
    for (const DeviceTimes *device = devices; device < devices + count; device++) {
        report_text(report, device->label);
        report_number(report, (double)device->prime_side);
        report_number(report, 1e3 * device->prime.seconds);
        report_number(report, (double)device->even_side);
        report_number(report, 1e3 * device->even.seconds);
        report_number(report, device->prime.seconds / device->even.seconds);
    }
}

// The GPUs come before the processors.
static void report_all(Report *report, const DeviceTimes *devices, int count) {
    int gpus = count - (devices[count - 1].info.gpu == HOST_MEMORY);
    report_devices(report, devices, count);
    report_kernels(report, devices, count, false);
    if (gpus > 0)
        report_kernels(report, devices, gpus, true);
    if (gpus > 0 && gpus < count)
        report_wins(report, devices, gpus, &devices[gpus]);
    report_primes(report, devices, count);
}

static bool run(const Bench *bench, Error *error) {
    DeviceChoice choice;
    if (!choose_at_terminal(bench->arguments, "all", &choice, error))
        return false;
    DeviceTimes *devices = g_new0(DeviceTimes, choice.count);
    bool going = true;
    for (int i = 0; going && i < choice.count; i++) {
        Device *device = devices_open(&choice, i, error);
        going = device && measure_device(bench, device, &devices[i], error);
        device_close(device);
    }
    if (going)
        report_all(bench->report, devices, choice.count);
    g_free(devices);
    return going;
}

const BenchSection matrix_section = {"matrix", run};
