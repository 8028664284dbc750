// Helper threads, and the jobs that are one call on one of them.
#include <glib.h>
#include <math.h>

#include "sim/job/job.h"

static Job *claim_chore(Runner *runner) {
    for (Job *job = runner->jobs; job; job = job->next) {
        if (job->chore_waits && !job->chore_runs) {
            job->chore_waits = false;
            job->chore_runs = true;
            return job_hold(job);
        }
    }
    return NULL;
}

void *helper_run(void *argument) {
    Runner *runner = argument;
    pthread_mutex_lock(&runner->lock);
    while (!runner->closing) {
        Job *job = claim_chore(runner);
        if (!job) {
            condition_wait(&runner->chore_posted, &runner->lock, HUGE_VAL);
            continue;
        }
        pthread_mutex_unlock(&runner->lock);
        Error error;
        if (!job->kind->chore(job, &error))
            job_end(job, &error);
        pthread_mutex_lock(&runner->lock);
        job->chore_runs = false;
        pthread_mutex_unlock(&runner->lock);
        job_drop(job);
        pthread_mutex_lock(&runner->lock);
    }
    pthread_mutex_unlock(&runner->lock);
    return NULL;
}

typedef struct {
    Job job;
    Task task;
    void *context;
    void (*dispose)(void *context);
} TaskJob;

static bool run_task(Job *job, Error *error) {
    TaskJob *own = (TaskJob *)job;
    if (!own->task(own->context, &job->cancel, error))
        return false;
    job_end(job, NULL);
    return true;
}

static void dispose_of_task(Job *job) {
    TaskJob *own = (TaskJob *)job;
    if (own->dispose)
        own->dispose(own->context);
}

Job *runner_post_task(Runner *runner, Task task, void *context, void (*dispose)(void *context),
                      int priority) {
    static const JobKind kind = {.chore = run_task, .destroy = dispose_of_task};
    TaskJob *own = g_new(TaskJob, 1);
    *own = (TaskJob){.task = task, .context = context, .dispose = dispose};
    job_init(runner, &own->job, &kind, priority);
    job_post(&own->job);
    job_post_chore(&own->job);
    return &own->job;
}
