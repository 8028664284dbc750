#include "kernels/matrix/fourier.h"

#include <stdlib.h>

#include "kernels/matrix/backend.h"

enum { PLANS_KEPT = 4 };
// Both libraries count a side with an int, and Bluestein's method needs up to four times its length.
static const size_t LONGEST_SIDE = (size_t)1 << 28;

struct Fourier {
    Device *device;
    Device *stand_in; // the processors, where the GPU has no cuFFT
    const char *notice;
    FourierPlan *plans[PLANS_KEPT]; // the last used comes first
};

Fourier *fourier_create(Device *device, Error *error) {
    Fourier *fourier = calloc(1, sizeof *fourier);
    if (!fourier) {
        error_set(error, STATUS_FAILED, "out of memory");
        return NULL;
    }
    fourier->device = device;
    fourier->notice = ON_DEVICE(device, NULL, gpu_fourier_missing());
    if (fourier->notice) {
        fourier->stand_in = device_open_processors(processor_count(), error);
        if (!fourier->stand_in) {
            free(fourier);
            return NULL;
        }
    }
    return fourier;
}

void fourier_destroy(Fourier *fourier) {
    if (!fourier)
        return;
    for (int i = 0; i < PLANS_KEPT && fourier->plans[i]; i++)
        fourier->plans[i]->destroy(fourier->plans[i]);
    device_close(fourier->stand_in);
    free(fourier);
}

const char *fourier_notice(const Fourier *fourier) {
    return fourier->notice;
}

static bool plan_suits(const FourierPlan *plan, MatrixFrame frame) {
    return plan && plan->rows == frame.rows && plan->columns == frame.columns;
}

static FourierPlan *find_plan(Fourier *fourier, MatrixFrame frame, Error *error) {
    int slot = 0;
    while (slot < PLANS_KEPT - 1 && !plan_suits(fourier->plans[slot], frame))
        slot++;
    FourierPlan *plan = fourier->plans[slot];
    if (!plan_suits(plan, frame)) {
        if (plan)
            plan->destroy(plan);
        fourier->plans[slot] = NULL;
        Device *device = fourier->stand_in ? fourier->stand_in : fourier->device;
        plan =
            ON_DEVICE(device, cpu_fourier_plan, gpu_fourier_plan)(device, frame.rows, frame.columns, error);
        if (!plan)
            return NULL;
    }
    for (; slot > 0; slot--)
        fourier->plans[slot] = fourier->plans[slot - 1];
    return fourier->plans[0] = plan;
}

static bool run_on_stand_in(const Fourier *fourier, FourierPlan *plan, const double *values, double *out,
                            Error *error) {
    size_t count = plan->rows * plan->columns, bytes = count * sizeof(double);
    double *host = device_allocate(fourier->stand_in, 2 * bytes, error);
    bool done = host && device_copy(fourier->device, host, values, bytes, error) &&
                plan->run(plan, host, host + count, error) &&
                device_copy(fourier->device, out, host + count, bytes, error);
    device_free(fourier->stand_in, host);
    return done;
}

bool fourier_magnitude(Fourier *fourier, MatrixFrame frame, double *out, Error *error) {
    if (frame.rows > LONGEST_SIDE || frame.columns > LONGEST_SIDE)
        return error_set(error, STATUS_BAD_INPUT,
                         "a Fourier transform takes at most %zu points a side, and this one is %zu×%zu",
                         LONGEST_SIDE, frame.rows, frame.columns);
    if (frame.columns == 1) // the same numbers in the same order, and both back ends are faster along a row
        frame = (MatrixFrame){frame.values, 1, frame.rows};
    FourierPlan *plan = find_plan(fourier, frame, error);
    if (!plan)
        return false;
    return fourier->stand_in ? run_on_stand_in(fourier, plan, frame.values, out, error)
                             : plan->run(plan, frame.values, out, error);
}
