#include "app/window/state/probe.h"

#include <math.h>
#include <string.h>

#include "app/window/state/source.h"
#include "kernels/model/model.h"
#include "render/controls/changes.h"
#include "sim/scene/probe.h"
#include "sim/scene/row.h"

// While the probe moves, a task gets this long to finish before a newer one takes its place.
static const double PATIENCE_SECONDS = 0.25;

enum { FEW_LEVELS = 4, MOST_THREADS = 4 };

static const Scene *scene_of(const Finding *finding) {
    return finding->motion.scene ? finding->motion.scene : finding->spectrum.scene;
}

static void finding_free(void *context) {
    Finding *finding = context;
    motion_clear(&finding->motion);
    spectrum_clear(&finding->spectrum);
    g_free(finding);
}

static void forget_finding(Probe *probe) {
    if (probe->found)
        finding_free(probe->found);
    probe->found = NULL;
}

static bool find(void *context, const Cancel *cancel, Error *error) {
    Finding *finding = context;
    if (finding->motion.scene)
        return motion_find(&finding->motion, cancel, error);
    Device *device = device_open_processors(MIN(processor_count(), MOST_THREADS), error);
    bool found = device && spectrum_compute(&finding->spectrum, device, cancel, error);
    device_close(device);
    return found;
}

// The branches are for the eye, and a point of a large model takes milliseconds. A coarse map's points get
// others between them.
static uint32_t points_to_draw(const Plan *row) {
    const Axis *axis = &row->axis[AXIS_X];
    const uint32_t most = plan_model(row)->levels <= FEW_LEVELS ? 1024 : 256, steps = axis->points - 1;
    return axis->listed || steps == 0 || steps >= most / 2 ? MIN(axis->points, most)
                                                           : most / 2 / steps * steps + 1;
}

static const Scene *row_to_draw(const Scene *scene, uint32_t frame, Error *error) {
    const Scene *row = scene_row_at_probe(scene, frame, error);
    if (!row)
        return NULL;
    g_autoptr(Changes) changes = changes_new();
    if (points_to_draw(row->plan) != row->plan->axis[AXIS_X].points)
        change_axis_points(changes, row, AXIS_X, points_to_draw(row->plan));
    const Scene *drawn = changes_apply(changes, row, error);
    scene_release(row);
    return drawn;
}

static bool share_x(const Scene *a, const Scene *b) {
    return strcmp(a->parameter[a->plan->axis[AXIS_X].parameter].name,
                  b->parameter[b->plan->axis[AXIS_X].parameter].name) == 0;
}

static void aim(Probe *probe, const Scene *scene, uint32_t frame) {
    scene_retain(scene);
    scene_release(probe->source);
    probe->source = scene;
    probe->frame = frame;
    const Scene *wanted =
        (probe->subject == PROBE_SPECTRUM ? row_to_draw : scene_at_probe)(scene, frame, &probe->error);
    if (!wanted || !probe->wanted || !plan_equal(wanted->plan, probe->wanted->plan))
        probe->failed = !wanted;
    scene_release(probe->wanted);
    probe->wanted = wanted;
}

static bool is_wanted(const Probe *probe, const Finding *finding) {
    return finding && probe->wanted && plan_equal(scene_of(finding)->plan, probe->wanted->plan);
}

static void take_result(Probe *probe, JobState state) {
    if (state == JOB_FINISHED) {
        forget_finding(probe);
        probe->found = g_memdup2(probe->coming, sizeof(Finding));
        *probe->coming = (Finding){0};
        probe->version++;
    } else if (is_wanted(probe, probe->coming)) {
        probe->failed = true;
        probe->error = *job_error(probe->job);
    }
}

ProbeSubject probe_subject(const Probe *probe, const Scene *scene) {
    const Plan *plan = scene->plan;
    if (plan->axis_count == 0)
        return PROBE_MOTION;
    if (probe->chosen != PROBE_AS_SUITS)
        return probe->chosen;
    return plan->mode == MODE_FLOQUET || plan->approximation == APPROXIMATION_SECULAR ||
                   plan_has_spectra(plan)
               ? PROBE_SPECTRUM
               : PROBE_MOTION;
}

double probe_follow(Probe *probe, Runner *runner, const Scene *scene, uint32_t frame) {
    if (!scene_has_probe(scene)) {
        probe_stop(probe);
        return INFINITY;
    }
    if (probe_subject(probe, scene) != probe->subject) {
        probe_stop(probe);
        probe->subject = probe_subject(probe, scene);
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
        probe->coming = g_new0(Finding, 1);
        *(probe->subject == PROBE_SPECTRUM ? &probe->coming->spectrum.scene : &probe->coming->motion.scene) =
            scene_retain(probe->wanted);
        probe->job = runner_post_task(runner, find, probe->coming, finding_free, PRIORITY_LIVE);
    }
    return INFINITY;
}

void probe_stop(Probe *probe) {
    g_clear_pointer(&probe->job, job_release);
    forget_finding(probe);
    scene_release(probe->source);
    scene_release(probe->wanted);
    probe->source = probe->wanted = NULL;
    probe->failed = false;
}

bool probe_is_settled(const Probe *probe) {
    return !probe->source || probe->failed || is_wanted(probe, probe->found);
}

const Motion *probe_motion(const Probe *probe) {
    return probe->found && probe->found->motion.scene ? &probe->found->motion : NULL;
}

// An earlier one stays in view only while it runs along the same parameter.
const Spectrum *probe_spectrum(const Probe *probe) {
    const Scene *row = probe->found ? probe->found->spectrum.scene : NULL;
    return row && probe->wanted && share_x(row, probe->wanted) ? &probe->found->spectrum : NULL;
}
