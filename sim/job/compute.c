#include "sim/job/compute.h"

#include <glib.h>
#include <math.h>

#include "kernels/clock.h"
#include "sim/job/checkpoint.h"
#include "sim/job/passes.h"
#include "sim/result/memory.h"
#include "sim/result/output.h"

// The next batch keeps the workers busy while one ends and is copied out, unless frames are too large for
// two.
enum { BATCHES_IN_FLIGHT = 2, LARGE_FRAME_POINTS = 1 << 22 };
static const double WATCH_SECONDS = 0.05;
// Checkpoints are saved this often, or more seldom where that would take over a tenth of the time.
static const double SAVE_SECONDS = 3, SAVE_SHARE = 0.1;

typedef struct {
    Runner *runner;
    const ComputeRequest *request;
    const Plan *plan;
    Result *result;
    Checkpoint *progress; // its batches are used only where there is a file
    Job *job[BATCHES_IN_FLIGHT];
    uint32_t collected, posted; // batches
    double *samples_of_worker;  // in the collected ones
    double samples, samples_left;
    double started_at, save_at;
    double first_merged, first_merged_after; // samples and seconds
    bool saves;                              // there is a checkpoint, and it is not a finished one
    bool warned;
} Computation;

static void notify(const Computation *computation, const char *text) {
    if (computation->request->on_notice)
        computation->request->on_notice(computation->request->context, text);
}

static char *device_names(const Runner *runner, bool distinct, const char *separator) {
    GString *names = g_string_new(NULL);
    for (int i = 0; i < runner_worker_count(runner); i++) {
        const char *name = runner_worker(runner, i)->device.name;
        if (!distinct || !strstr(names->str, name))
            g_string_append_printf(names, "%s%s", i ? separator : "", name);
    }
    return g_string_free(names, FALSE);
}

static Job **job_of(Computation *computation, uint32_t batch) {
    return &computation->job[batch % BATCHES_IN_FLIGHT];
}

static double batch_samples(const Computation *computation, uint32_t index) {
    FrameBatch batch = batch_at(computation->plan, index);
    Tile whole = piece_of_frames(computation->plan, batch.first_frame, batch.frames);
    return tile_samples(&whole);
}

static double open_samples(const Computation *computation, uint32_t index) {
    const SavedFrames *saved = &computation->progress->batch[index];
    return saved->cells ? ledger_open_samples(&(Ledger){.waiting = saved->open})
                        : batch_samples(computation, index);
}

// More trajectories may ask for a smaller error. The checkpoint's then count by their share.
static void note_finer_steps(Computation *computation) {
    Checkpoint *progress = computation->progress;
    const Plan *plan = computation->plan;
    g_autofree Plan *earlier = g_memdup2(plan, plan->bytes);
    earlier->trajectories = progress->trajectories;
    double finer = plan_step_tolerance(plan) / plan_step_tolerance(earlier);
    if (finer == 1)
        return;
    notify(computation, "the added trajectories take finer steps than the checkpoint's, so the values will "
                        "agree with an unbroken run's within the error, and not bit for bit");
    double old_share = (double)earlier->trajectories / plan->trajectories;
    for (uint32_t i = 0; i < batch_count(plan); i++)
        progress->batch[i].error_estimate *= old_share + (1 - old_share) * finer;
}

// A checkpoint keeps the names of all that have worked on it, so that a later run still gives the notice.
static void note_devices(Computation *computation) {
    g_autofree char *devices = device_names(computation->runner, true, " and ");
    g_autofree char *now = g_strdup_printf("qfringe " QFRINGE_VERSION " on %s", devices);
    char **computed_by = &computation->progress->computed_by;
    if (!*computed_by) {
        *computed_by = g_steal_pointer(&now);
    } else if (strcmp(*computed_by, now) != 0) {
        g_autofree char *text = g_strdup_printf(
            "%s comes from %s, so the values will agree with an unbroken run's within the tolerance and the "
            "sampling noise, and not bit for bit",
            computation->request->checkpoint, *computed_by);
        notify(computation, text);
        g_autofree char *earlier = *computed_by;
        *computed_by =
            g_str_has_suffix(earlier, now) ? g_strdup(earlier) : g_strconcat(earlier, ", then ", now, NULL);
    }
}

