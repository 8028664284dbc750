// A task of kernels/patches/, with a map's columns across the vector lanes.
#pragma once

#include "kernels/cpu/isa.h"
#include "kernels/patches/pass.h"

typedef struct {
    // `memory` has crew_doubles and then team_doubles. It is in double precision only.
    void (*run)(const Pass *pass, uint32_t task, double *memory);
} PatchLanes;

extern const PatchLanes LANES_ALL(patch_lanes);
