// What all kinds of job share: their life from posting to release, and their progress.
#include "sim/job/job.h"

#include <glib.h>
#include <sched.h>

#include "kernels/clock.h"

// Waking a sleeping thread would add a tenth to a GPU's shortest jobs, so they are polled for this long.
static const double POLL_SECONDS = 3e-3;

void runner_wake_workers(Runner *runner) {
    atomic_fetch_add(&runner->news, 1);
    pthread_cond_broadcast(&runner->work_changed);
}

void job_init(Runner *runner, Job *job, const JobKind *kind, int priority) {
    job->kind = kind;
    job->runner = runner;
    job->priority = priority;
    job->references = 1;
    job->stage = kind->prepare ? STAGE_POSTED : STAGE_READY;
    job->samples_of_worker = g_new0(double, runner->worker_count);
    job->posted_at = clock_seconds();
    pthread_mutex_init(&job->merging, NULL);
}

void job_post(Job *job) {
    Runner *runner = job->runner;
    pthread_mutex_lock(&runner->lock);
    Job **place = &runner->jobs;
    while (*place && (*place)->priority >= job->priority)
        place = &(*place)->next;
    job->next = *place;
    *place = job;
    pthread_mutex_unlock(&runner->lock);
    if (job->kind->prepare)
        runner_wake_workers(runner);
}

void job_post_chore(Job *job) {
    pthread_mutex_lock(&job->runner->lock);
    job->chore_waits = true;
    pthread_cond_signal(&job->runner->chore_posted);
    pthread_mutex_unlock(&job->runner->lock);
}

Job *job_hold(Job *job) {
    atomic_fetch_add(&job->references, 1);
    return job;
}

void job_drop(Job *job) {
    if (atomic_fetch_sub(&job->references, 1) > 1)
        return;
    if (job->kind->destroy)
        job->kind->destroy(job);
    snapshot_release(job->snapshot);
    ledger_free(&job->ledger);
    pthread_mutex_destroy(&job->merging);
    g_free(job->samples_of_worker);
    g_free(job);
}

void job_release(Job *job) {
    if (!job)
        return;
    Runner *runner = job->runner;
    cancel_raise(&job->cancel);
    pthread_mutex_lock(&runner->lock);
    Job **place = &runner->jobs;
    while (*place != job)
        place = &(*place)->next;
    *place = job->next;
    pthread_mutex_unlock(&runner->lock);
    if (job->borrows_memory) { // let the copy in progress end
        pthread_mutex_lock(&job->merging);
        pthread_mutex_unlock(&job->merging);
    }
    job_drop(job);
}

static void tell_listener(const Runner *runner) {
    if (runner->options.on_change)
        runner->options.on_change(runner->options.context);
}

void job_end(Job *job, const Error *failure) {
    Runner *runner = job->runner;
    pthread_mutex_lock(&runner->lock);
    // A finished map can still fail under new `process` steps.
    bool changes = job->state == JOB_RUNNING || (failure && job->state == JOB_FINISHED);
    bool released = cancel_raised(&job->cancel);
    if (changes) {
        job->ended_at = clock_seconds();
        if (failure) {
            job->error = *failure;
            cancel_raise(&job->cancel);
        }
        job->state = failure ? JOB_FAILED : JOB_FINISHED;
    }
    pthread_mutex_unlock(&runner->lock);
    pthread_cond_broadcast(&runner->job_ended);
    if (changes && !released)
        tell_listener(runner);
}

void job_set_snapshot(Job *job, const Snapshot *snapshot) {
    pthread_mutex_lock(&job->runner->lock);
    const Snapshot *old = job->snapshot;
    job->snapshot = snapshot;
    pthread_mutex_unlock(&job->runner->lock);
    tell_listener(job->runner);
    snapshot_release(old);
}

const Snapshot *job_snapshot(Job *job) {
    pthread_mutex_lock(&job->runner->lock);
    const Snapshot *snapshot = snapshot_retain(job->snapshot);
    pthread_mutex_unlock(&job->runner->lock);
    return snapshot;
}

JobState job_wait(Job *job, double seconds) {
    Runner *runner = job->runner;
    double end = clock_seconds() + seconds;
    if (runner->choice.gpu[0] != HOST_MEMORY)
        while (job->state == JOB_RUNNING && clock_seconds() < MIN(end, job->posted_at + POLL_SECONDS))
            sched_yield();
    if (job->state != JOB_RUNNING)
        return job->state;
    pthread_mutex_lock(&runner->lock);
    for (double left; job->state == JOB_RUNNING && (left = end - clock_seconds()) > 0;)
        condition_wait(&runner->job_ended, &runner->lock, left);
    pthread_mutex_unlock(&runner->lock);
    return job->state;
}

const Error *job_error(const Job *job) {
    return &job->error;
}

static double samples_since_start(const Job *job) {
    double samples = 0;
    for (int worker = 0; worker < job->runner->worker_count; worker++)
        samples += job->samples_of_worker[worker];
    return samples;
}

static double end_or_now(const Job *job) {
    return job->state == JOB_RUNNING ? clock_seconds() : job->ended_at;
}

JobProgress job_progress(const Job *job) {
    pthread_mutex_lock(&job->runner->lock);
    double now = end_or_now(job), merged = samples_since_start(job);
    JobProgress progress = {.state = job->state, .seconds_elapsed = now - job->posted_at, .seconds_left = -1};
    if (job->state == JOB_FINISHED) {
        progress.done = 1;
        progress.seconds_left = 0;
    } else if (job->stage == STAGE_READY && job->samples > 0) {
        double open = ledger_open_samples(&job->ledger);
        progress.done = CLAMP(1 - open / job->samples, 0, 1);
        if (merged > 0)
            progress.seconds_left = (now - job->started_at) * open / merged;
    }
    pthread_mutex_unlock(&job->runner->lock);
    return progress;
}

WorkerShare job_worker_share(const Job *job, int worker) {
    pthread_mutex_lock(&job->runner->lock);
    double own = job->samples_of_worker[worker];
    WorkerShare share = {0};
    if (own > 0)
        share = (WorkerShare){own / samples_since_start(job), own / (end_or_now(job) - job->posted_at), own};
    pthread_mutex_unlock(&job->runner->lock);
    return share;
}
