// Seeded draws for random scenes.
#pragma once

#include <glib.h>
#include <math.h>

#include "kernels/portable.h"

// One of the texts, or one of the numbers.
#define PICK(random, ...) PICK_OF(const char *const, random, __VA_ARGS__)
#define PICK_NUMBER(random, ...) PICK_OF(const double, random, __VA_ARGS__)
#define PICK_OF(type, random, ...)                                                                           \
    ((type[]){__VA_ARGS__})[g_rand_int_range(random, 0, (int)COUNT_OF(((type[]){__VA_ARGS__})))]

static inline bool chance(GRand *random, double probability) {
    return g_rand_double(random) < probability;
}

// Even in the logarithm.
static inline double spread(GRand *random, double low, double high) {
    return low * pow(high / low, g_rand_double(random));
}
