// Keeps the motion at the probe up to date, by tasks of the runner.
#pragma once

#include "render/controls/motion.h"
#include "sim/job/runner.h"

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

// Returns the seconds after which it must be called again even if the runner is silent.
double probe_follow(Probe *probe, Runner *runner, const Scene *scene, uint32_t frame);
void probe_stop(Probe *probe);
// Whether nothing more will come.
bool probe_is_settled(const Probe *probe);
