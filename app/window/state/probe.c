#include "app/window/state/probe.h"

#include <math.h>
#include <stdlib.h>

#include "app/window/state/source.h"
#include "sim/scene/probe.h"

enum { SAMPLES_A_PERIOD = 96, FEWEST_SAMPLES = 600, MOST_SAMPLES = 4000 };
// While the probe moves, a task gets this long to finish before a newer one takes its place.
static const double PATIENCE_SECONDS = 0.25;
// A trace is for the eye.
static const double FINEST_TOLERANCE = 1e-4;

bool scene_has_probe(const Scene *scene) {
    return scene->view.probe_count > 0 || scene->plan->axis_count == 0;
}

double motion_duration(const Motion *motion) {
    return motion->master.column[0][motion->master.samples - 1];
}

double motion_period(const Motion *motion) {
    const Plan *plan = motion->scene->plan;
    return TWO_PI / (plan->energy_scale * plan->parameter[PARAMETER_FREQUENCY]);
}

double trace_value(const Trace *trace, const char *column, double moment) {
    const double *values = trace_column(trace, column);
    double position = CLAMP(moment, 0, 1) * (trace->samples - 1);
    uint32_t before = MIN((uint32_t)position, trace->samples - 2);
    return values[before] + (position - before) * (values[before + 1] - values[before]);
}

static void motion_free(void *context) {
    Motion *motion = context;
    trace_free(&motion->master);
    trace_free(&motion->mean);
    for (int i = 0; i < SINGLE_TRAJECTORIES; i++) {
        trace_free(&motion->single[i]);
        if (motion->jump_times[i])
            g_array_unref(motion->jump_times[i]);
    }
    scene_release(motion->scene);
    g_free(motion);
}

static void note_jump(void *context, uint32_t trajectory, double time, const char *channel) {
    (void)trajectory, (void)channel;
    GArray *times = context;
    if (times->len < MOST_SAMPLES)
        g_array_append_val(times, time);
}

static void find_levels(Motion *motion) {
    const Plan *plan = motion->scene->plan;
    double span = model_is_periodic(plan) ? motion_period(motion) : motion_duration(motion);
    motion->level_count = model_level_count(plan);
    for (int i = 0; i < LEVEL_SAMPLES; i++) {
        double energies[MAX_LEVELS];
        motion->level_time[i] = span * i / (LEVEL_SAMPLES - 1);
        model_energy_levels(plan, motion->level_time[i], energies);
        for (int level = 0; level < motion->level_count; level++)
            motion->level[level][i] = energies[level];
    }
}

static bool find_traces(Motion *motion, Plan *plan, const Cancel *cancel, Error *error) {
    double periods = plan->uses_time ? plan->parameter[PARAMETER_TIME] / motion_period(motion)
                                     : plan->parameter[PARAMETER_PERIODS];
    uint32_t samples = (uint32_t)CLAMP(periods * SAMPLES_A_PERIOD, FEWEST_SAMPLES, MOST_SAMPLES);
    plan->tolerance = fmax(plan->tolerance, FINEST_TOLERANCE);
    plan->method = METHOD_MASTER;
    if (!trace_compute(plan, &(TraceRequest){.samples = samples}, &motion->master, cancel, error))
        return false;
    plan->method = METHOD_JUMPS;
    plan->trajectories = MEAN_TRAJECTORIES;
    for (uint32_t i = 0; i < SINGLE_TRAJECTORIES; i++) {
        motion->jump_times[i] = g_array_new(FALSE, FALSE, sizeof(double));
        TraceRequest one = {samples, i, 1, note_jump, motion->jump_times[i], NULL};
        if (!trace_compute(plan, &one, &motion->single[i], cancel, error))
            return false;
    }
    TraceRequest many = {.samples = samples, .trajectories = MEAN_TRAJECTORIES};
    return trace_compute(plan, &many, &motion->mean, cancel, error);
}

static bool find_motion(void *context, const Cancel *cancel, Error *error) {
    Motion *motion = context;
    Plan *plan = plan_copy(motion->scene->plan);
    if (!plan)
        return error_set(error, STATUS_FAILED, "out of memory");
    bool found = find_traces(motion, plan, cancel, error);
    if (found && plan->model != MODEL_QUBIT)
        find_levels(motion);
    free(plan);
    return found;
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
