#include <math.h>
#include <stdlib.h>

#include "app/bench/bench.h"
#include "kernels/clock.h"

static int by_size(const void *a, const void *b) {
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double percentile(double *numbers, size_t count, double share) {
    if (count == 0)
        return (double)NAN;
    qsort(numbers, count, sizeof *numbers, by_size);
    return numbers[(size_t)lround(share * (double)(count - 1))];
}

bool median_seconds(const Bench *bench, bool (*work)(void *context, Error *error), void *context,
                    double *seconds, Error *error) {
    enum { FEWEST_RUNS = 3, MOST_RUNS = 31 };
    const double enough_seconds = 0.25;
    double times[MOST_RUNS], total = 0;
    size_t runs = 0;
    if (!bench->quick && !work(context, error))
        return false;
    do {
        double start = clock_seconds();
        if (!work(context, error))
            return false;
        total += times[runs++] = clock_seconds() - start;
    } while (!bench->quick && runs < MOST_RUNS && (runs < FEWEST_RUNS || total < enough_seconds));
    *seconds = percentile(times, runs, 0.5);
    return true;
}
