// A computation's progress, and the file that keeps it.
#pragma once

#include "sim/job/map.h"

// A stack is computed in batches of whole frames, so that finished frames leave the device and tiny ones do
// not each pay for a job. The cut depends on the plan alone.
typedef struct {
    uint32_t first_frame, frames;
} FrameBatch;

uint32_t batch_count(const Plan *plan);
FrameBatch batch_at(const Plan *plan, uint32_t index);

typedef struct {
    const Scene *scene;
    const Plan *plan;      // the scene's
    uint32_t trajectories; // the file's number, or the plan's where none was read
    char *computed_by;     // the version and the models of device; for g_free
    SavedFrames *batch;    // one for each
} Checkpoint;

// With nothing done. The scene must outlive it.
Checkpoint *checkpoint_create(const Scene *scene);
void checkpoint_free(Checkpoint *checkpoint); // NULL is allowed

// Fills in a new checkpoint, and refuses a file that is damaged or of another scene. Where the plan has more
// trajectories than the file, those are added to the open work.
bool checkpoint_decode(Checkpoint *checkpoint, const void *bytes, size_t size, Error *error);
// The same, and does nothing where the file does not exist.
bool checkpoint_read(Checkpoint *checkpoint, const char *path, Error *error);
bool checkpoint_write(const Checkpoint *checkpoint, const char *path, Error *error);
