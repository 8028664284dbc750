// Keeps the motion at the probe, or the spectrum along its row, up to date by tasks of the runner.
#pragma once

#include "render/controls/motion.h"
#include "sim/evaluator/spectrum.h"
#include "sim/job/runner.h"

typedef enum { PROBE_AS_SUITS, PROBE_MOTION, PROBE_SPECTRUM } ProbeSubject;

// One of the two is found, and the other is all zero.
typedef struct {
    Motion motion;
    Spectrum spectrum;
} Finding;

// All zero is an idle one.
typedef struct {
    ProbeSubject chosen, subject; // by the user, and what is followed
    const Scene *source;          // the document's scene, for which `wanted` was made
    uint32_t frame;
    const Scene *wanted;
    Job *job;
    Finding *coming; // the job's
    Finding *found;  // the newest, which may be of an earlier scene; or NULL
    unsigned version;
    bool failed;
    Error error;
} Probe;

// The user's choice, or else the spectrum where the scene is solved by its Floquet modes.
ProbeSubject probe_subject(const Probe *probe, const Scene *scene);

// Returns the seconds after which it must be called again even if the runner is silent.
double probe_follow(Probe *probe, Runner *runner, const Scene *scene, uint32_t frame);
void probe_stop(Probe *probe);
// Whether nothing more will come.
bool probe_is_settled(const Probe *probe);

// Both give the newest, or NULL.
const Motion *probe_motion(const Probe *probe);
const Spectrum *probe_spectrum(const Probe *probe);