static bool resume(Computation *computation, Error *error) {
    const char *path = computation->request->checkpoint;
    uint64_t bytes = plan_points(computation->plan) * plan_cell_bytes(computation->plan);
    if (2 * bytes > memory_at_hand()) // as much again for the computing
        return error_set(
            error, STATUS_BAD_INPUT,
            "a checkpoint of %.1f GB is too large for the memory at hand; lower the points of an "
            "axis, or leave out --checkpoint",
            (double)bytes / 1e9);
    if (!checkpoint_read(computation->progress, path, error))
        return false;
    note_devices(computation);
    return true;
}

static bool save(Computation *computation, Error *error) {
    double start = clock_seconds();
    for (uint32_t i = computation->collected; i < computation->posted; i++)
        if (!job_save_frames(*job_of(computation, i), &computation->progress->batch[i], error))
            return false;
    if (!checkpoint_write(computation->progress, computation->request->checkpoint, error))
        return false;
    computation->save_at = start + fmax(SAVE_SECONDS, (clock_seconds() - start) / SAVE_SHARE);
    return true;
}

static void post_next(Computation *computation) {
    const ComputeRequest *request = computation->request;
    uint32_t index = computation->posted++;
    FrameBatch batch = batch_at(computation->plan, index);
    computation->samples_left -= open_samples(computation, index);
    FramesRequest frames = {
        .map = {.scene = request->scene, .frame = batch.first_frame, .priority = request->priority},
        .frames = batch.frames,
        .saved = request->checkpoint ? &computation->progress->batch[index] : NULL,
    };
    *job_of(computation, index) = runner_post_frames(computation->runner, &frames);
}

static JobProgress measure(Computation *computation) {
    double left = computation->samples_left, merged = 0;
    for (uint32_t i = computation->collected; i < computation->posted; i++)
        left += fmin(open_samples(computation, i),
                     (1 - job_progress(*job_of(computation, i)).done) * batch_samples(computation, i));
    for (int worker = 0; worker < runner_worker_count(computation->runner); worker++) {
        merged += computation->samples_of_worker[worker];
        for (uint32_t i = computation->collected; i < computation->posted; i++)
            merged += job_worker_share(*job_of(computation, i), worker).amount;
    }
    double seconds = clock_seconds() - computation->started_at;
    if (computation->first_merged == 0) { // so that the time left leaves out compiling and clearing
        computation->first_merged = merged;
        computation->first_merged_after = seconds;
    }
    double rate = (merged - computation->first_merged) / (seconds - computation->first_merged_after);
    return (JobProgress){JOB_RUNNING, 1 - left / computation->samples, seconds, rate > 0 ? left / rate : -1};
}

static bool copy_field(const Snapshot *snapshot, const Field *from, const Field *to, FrameBatch batch,
                       Error *error) {
    size_t points = grid_frame_points(&to->grid), first = batch.first_frame * points;
    size_t count = batch.frames * points;
    return (!to->values || snapshot_read(snapshot, from->values, count, 1, to->values + first, error)) &&
           (!to->errors || snapshot_read(snapshot, from->errors, count, 1, to->errors + first, error));
}

static bool copy_frames(const Snapshot *snapshot, Result *result, FrameBatch batch, Error *error) {
    result->error_estimate = fmax(result->error_estimate, snapshot->error_estimate);
    result->cautions |= snapshot->cautions;
    return copy_field(snapshot, &snapshot->raw, &result->raw, batch, error) &&
           copy_field(snapshot, &snapshot->processed, &result->processed, batch, error);
}

Result *result_of_snapshot(Runner *runner, const Scene *scene, const Snapshot *snapshot, Error *error) {
    Result *result = result_create(scene, error);
    if (!result || !copy_frames(snapshot, result, (FrameBatch){.frames = 1}, error)) {
        result_free(result);
        return NULL;
    }
    result->devices = device_names(runner, false, "\n");
    return result;
}

