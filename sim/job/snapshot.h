// How snapshots are made. runner.h has what their readers need.
#pragma once

#include <stdatomic.h>

#include "kernels/frame/cells.h"
#include "sim/job/home.h"
#include "sim/job/runner.h"

// The unprocessed arrays of one or more frames, which snapshots under different `process` steps share.
typedef struct {
    atomic_int references;
    Home *home;
    uint32_t first_frame, frames;
    Field field;               // in the home's memory
    uint16_t *worker_of_point; // in the host's, or NULL
    CellSummary summary;
    bool complete;
    double error_estimate;
    uint32_t cautions;
} Values;

// It has no arrays yet, and will own those that it is given.
Values *values_create(Home *home, const Grid *frame_grid, uint32_t first_frame, uint32_t frames);
void values_release(Values *values); // NULL is allowed

// Runs the scene's `process` on each frame. The snapshot's arrays hold all the frames, one after another.
const Snapshot *snapshot_create(Values *values, const Scene *scene, Error *error);
