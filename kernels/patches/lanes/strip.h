// STRIP neighbouring doubles: a few vectors on a processor, and one for each thread of a team on a GPU.
// A thread reads another's column only after team_wait.
#pragma once

#include "kernels/math/team.h"
#include "kernels/patches/pass.h"

#ifdef __CUDACC__
enum { STRIP_REALS = 1, STRIPS_AT_ONCE = 9 };
#define OWN_COLUMN (threadIdx.x % STRIP)
#else
enum { STRIP_REALS = STRIP / LANES, STRIPS_AT_ONCE = 1 };
#define OWN_COLUMN 0
#endif

// So many sums share each load, and still fit in the registers.
enum { SHARING_SUMS = STRIP_REALS <= 2 ? 4 : 2 };

typedef struct {
    real part[STRIP_REALS];
} Strip;

typedef struct {
    const Pass *pass;
    const PatchSystem *system;
    const PatchJob *job;
    const AxisPatch *along[PATCH_AXES];
    double *pieces, *period; // the job's grids
    Team crew;               // of teams
    Team team;               // of threads
    double *shared, *own;    // crew_doubles and team_doubles
} CrewTask;

LANEWISE void crew_wait(void) {
#ifdef __CUDACC__
    __syncthreads();
#endif
}

LANEWISE bool task_is_cancelled(const CrewTask *task) {
#ifdef __CUDACC__
    return (void)task, false;
#else
    return cancel_raised(task->pass->cancel);
#endif
}

// Other crews may be raising it too.
LANEWISE void raise_at_once(uint64_t *field, uint64_t value) {
#ifdef __CUDACC__
    report_raise(field, value);
#else
    uint64_t seen = __atomic_load_n(field, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(field, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}

// Of a number that is not negative. A NaN is above them all.
LANEWISE void raise_double_at_once(uint64_t *field, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    raise_at_once(field, bits);
}

LANEWISE Strip strip_zero(void) {
    Strip zero;
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
        zero.part[p] = splat(0);
    return zero;
}

LANEWISE Strip strip_at(const double *from) {
    Strip strip;
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
#ifdef __CUDACC__
        strip.part[p] = from[OWN_COLUMN];
#else
        memcpy(&strip.part[p], from + p * LANES, sizeof(real));
#endif
    return strip;
}

LANEWISE void strip_store(double *to, Strip strip) {
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
#ifdef __CUDACC__
        to[OWN_COLUMN] = strip.part[p];
#else
        memcpy(to + p * LANES, &strip.part[p], sizeof(real));
#endif
}

// sum + factor·strip
LANEWISE Strip strip_add(Strip sum, double factor, Strip strip) {
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
        sum.part[p] += factor * strip.part[p];
    return sum;
}

LANEWISE Strip strip_times(double factor, Strip strip) {
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
        strip.part[p] *= factor;
    return strip;
}

LANEWISE Strip strip_add_squares(Strip sum, Strip strip) {
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
        sum.part[p] += strip.part[p] * strip.part[p];
    return sum;
}

// Columns `first` and on of a row of the identity.
LANEWISE Strip strip_of_identity(int row, int first) {
    Strip strip;
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
        strip.part[p] = choose(lane_numbers() + (double)(first + p * LANES + (int)OWN_COLUMN) == (double)row,
                               splat(1), splat(0));
    return strip;
}

// Some linear combinations of the same strips. Each is summed in one order, however many there are.
typedef struct {
    int outputs, inputs;
    const double *weights; // of each input, for the first output
    size_t weights_apart;
    const double *from;
    size_t from_apart;
    double *to;
    size_t to_apart;
} Combination;

LANEWISE void combine_some(const Combination *sums, int first, const int count) {
    const double *weights = sums->weights + (size_t)first * sums->weights_apart;
    Strip sum[SHARING_SUMS];
    UNROLLED
    for (int s = 0; s < count; s++)
        sum[s] = strip_zero();
    for (int k = 0; k < sums->inputs; k++) {
        const Strip input = strip_at(sums->from + (size_t)k * sums->from_apart);
        UNROLLED
        for (int s = 0; s < count; s++)
            sum[s] = strip_add(sum[s], weights[(size_t)s * sums->weights_apart + (size_t)k], input);
    }
    UNROLLED
    for (int s = 0; s < count; s++)
        strip_store(sums->to + (size_t)(first + s) * sums->to_apart, sum[s]);
}

LANEWISE void combine(const Combination *sums) {
    int done = 0;
    for (; done + SHARING_SUMS <= sums->outputs; done += SHARING_SUMS)
        combine_some(sums, done, SHARING_SUMS);
    for (; done < sums->outputs; done++)
        combine_some(sums, done, 1);
}

// One strip of the maps at `count` places, whose stencils lie `step` apart.
LANEWISE void interpolate(const Stencil *stencil, uint32_t step, int count, const double *from,
                          size_t from_apart, double *to, size_t to_apart) {
    const Combination sums = {
        count, stencil->count, stencil->weight, step * (sizeof *stencil / sizeof(double)), from, from_apart,
        to,    to_apart};
    combine(&sums);
}

// One strip of the map `later`·`earlier`, which adds the earlier integral to its own. `from` is that strip of
// the earlier map, and may not be `to`.
LANEWISE void multiply_strip(const PatchSystem *system, const double *later, const double *from,
                             size_t from_apart, double *to) {
    const size_t width = (size_t)system->width, last = (size_t)system->components;
    const Combination sums = {
        system->components + 1, system->components, later, width, from, from_apart, to, width};
    combine(&sums);
    strip_store(to + last * width,
                strip_add(strip_at(to + last * width), 1, strip_at(from + last * from_apart)));
}
