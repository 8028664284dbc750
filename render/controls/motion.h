// The motion at the probe: one point through time, as the window and the page draw it.
#pragma once

#include <glib.h>

#include "kernels/model/levels.h"
#include "kernels/trace.h"
#include "render/figure/range.h"
#include "sim/scene/scene.h"

enum { SINGLE_TRAJECTORIES = 2, MEAN_TRAJECTORIES = 100, LEVEL_SAMPLES = 257 };

typedef struct {
    const Scene *scene;                              // with no axes
    Trace master, mean, single[SINGLE_TRAJECTORIES]; // see motion_has_trajectories
    GArray *jump_times[SINGLE_TRAJECTORIES];
    double
        *frame_angle; // of a qubit: how far the drive's frame has turned about z at each of master's samples
    // A multi-level model's energies, over one period where it is periodic.
    int level_count;
    double level_time[LEVEL_SAMPLES], level[MAX_LEVELS][LEVEL_SAMPLES];
} Motion;

// A scene with no axes is its own probe.
bool scene_has_probe(const Scene *scene);

// A bath with a spectrum makes no jumps, a large model's trajectories would take many seconds, and those of
// an undamped system would hide under the master equation's trace. All three leave only that trace.
static inline bool motion_has_trajectories(const Motion *motion) {
    return motion->mean.samples > 0;
}

// Fills in a motion that is all zero but for its scene. motion_clear frees it, also after a failure.
bool motion_find(Motion *motion, const Cancel *cancel, Error *error);
void motion_clear(Motion *motion);

double motion_duration(const Motion *motion);
double motion_period(const Motion *motion);
// How long it takes to play, at a pace that the eye can follow.
double motion_playing_seconds(const Motion *motion);
// A column of a trace, between its samples. `moment` runs from 0 to 1.
double trace_value(const Trace *trace, const char *column, double moment);

typedef struct {
    double x, y, z;
} BlochVector;

// A qubit's state in `master` or a single trajectory, in the laboratory's frame or the one that turns with
// the drive. Between samples it keeps its length, so that a pure state stays on the sphere.
BlochVector motion_state(const Motion *motion, const Trace *trace, bool turning, double moment);
// The samples that the state's trail spans: a period's, or none where they lie too far apart to be joined.
uint32_t motion_trail_samples(const Motion *motion);

// Of a qubit: the column of the term that is driven, and the upper level where that term has this value. The
// lower level is its negative.
const char *driven_column(const Motion *motion);
double upper_level(const Motion *motion, double driven);
// The driven term's values to draw the crossing over, given its swing.
Range crossing_range(const Motion *motion, Bounds swing);
// The name with the unit of energy, for g_free.
char *energy_label(const Motion *motion, const char *name);
