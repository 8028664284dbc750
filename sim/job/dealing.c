// Hands tiles to workers, local or not, and takes in what they deliver.
#include <glib.h>
#include <math.h>

#include "kernels/clock.h"
#include "sim/job/job.h"

static int speed_kind(const Plan *plan) {
    return plan ? SPEED_OF_SOLVERS + plan_family_number(plan) : SPEED_OF_MATRICES;
}

double runner_rate(Runner *runner, const Plan *plan, int worker) {
    double rate = 0;
    pthread_mutex_lock(&runner->lock);
    for (int i = 0; i < runner->worker_count; i++)
        if (worker == ALL_WORKERS || worker == i)
            rate += runner->workers[i].speed[speed_kind(plan)].rate;
    pthread_mutex_unlock(&runner->lock);
    return rate;
}

static TileLimits limits_for(const Job *job, const Worker *worker) {
    if (!job->plan)
        return (TileLimits){1, 1};
    return tile_limits(job->plan, job->ledger.cost, &worker->info.device, worker->tile_bytes);
}

// One that is late is expected to take as long again, so that nobody waits for it for ever.
static double busy_seconds(const Worker *worker, double now) {
    return worker->tiles_held ? fabs(worker->busy_until - now) : 0;
}

static double work_for(Runner *runner, const Job *job, int worker, double now) {
    for (int i = 0; i < runner->worker_count; i++) {
        const Worker *each = &runner->workers[i];
        runner->throughputs[i] = (Throughput){.rate = each->speed[speed_kind(job->plan)].rate,
                                              .free_in = fmax(busy_seconds(each, now), each->latency)};
    }
    Throughput *own = &runner->throughputs[worker];
    own->smallest = ledger_smallest_work(&job->ledger, limits_for(job, &runner->workers[worker]));
    own->warm = job->samples_of_worker[worker] > 0;
    return schedule_next(runner->throughputs, runner->worker_count, worker,
                         ledger_waiting_work(&job->ledger));
}

bool assignment_take(Runner *runner, int index, Assignment *assignment, bool *again) {
    Worker *worker = &runner->workers[index];
    double now = clock_seconds();
    for (Job *job = runner->jobs; job; job = job->next) {
        if (job->state != JOB_RUNNING || job->stage != STAGE_READY || job->ledger.waiting.count == 0)
            continue;
        double work = work_for(runner, job, index, now);
        *again = true;
        if (work == 0)
            continue;
        TileLimits limits = limits_for(job, worker);
        Tile tile = ledger_lend(&job->ledger, work, limits);
        *assignment = (Assignment){job_hold(job), index, tile, tile.count >= limits.breadth};
        worker->busy_until = (worker->tiles_held++ ? fmax(worker->busy_until, now) : now) +
                             tile_work(&tile, job->ledger.cost) / worker->speed[speed_kind(job->plan)].rate;
        return true;
    }
    return false;
}

size_t assignment_ask(const Assignment *assignment, void *question) {
    Job *job = assignment->job;
    if (!job->kind->ask)
        return 0;
    pthread_mutex_lock(&job->merging);
    size_t bytes = cancel_raised(&job->cancel) ? 0 : job->kind->ask(job, &assignment->tile, question);
    pthread_mutex_unlock(&job->merging);
    return bytes;
}

// Returns whether this was the job's last tile.
static bool settle(const Assignment *assignment, const Outcome *outcome) {
    Job *job = assignment->job;
    Runner *runner = job->runner;
    pthread_mutex_lock(&runner->lock);
    Worker *worker = &runner->workers[assignment->worker];
    Speed *speed = &worker->speed[speed_kind(job->plan)];
    speed_measure(speed, &worker->info.device, tile_work(&assignment->tile, job->ledger.cost),
                  outcome->seconds, assignment->filled);
    ledger_settle(&job->ledger, &assignment->tile);
    job->samples_of_worker[assignment->worker] += tile_samples(&assignment->tile);
    bool last = ledger_is_settled(&job->ledger);
    pthread_mutex_unlock(&runner->lock);
    return last;
}

static void close_assignment(const Assignment *assignment) {
    Runner *runner = assignment->job->runner;
    pthread_mutex_lock(&runner->lock);
    runner->workers[assignment->worker].tiles_held--;
    pthread_mutex_unlock(&runner->lock);
    job_drop(assignment->job);
}

// Under `merging`.
static void publish(Job *job, bool complete) {
    Error error;
    if (job->kind->publish && !job->kind->publish(job, complete, &error))
        job_end(job, &error);
    else if (complete)
        job_end(job, NULL);
}

void assignment_deliver(const Assignment *assignment, const Outcome *outcome, const void *output, int gpu) {
    Job *job = assignment->job;
    Error error;
    pthread_mutex_lock(&job->merging);
    if (cancel_check(&job->cancel, &error) && job->kind->merge(job, assignment, output, gpu, &error)) {
        job->error_estimate = fmax(job->error_estimate, outcome->error_estimate);
        job->cautions |= outcome->cautions;
        publish(job, settle(assignment, outcome));
    } else {
        job_end(job, &error);
    }
    pthread_mutex_unlock(&job->merging);
    close_assignment(assignment);
}

void assignment_fail(const Assignment *assignment, const Error *error) {
    job_end(assignment->job, error);
    close_assignment(assignment);
}

void job_prepare(Job *job, int worker, Evaluator *evaluator) {
    Runner *runner = job->runner;
    Error error;
    if (!job->kind->prepare(job, worker, evaluator, &error)) {
        job_end(job, &error);
        return;
    }
    pthread_mutex_lock(&runner->lock);
    job->stage = STAGE_READY;
    job->started_at = clock_seconds();
    bool nothing_to_do = ledger_is_settled(&job->ledger);
    pthread_mutex_unlock(&runner->lock);
    if (runner->worker_count > 1)
        runner_wake_workers(runner);
    if (nothing_to_do) {
        pthread_mutex_lock(&job->merging);
        publish(job, true);
        pthread_mutex_unlock(&job->merging);
    }
}
