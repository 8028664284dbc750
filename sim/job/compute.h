// Computes all the frames of a scene into the host's memory.
#pragma once

#include "sim/job/runner.h"
#include "sim/result/result.h"

// All but the scene may be zero. The calls come on the caller's thread.
typedef struct {
    const Scene *scene;
    int priority;
    const Cancel *cancel;
    const char *checkpoint; // carry on from this file if it exists, and keep it up to date
    // Called several times a second. Returns true to have the checkpoint saved at once.
    bool (*on_progress)(void *context, JobProgress progress);
    void (*on_notice)(void *context, const char *text);
    void *context;
    WorkerShare *shares; // to be filled in, one for each worker
} ComputeRequest;

// Waits for the solvers. Any thread may call it, a task's included, while other jobs go on.
Result *compute_result(Runner *runner, const ComputeRequest *request, Error *error);

// Copies a complete snapshot of a one-frame scene. `scene` may differ from the snapshot's in its `view`.
Result *result_of_snapshot(Runner *runner, const Scene *scene, const Snapshot *snapshot, Error *error);
