// The propagator's arithmetic across vector lanes, a point in each.
#pragma once

#include "kernels/cpu/isa.h"
#include "kernels/propagator/launch.h"

typedef struct {
    size_t vector_bytes;
    // `near` and `far` hold near_reals and far_reals vectors.
    void (*run)(const Launch *launch, void *near, void *far);
} PropagatorLanes;

extern const PropagatorLanes LANES_ALL(propagator_lanes), LANES_ALL(two_level_lanes);
