// A task of kernels/patches/, with a map's columns across the vector lanes.
#pragma once

#include "kernels/cpu/isa.h"
#include "kernels/patches/pass.h"

enum { PROPAGATORS_AT_ONCE = 4 };

// Places along x whose maps are interpolated together.
static inline int places_at_once(const PatchSystem *system) {
    return system->width > STRIP ? 4 : 8;
}

// A task's memory, whose parts lie in the order of these sums.
static inline size_t task_doubles(const Pass *pass) {
    const PatchSystem *system = &pass->system;
    const size_t rows = pass->task_size[AXIS_Y], at_once = (size_t)places_at_once(system);
    switch (pass->kind) {
    case PASS_INTEGRATE:
        return generator_doubles(system) +
               (size_t)(3 * banded_rows(system) + system->varying_blocks * BAND * system->history) * STRIP;
    case PASS_MULTIPLY: // one piece's rows, the products, that piece at a few nodes, and an earlier product's
                        // strip
        return (rows * ((size_t)system->most_nodes[GRID_PIECES][AXIS_X] + pass->task_size[AXIS_X]) + at_once +
                1) *
               map_doubles(system);
    case PASS_POINTS:
        return rows * grid_row_doubles(system, GRID_PERIOD) + at_once * node_doubles(system, GRID_PERIOD) +
               spare_doubles(system);
    default: return 0;
    }
}

typedef struct {
    void (*run)(const Pass *pass, uint32_t task, double *memory); // in double precision only
} PatchLanes;

extern const PatchLanes LANES_ALL(patch_lanes);
