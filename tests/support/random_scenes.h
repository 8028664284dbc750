// Seeded scenes of the built-in qubit, over all shapes, baths, starts, observables, modes and axes.
#pragma once

#include "kernels/plan.h"

typedef struct {
    Method method;
    double tolerance;
    uint32_t trajectories;
    uint32_t points;     // along x; y has 2
    double weakest_rate; // rates are spread evenly in their logarithm from here up
    double most_periods;
} SceneLimits;

// The scene's text with ' for ", for plan_of and then g_free.
char *random_scene(uint32_t seed, const SceneLimits *limits);
