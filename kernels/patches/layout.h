// Decides whether a plan's points can share their maps, and makes its PatchSystem.
#pragma once

#include "kernels/patches/system.h"
#include "kernels/propagator/timetables.h"

typedef struct {
    PropagatorSetup *setup;
    Timetables timetables; // for the waveforms and the duration
    PatchSystem system;    // with the host's arrays
    GrowingArray array[PATCH_ARRAYS];

    double radians;    // a bound on the generator's size, for each span
    int run_nodes;     // the most that a run of an axis may have
    double map_error;  // that the nodes are chosen for
    double *influence; // for each amplitude, the most radians a span that a unit of it makes

    double strip_operations; // to integrate one strip of a map through the whole span
    double point_operations; // from a point's maps to its value
    double operations;       // all told, for each point
    bool is_finest;          // a second layout would be no more exact
    bool is_dear_alone;      // a point by itself needs many steps, for its long memory
} PatchLayout;

// NULL where the points cannot share their maps, or would gain nothing by it. `finest` is for the points that
// the usual layout left unsolved. The plan must outlive it.
PatchLayout *patch_layout_create(const Plan *plan, bool finest);
void patch_layout_destroy(PatchLayout *layout);

static inline const GeneratorTerm *layout_terms(const PatchLayout *layout) {
    return (const GeneratorTerm *)layout->array[PATCH_TERMS].data;
}