static bool collect_oldest(Computation *computation, Error *error) {
    Result *result = computation->result;
    uint32_t index = computation->collected;
    FrameBatch batch = batch_at(computation->plan, index);
    Job *job = *job_of(computation, index);
    if (computation->saves && !job_save_frames(job, &computation->progress->batch[index], error))
        return false;
    for (int worker = 0; worker < runner_worker_count(computation->runner); worker++)
        computation->samples_of_worker[worker] += job_worker_share(job, worker).amount;
    const Snapshot *snapshot = job_snapshot(job);
    job_release(g_steal_pointer(job_of(computation, computation->collected++)));

    bool done = copy_frames(snapshot, result, batch, error);
    result_rest_frames(result, batch.first_frame, batch.frames);
    if (snapshot->warning && !computation->warned) {
        notify(computation, snapshot->warning);
        computation->warned = true;
    }
    snapshot_release(snapshot);
    return done;
}

static bool step(Computation *computation, Error *error) {
    const ComputeRequest *request = computation->request;
    uint32_t in_flight =
        grid_frame_points(&computation->result->raw.grid) > LARGE_FRAME_POINTS ? 1 : BATCHES_IN_FLIGHT;
    while (computation->posted < MIN(batch_count(computation->plan), computation->collected + in_flight))
        post_next(computation);
    Job *oldest = *job_of(computation, computation->collected);
    JobState state = job_wait(oldest, WATCH_SECONDS);
    if (state == JOB_FAILED) {
        *error = *job_error(oldest);
        return false;
    }
    if (state == JOB_FINISHED && !collect_oldest(computation, error))
        return false;

    bool asked = request->on_progress && request->on_progress(request->context, measure(computation));
    Error interruption;
    bool goes_on = cancel_check(request->cancel, &interruption);
    bool ended = !goes_on || computation->collected == batch_count(computation->plan);
    if (computation->saves && (asked || ended || clock_seconds() > computation->save_at) &&
        !save(computation, error))
        return false;
    if (!goes_on && request->checkpoint)
        return error_set(error, STATUS_INTERRUPTED, "interrupted; the same command carries on from %s",
                         request->checkpoint);
    if (!goes_on)
        *error = interruption;
    return goes_on;
}

static void report_shares(const Computation *computation) {
    int workers = runner_worker_count(computation->runner);
    double total = 0, seconds = clock_seconds() - computation->started_at;
    for (int i = 0; i < workers; i++)
        total += computation->samples_of_worker[i];
    for (int i = 0; computation->request->shares && i < workers; i++) {
        double own = computation->samples_of_worker[i];
        computation->request->shares[i] = (WorkerShare){own > 0 ? own / total : 0, own / seconds, own};
    }
}

static void count_samples(Computation *computation) {
    for (uint32_t i = 0; i < batch_count(computation->plan); i++) {
        computation->samples += batch_samples(computation, i);
        computation->samples_left += open_samples(computation, i);
    }
    if (computation->samples_left < computation->samples) {
        g_autofree char *text =
            g_strdup_printf("carrying on from %s, where %.0f%% is done", computation->request->checkpoint,
                            floor(100 * (1 - computation->samples_left / computation->samples)));
        notify(computation, text);
    }
}

static bool compute(Computation *computation, Error *error) {
    const char *checkpoint = computation->request->checkpoint;
    if (checkpoint && !resume(computation, error))
        return false;
    count_samples(computation);
    computation->saves = checkpoint && computation->samples_left > 0;
    if ((computation->saves && !output_check(checkpoint, error)) ||
        !(computation->result = result_create(computation->request->scene, error)))
        return false;
    note_finer_steps(computation);
    computation->started_at = clock_seconds();
    computation->save_at = computation->started_at + SAVE_SECONDS;
    while (computation->collected < batch_count(computation->plan))
        if (!step(computation, error))
            return false;
    report_shares(computation);
    computation->result->devices = device_names(computation->runner, false, "\n");
    return true;
}

Result *compute_result(Runner *runner, const ComputeRequest *request, Error *error) {
    Computation computation = {.runner = runner,
                               .request = request,
                               .plan = request->scene->plan,
                               .progress = checkpoint_create(request->scene),
                               .samples_of_worker = g_new0(double, runner_worker_count(runner))};
    if (!compute(&computation, error))
        result_free(g_steal_pointer(&computation.result));
    for (int i = 0; i < BATCHES_IN_FLIGHT; i++)
        job_release(computation.job[i]);
    checkpoint_free(computation.progress);
    g_free(computation.samples_of_worker);
    return computation.result;
}
