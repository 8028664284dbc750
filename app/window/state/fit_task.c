#include "app/window/state/fit_task.h"

#include <pthread.h>

#include "sim/job/fitting.h"

struct FitTask {
    Job *job;
    RunnerSolver solver;
    const Scene *scene;
    Fit *fit;
    pthread_mutex_t lock;
    FitProgress progress;
};

static void note_progress(void *context, const FitProgress *progress) {
    FitTask *task = context;
    pthread_mutex_lock(&task->lock);
    task->progress = *progress;
    pthread_mutex_unlock(&task->lock);
}

static bool run(void *context, const Cancel *cancel, Error *error) {
    FitTask *task = context;
    FitRequest request = {.scene = task->scene,
                          .solve = solve_on_runner,
                          .solver = &task->solver,
                          .cancel = cancel,
                          .on_progress = note_progress,
                          .context = task};
    return (task->fit = fit_scene(&request, error)) != NULL;
}

static void dispose(void *context) {
    FitTask *task = context;
    fit_free(task->fit);
    scene_release(task->scene);
    pthread_mutex_destroy(&task->lock);
    g_free(task);
}

FitTask *fit_task_start(Runner *runner, const Scene *scene) {
    FitTask *task = g_new0(FitTask, 1);
    task->solver = (RunnerSolver){runner, PRIORITY_EXPORT, NULL};
    task->scene = scene_retain(scene);
    pthread_mutex_init(&task->lock, NULL);
    task->job = runner_post_task(runner, run, task, dispose, PRIORITY_EXPORT);
    return task;
}

void fit_task_release(FitTask *task) {
    if (task)
        job_release(task->job);
}

FitProgress fit_task_progress(FitTask *task) {
    pthread_mutex_lock(&task->lock);
    FitProgress progress = task->progress;
    pthread_mutex_unlock(&task->lock);
    return progress;
}

JobState fit_task_collect(FitTask *task, Fit **fit, Error *error) {
    JobState state = job_progress(task->job).state;
    if (state == JOB_FINISHED)
        *fit = g_steal_pointer(&task->fit);
    else if (state == JOB_FAILED)
        *error = *job_error(task->job);
    return state;
}
