#include "kernels/matrix/cycles.h"

#include "kernels/clock.h"
#include "kernels/matrix/backend.h"

enum { ADDITIONS = 1 << 22, TRIES = 8 };

// An addition that needs the last one's result takes one cycle on every processor.
static double processor_clock_rate(void) {
    double best = 0;
    for (int try = 0; try < TRIES; try++) {
        double start = clock_seconds();
        uint64_t sum = 1;
#pragma GCC unroll 16
        for (int i = 0; i < ADDITIONS; i++) {
            sum += sum;
            __asm__ volatile("" : "+r"(sum)); // keeps the compiler from folding the chain
        }
        best = fmax(best, ADDITIONS / (clock_seconds() - start));
    }
    return best;
}

double device_clock_rate(Device *device) {
    return ON_DEVICE(device, processor_clock_rate(), gpu_clock_rate(device));
}
