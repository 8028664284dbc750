// STRIP neighbouring doubles: a few vectors on a processor, and two for each thread of a team on a GPU.
// A thread reads another's columns only after strip_wait.
#pragma once

#include "kernels/math/team.h"
#include "kernels/patches/pass.h"

// SHARING_SUMS share each load, and still fit in the registers.
#ifdef __CUDACC__
enum { STRIP_REALS = 2, STRIP_THREADS = STRIP / STRIP_REALS, SHARING_SUMS = 8 };
#define RANK_IN_STRIP (int)(threadIdx.x % STRIP_THREADS)
#else
enum { STRIP_REALS = STRIP / LANES, STRIP_THREADS = 1, SHARING_SUMS = STRIP_REALS <= 2 ? 4 : 2 };
#define RANK_IN_STRIP 0
#endif

typedef struct {
    real part[STRIP_REALS];
} Strip;

LANEWISE Team strip_team(void) {
    const Team team = {RANK_IN_STRIP, STRIP_THREADS};
    return team;
}

// A warp's teams all take the same branches, and to wait for the whole warp is far quicker.
LANEWISE void strip_wait(void) {
#ifdef __CUDACC__
    __syncwarp();
#endif
}

// Other tasks may be raising it too.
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
#ifdef __CUDACC__
    const double2 own = ((const double2 *)from)[RANK_IN_STRIP];
    return {{own.x, own.y}};
#else
    Strip strip;
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
        memcpy(&strip.part[p], from + p * LANES, sizeof(real));
    return strip;
#endif
}

LANEWISE void strip_store(double *to, Strip strip) {
#ifdef __CUDACC__
    ((double2 *)to)[RANK_IN_STRIP] = {strip.part[0], strip.part[1]};
#else
    UNROLLED
    for (int p = 0; p < STRIP_REALS; p++)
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
        strip.part[p] =
            choose(lane_numbers() + (double)(first + p * LANES + RANK_IN_STRIP * STRIP_REALS) == (double)row,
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
