// The motion at the probe: one point through time, computed as a task.
#pragma once

#include <glib.h>

#include "kernels/model/levels.h"
#include "kernels/trace.h"
#include "sim/job/runner.h"

enum { SINGLE_TRAJECTORIES = 2, MEAN_TRAJECTORIES = 100, LEVEL_SAMPLES = 257 };

typedef struct {
    const Scene *scene; // with no axes
    Trace master, mean, single[SINGLE_TRAJECTORIES];
    GArray *jump_times[SINGLE_TRAJECTORIES];
    // A multi-level model's energies, over one period where it is periodic.
    int level_count;
    double level_time[LEVEL_SAMPLES], level[MAX_LEVELS][LEVEL_SAMPLES];
} Motion;

// All zero is an idle one.
typedef struct {
    const Scene *source; // the document's scene, for which `wanted` was made
    uint32_t frame;
    const Scene *wanted;
    Job *job;
    Motion *coming; // the job's
    Motion *motion; // the newest, which may be of an earlier scene; or NULL
    unsigned version;
    bool failed;
    Error error;
} Probe;

// A scene with no axes is its own probe.
bool scene_has_probe(const Scene *scene);

// Returns the seconds after which it must be called again even if the runner is silent.
double probe_follow(Probe *probe, Runner *runner, const Scene *scene, uint32_t frame);
void probe_stop(Probe *probe);
// Whether nothing more will come.
bool probe_is_settled(const Probe *probe);

double motion_duration(const Motion *motion);
double motion_period(const Motion *motion);
// A column of a trace, between its samples. `moment` runs from 0 to 1.
double trace_value(const Trace *trace, const char *column, double moment);
