// What the rest of the program needs to know of the family of solvers that a plan's system and method choose.
#pragma once

#include "kernels/plan.h"

BEGIN_C

typedef struct {
    size_t cell_bytes; // that a solver writes for each point
    // A value is a mean over the plan's trajectories, which tiles may share out and a later run may add to. A
    // cell is then a Tally, and a result has standard errors. Otherwise a cell is the value, as a double.
    bool samples;
} Traits;

Traits plan_traits(const Plan *plan);

static inline bool plan_samples(const Plan *plan) {
    return plan_traits(plan).samples;
}

static inline size_t plan_cell_bytes(const Plan *plan) {
    return plan_traits(plan).cell_bytes;
}

// Such a plan has a family of its own, in kernels/noise/.
static inline bool plan_has_noise(const Plan *plan) {
    return plan->section[SECTION_SLOW_NOISE].bytes > 0;
}

// For what is kept for each family, such as its speed.
enum { FAMILIES = (MODEL_TAGS + 2) * METHODS };
static inline int plan_family_number(const Plan *plan) {
    return (plan_has_noise(plan)  ? MODEL_TAGS
            : plan->by_propagator ? MODEL_TAGS + 1
                                  : (int)plan->model) *
               METHODS +
           (int)plan->method;
}

END_C
