#include "app/window/state/probe.h"

#include <math.h>

#include "app/window/state/source.h"
#include "sim/scene/probe.h"

// While the probe moves, a task gets this long to finish before a newer one takes its place.
static const double PATIENCE_SECONDS = 0.25;

static void motion_free(void *motion) {
    motion_clear(motion);
    g_free(motion);
}

static bool find_motion(void *motion, const Cancel *cancel, Error *error) {
    return motion_find(motion, cancel, error);
}

static void aim(Probe *probe, const Scene *scene, uint32_t frame) {
    scene_retain(scene);
    scene_release(probe->source);
    probe->source = scene;
    probe->frame = frame;
    const Scene *wanted = scene_at_probe(scene, frame, &probe->error);
    if (!wanted || !probe->wanted || !plan_equal(wanted->plan, probe->wanted->plan))
        probe->failed = !wanted;
    scene_release(probe->wanted);
    probe->wanted = wanted;
}

static bool is_wanted(const Probe *probe, const Motion *motion) {
    return motion && probe->wanted && plan_equal(motion->scene->plan, probe->wanted->plan);
}

static void take_result(Probe *probe, JobState state) {
    if (state == JOB_FINISHED) {
        g_clear_pointer(&probe->motion, motion_free);
        probe->motion = g_memdup2(probe->coming, sizeof(Motion));
        *probe->coming = (Motion){0};
        probe->version++;
    } else if (is_wanted(probe, probe->coming)) {
        probe->failed = true;
        probe->error = *job_error(probe->job);
    }
}

double probe_follow(Probe *probe, Runner *runner, const Scene *scene, uint32_t frame) {
    if (!scene_has_probe(scene)) {
        probe_stop(probe);
        return INFINITY;
    }
    if (scene != probe->source || frame != probe->frame)
        aim(probe, scene, frame);
    if (probe->job) {
        JobProgress progress = job_progress(probe->job);
        if (progress.state != JOB_RUNNING)
            take_result(probe, progress.state);
        else if (is_wanted(probe, probe->coming))
            return INFINITY;
        else if (progress.seconds_elapsed < PATIENCE_SECONDS)
            return PATIENCE_SECONDS - progress.seconds_elapsed;
        g_clear_pointer(&probe->job, job_release);
    }
    if (!probe_is_settled(probe)) {
        probe->coming = g_new0(Motion, 1);
        probe->coming->scene = scene_retain(probe->wanted);
        probe->job = runner_post_task(runner, find_motion, probe->coming, motion_free, PRIORITY_LIVE);
    }
    return INFINITY;
}

void probe_stop(Probe *probe) {
    job_release(probe->job);
    g_clear_pointer(&probe->motion, motion_free);
    scene_release(probe->source);
    scene_release(probe->wanted);
    *probe = (Probe){.version = probe->version};
}

bool probe_is_settled(const Probe *probe) {
    return !probe->source || probe->failed || is_wanted(probe, probe->motion);
}
