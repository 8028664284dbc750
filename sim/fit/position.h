// A place in the box that the free parameters' ranges make.
#pragma once

#include "sim/scene/scene.h"

typedef struct {
    double share[MAX_FREE_PARAMETERS]; // of each range, from 0 to 1 on its own scale
} Position;

// Some of the free parameters, with a bit for each place in fit.free.
typedef uint64_t FreeSet;

static inline FreeSet all_free(const FitSettings *settings) {
    return parameter_bit(settings->free_count) - 1;
}

static inline int free_set_size(FreeSet set) {
    return __builtin_popcountll(set);
}

double free_value(const FreeParameter *range, double share);
// d(value)/d(share).
double free_value_slope(const FreeParameter *range, double share);
void position_values(const FitSettings *settings, const Position *position, double *value);

// The scene's own values, or the nearest ones inside the ranges.
Position position_of_scene(const Scene *scene);

Position position_in_middle(void);

// The largest difference in any of these parameters.
double position_distance(const Position *a, const Position *b, FreeSet among);

// Of its range, in any of these parameters.
bool position_at_an_end(const Position *position, FreeSet among);

// An endless sequence that covers the ranges of some parameters evenly, however early it is cut off.
typedef struct {
    FreeSet parameters;
    double first[MAX_FREE_PARAMETERS], stride[MAX_FREE_PARAMETERS];
} Spread;

Spread spread_create(FreeSet parameters, uint64_t seed);
// The other parameters stay as in `rest`.
Position spread_at(const Spread *spread, size_t index, const Position *rest);
