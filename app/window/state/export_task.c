#include "app/window/state/export_task.h"

#include <math.h>
#include <stdatomic.h>

#include "app/window/state/comparison.h"
#include "render/figure/export.h"
#include "render/movies/movies.h"
#include "sim/job/compute.h"
#include "sim/result/output.h"
#include "sim/scene/probe.h"

static const double WATCH_SECONDS = 0.05;

struct ExportTask {
    Job *job;
    ViewSelection selection;
    const Scene *reference, *compared;                // NULL unless the selection is for a comparison
    const Scene *beside;                              // the live map's panel in a figure of that, or NULL
    const Snapshot *live_at_hand, *reference_at_hand; // complete, or NULL
    double *covariance;                               // of the fit that gave the values, or NULL
    ExportOrder order;
    char *path; // the order's
    cairo_surface_t *image;
    _Atomic double done;
};

// The reference counts as the second half of the work.
static bool note_progress(void *context, JobProgress progress) {
    ExportTask *task = context;
    task->done = progress.done / (task->reference ? 2 : 1);
    return false;
}

static Result *live_result(ExportTask *task, const Cancel *cancel, Error *error) {
    const Source *source = &task->selection.source;
    const Scene *scene = task->selection.scene;
    if (stored_holds(source->stored, scene))
        return stored_result(source->stored, scene, cancel, error);
    if (task->live_at_hand)
        return result_of_snapshot(source->runner, scene, task->live_at_hand, error);
    ComputeRequest request = {.scene = scene,
                              .priority = PRIORITY_EXPORT,
                              .cancel = cancel,
                              .on_progress = note_progress,
                              .context = task};
    return compute_result(source->runner, &request, error);
}

// Leaves in `reference_at_hand` what goes with one of the live scene's frames.
static bool find_reference(ExportTask *task, uint32_t frame, const Cancel *cancel, Error *error) {
    MapRequest request = {.scene = task->reference,
                          .frame = selection_reference_frame(&task->selection, frame),
                          .priority = PRIORITY_EXPORT};
    if (task->reference_at_hand && task->reference_at_hand->frame == request.frame)
        return true;
    g_clear_pointer(&task->reference_at_hand, snapshot_release);
    double frames = task->selection.scene->plan->axis[AXIS_Z].points;
    Feed feed = {0};
    feed_follow(&feed, &task->selection.source, &request);
    while (job_wait(feed.job, WATCH_SECONDS) == JOB_RUNNING && !cancel_raised(cancel))
        task->done = (1 + (frame + job_progress(feed.job).done) / frames) / 2;
    feed_follow(&feed, &task->selection.source, &request);
    if (feed_failure(&feed, request.scene))
        *error = *feed_failure(&feed, request.scene);
    else if (cancel_check(cancel, error))
        task->reference_at_hand = snapshot_retain(feed.snapshot);
    feed_stop(&feed);
    return task->reference_at_hand != NULL;
}

static bool deliver(ExportTask *task, const Result *const *results, size_t count, const Cancel *cancel,
                    Error *error) {
    if (task->path)
        return export_panels(results, count, task->path, cancel, error);
    task->image = sheet_image(results, count, task->order.preview_side, cancel, error);
    return task->image != NULL;
}

static bool write_comparison(ExportTask *task, const Result *live, const Cancel *cancel, Error *error) {
    Result *compared = result_create(task->compared, error);
    if (!compared)
        return false;
    result_inherit(compared, live);
    compared->derived = true;
    compared->error_estimate = NAN;
    if (!quantity_keeps_errors(task->selection.quantity[SLOT_MAIN]))
        compared->raw.errors = NULL;
    bool going = true;
    for (uint32_t frame = 0; going && frame < live->raw.grid.axis[AXIS_Z].points; frame++)
        going = find_reference(task, frame, cancel, error) &&
                comparison_fill(&task->selection, live, task->reference_at_hand, frame, compared, error);
    task->done = 1;
    Result beside = *live;
    beside.scene = task->beside;
    going =
        going && deliver(task, (const Result *[]){compared, &beside}, task->beside ? 2 : 1, cancel, error);
    result_free(compared);
    return going;
}

static bool write_motion(ExportTask *task, const Cancel *cancel, Error *error) {
    MotionMovie movie = {.point = scene_at_probe(task->selection.scene, task->selection.frame, error),
                         .turning = task->order.turning};
    if (movie.point && !task->path)
        task->image = motion_movie_image(movie, task->order.preview_side, cancel, error);
    bool written = movie.point &&
                   (task->path ? motion_movie_write(movie, task->path, cancel, error) : task->image != NULL);
    scene_release(movie.point);
    return written;
}

static bool write_slider(ExportTask *task, const Cancel *cancel, Error *error) {
    SliderMovie movie = {.knob = task->order.knob,
                         .z_frame = task->selection.frame,
                         .runner = task->selection.source.runner,
                         .request = {.scene = task->selection.scene,
                                     .priority = PRIORITY_EXPORT,
                                     .cancel = cancel,
                                     .on_progress = note_progress,
                                     .context = task}};
    return slider_movie_write(&movie, task->path, error);
}

