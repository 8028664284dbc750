// Where the window's values come from: a runner's solvers, or a result file that has them already.
#pragma once

#include "app/window/state/stored.h"

// Of the window's jobs.
enum { PRIORITY_EXPORT, PRIORITY_LIVE, PRIORITY_THUMBNAIL };

typedef struct {
    Runner *runner;
    Stored *stored; // or NULL
    Home *home;     // for the snapshots of stored values
} Source;

typedef struct {
    RunnerOptions options;
    Runner *runner;
    Home *home;
    Fallback fallback;
    Runner *processors; // for the scenes that fall back; NULL before the first
} Sources;

bool sources_open(Sources *sources, const RunnerOptions *options, Error *error);
// After all jobs and snapshots are released. All zero is allowed.
void sources_close(Sources *sources);

Source source_of_scene(Sources *sources, const Scene *scene, Stored *stored);
