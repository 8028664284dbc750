// Map jobs as compute.c needs them: several frames at once, which can be saved and carried on.
#pragma once

#include "sim/job/ledger.h"
#include "sim/job/runner.h"

// How far some frames have got, in the host's memory.
typedef struct {
    void *cells; // a Tally or a double for each point, zero before any merge; NULL where nothing is done
    Tiles open;  // the work that is not in them
    double error_estimate;
    uint32_t cautions;
} SavedFrames;

typedef struct {
    MapRequest map;
    uint32_t frames;          // the snapshot's arrays hold them one after another
    const SavedFrames *saved; // to carry on from, which lasts until job_release; or NULL
    const Plan *plan; // in place of a scene: the snapshots then have none, and no values on their axes
} FramesRequest;

Job *runner_post_frames(Runner *runner, const FramesRequest *request);
// For a job that was posted with `saved`. Brings that up to date, whether the job has ended or not.
bool job_save_frames(Job *job, SavedFrames *saved, Error *error);