static bool compute_and_write(void *context, const Cancel *cancel, Error *error) {
    ExportTask *task = context;
    if (task->order.subject == EXPORT_MOTION)
        return write_motion(task, cancel, error);
    if (task->order.subject == EXPORT_SLIDER && task->path)
        return write_slider(task, cancel, error);
    Result *live = live_result(task, cancel, error);
    note_progress(task, (JobProgress){.done = 1});
    if (live && task->covariance && !task->reference)
        result_set_covariance(live, task->covariance);
    bool written = live && (task->reference ? write_comparison(task, live, cancel, error)
                                            : deliver(task, (const Result *[]){live}, 1, cancel, error));
    result_free(live);
    return written;
}

static void dispose(void *context) {
    ExportTask *task = context;
    selection_assign(&task->selection, NULL);
    scene_release(task->reference);
    scene_release(task->compared);
    scene_release(task->beside);
    snapshot_release(task->live_at_hand);
    snapshot_release(task->reference_at_hand);
    g_free(task->covariance);
    g_free(task->path);
    cairo_surface_destroy(task->image);
    g_free(task);
}

static bool is_figure(const char *path) {
    g_autofree char *ending = g_ascii_strdown(output_ending(path), -1);
    return !g_strv_contains((const char *[]){".npz", ".csv", ".txt", NULL}, ending);
}

// As on the screen, the cuts go through the comparison, and the panel beside it is of the live map.
static bool plan_comparison(ExportTask *task, Error *error) {
    static const unsigned side_panel[] = {[QUANTITY_RAW] = PANEL_BIT(PANEL_RAW),
                                          [QUANTITY_ERROR] = PANEL_BIT(PANEL_STDERR),
                                          [QUANTITY_FOURIER] = PANEL_BIT(PANEL_FOURIER)};
    const ViewSelection *selection = &task->selection;
    g_autoptr(Changes) compared = changes_new(), beside = changes_new();
    comparison_describe(selection, compared);
    change_panels(compared, selection->scene,
                  PANEL_BIT(PANEL_RAW) | PANEL_BIT(PANEL_STDERR) | PANEL_BIT(PANEL_FOURIER), 0);
    change_panels(beside, selection->scene, ~0u, side_panel[selection->quantity[SLOT_SIDE]]);
    bool has_side = selection->quantity[SLOT_SIDE] != QUANTITY_NONE &&
                    selection->quantity[SLOT_SIDE] != QUANTITY_HELD && (!task->path || is_figure(task->path));
    return (task->reference = selection_reference_scene(selection, selection->scene, error)) &&
           (task->compared = changes_apply(compared, selection->scene, error)) &&
           (!has_side || (task->beside = changes_apply(beside, selection->scene, error)));
}

// The movies are of the plain values.
static bool plan_export(ExportTask *task, Error *error) {
    const ViewSelection *selection = &task->selection;
    if (task->order.subject != EXPORT_VALUES)
        return !task->path || export_movie_format(selection->scene, task->path, error);
    if (quantity_needs_reference(selection->quantity[SLOT_MAIN]) && !plan_comparison(task, error))
        return false;
    return !task->path ||
           export_check_panels(
               (const Scene *[]){task->compared ? task->compared : selection->scene, task->beside},
               task->beside ? 2 : 1, task->path, error);
}

ExportTask *export_task_start(const ViewSelection *selection, const Maps *maps, const Fit *fit,
                              ExportOrder order, Error *error) {
    ExportTask *task = g_new0(ExportTask, 1);
    selection_assign(&task->selection, selection);
    task->order = order;
    task->order.path = task->path = g_strdup(order.path);
    task->order.knob.help = NULL; // the scene that owns it may go
    task->covariance = fit ? g_memdup2(fit->covariance, sizeof fit->covariance) : NULL;
    if (!plan_export(task, error)) {
        dispose(task);
        return NULL;
    }
    if (selection->scene->plan->axis[AXIS_Z].points == 1 &&
        feed_is_complete(&maps->live, selection->scene, 0))
        task->live_at_hand = snapshot_retain(maps->live.snapshot);
    if (task->reference &&
        feed_is_complete(&maps->reference, task->reference, selection_reference_frame(selection, 0)))
        task->reference_at_hand = snapshot_retain(maps->reference.snapshot);
    task->job = runner_post_task(selection->source.runner, compute_and_write, task, dispose, PRIORITY_EXPORT);
    return task;
}

void export_task_release(ExportTask *task) {
    job_release(task->job);
}

const char *export_task_path(const ExportTask *task) {
    return task->path;
}

cairo_surface_t *export_task_image(const ExportTask *task) {
    return task->image;
}

double export_task_done(const ExportTask *task) {
    return task->done;
}

JobState export_task_state(const ExportTask *task, Error *error) {
    JobState state = job_progress(task->job).state;
    if (state == JOB_FAILED)
        *error = *job_error(task->job);
    return state;
}
