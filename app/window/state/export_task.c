#include "app/window/state/export_task.h"

#include <glib.h>
#include <stdatomic.h>

#include "app/window/state/feed.h"
#include "render/figure/export.h"
#include "sim/job/compute.h"

struct ExportTask {
    Runner *runner;
    Job *job;
    const Scene *scene;
    const Snapshot *finished;
    char *path;
    _Atomic double done;
};

static bool note_progress(void *context, JobProgress progress) {
    ExportTask *task = context;
    task->done = progress.done;
    return false;
}

static bool compute_and_write(void *context, const Cancel *cancel, Error *error) {
    ExportTask *task = context;
    ComputeRequest request = {.scene = task->scene,
                              .priority = PRIORITY_EXPORT,
                              .cancel = cancel,
                              .on_progress = note_progress,
                              .context = task};
    Result *result = task->finished ? result_of_snapshot(task->runner, task->scene, task->finished, error)
                                    : compute_result(task->runner, &request, error);
    task->done = 1;
    bool written = result && export_result(result, task->path, cancel, error);
    result_free(result);
    return written;
}

static void dispose(void *context) {
    ExportTask *task = context;
    scene_release(task->scene);
    snapshot_release(task->finished);
    g_free(task->path);
    g_free(task);
}

ExportTask *export_task_start(Runner *runner, const Scene *scene, const Snapshot *finished, const char *path,
                              Error *error) {
    if (!export_check(scene, &path, 1, error))
        return NULL;
    ExportTask *task = g_new0(ExportTask, 1);
    task->runner = runner;
    task->scene = scene_retain(scene);
    task->finished = finished ? snapshot_retain(finished) : NULL;
    task->path = g_strdup(path);
    task->job = runner_post_task(runner, compute_and_write, task, dispose, PRIORITY_EXPORT);
    return task;
}

void export_task_release(ExportTask *task) {
    job_release(task->job);
}

const char *export_task_path(const ExportTask *task) {
    return task->path;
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
