// Keeps a job on the map that is wanted, and holds the newest snapshot.
#pragma once

#include "app/window/state/source.h"

typedef struct FeedReading FeedReading;

// All zero is an idle one.
typedef struct {
    Job *job;
    MapRequest request;   // the job's
    FeedReading *reading; // the job's, where it takes stored values and solves nothing
    bool job_has_published;
    const Snapshot *snapshot; // may be an earlier job's
    double done;              // the share of its job's work that the snapshot has
} Feed;

void feed_stop(Feed *feed);

// Returns the seconds after which it must be called again even if the runner is silent, or infinity.
double feed_follow(Feed *feed, const Source *source, const MapRequest *wanted);

// Whether the snapshot is of the scene's plan and `process`, finished or not.
bool feed_shows(const Feed *feed, const Scene *scene, uint32_t frame);
bool feed_is_complete(const Feed *feed, const Scene *scene, uint32_t frame);
// Why this scene cannot be computed, or NULL.
const Error *feed_failure(const Feed *feed, const Scene *scene);
