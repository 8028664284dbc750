// A worker on the runner's own rank: a thread that prepares jobs and computes their tiles.
#include <glib.h>
#include <math.h>
#include <sched.h>

#include "kernels/clock.h"
#include "sim/job/job.h"

// A GPU's thread stays awake for this long after its work, to catch the next move of a slider.
static const double LINGER_SECONDS = 0.02;

struct LocalWorker {
    Runner *runner;
    int index;
    Evaluator evaluator;
    void *question, *answer;
    pthread_t thread;
    bool started;
    double active_at;
};

LocalWorker *worker_open(Runner *runner, int index, Error *error) {
    Device *device = devices_open(&runner->choice, index, error);
    if (!device)
        return NULL;
    WorkerInfo info = worker_info(device, 0);
    runner_add_worker(runner, &info, usual_tile_bytes(&info.device), 0);
    LocalWorker *worker = g_new(LocalWorker, 1);
    *worker = (LocalWorker){.runner = runner,
                            .index = index,
                            .evaluator.device = device,
                            .question = g_malloc(MATRIX_QUESTION_BYTES),
                            .answer = g_malloc(MATRIX_ANSWER_BYTES)};
    return worker;
}

static void *scratch_for(LocalWorker *worker, const Order *order, Error *error) {
    if (!order->plan)
        return worker->answer;
    return evaluator_scratch(&worker->evaluator, order->tile.count * plan_cell_bytes(order->plan), error);
}

static void compute(LocalWorker *worker, const Assignment *assignment) {
    Job *job = assignment->job;
    Order order = {job->plan, assignment->tile, worker->question};
    assignment_ask(assignment, worker->question);
    int memory = order_output_memory(&worker->evaluator, &order);
    bool at_home = memory == home_info(worker->runner->home)->gpu;
    void *place = at_home && job->kind->place ? job->kind->place(job, &order.tile) : NULL;

    Error error;
    Outcome outcome;
    void *output = place ? place : scratch_for(worker, &order, &error);
    if (output && order_run(&worker->evaluator, &order, output, &outcome, &job->cancel, &error))
        assignment_deliver(assignment, &outcome, place ? NULL : output, memory);
    else
        assignment_fail(assignment, &error);
}

// Under the runner's lock. A job is left for later while a more urgent one has work to hand out.
static Job *claim_unprepared_job(Runner *runner) {
    int urgent = G_MININT;
    for (Job *job = runner->jobs; job && job->priority >= urgent; job = job->next) {
        if (job->stage == STAGE_POSTED) {
            job->stage = STAGE_PREPARING;
            return job_hold(job);
        }
        if (job->state == JOB_RUNNING && job->stage == STAGE_READY && job->ledger.waiting.count > 0)
            urgent = job->priority;
    }
    return NULL;
}

// Under the runner's lock. May return early.
static void wait_for_work(LocalWorker *worker, double seconds) {
    Runner *runner = worker->runner;
    double now = clock_seconds(), poll_until = fmin(worker->active_at + LINGER_SECONDS, now + seconds);
    if (device_info(worker->evaluator.device)->gpu == HOST_MEMORY || now >= poll_until) {
        condition_wait(&runner->work_changed, &runner->lock, seconds);
        return;
    }
    unsigned seen = runner->news;
    pthread_mutex_unlock(&runner->lock);
    while (runner->news == seen && clock_seconds() < poll_until)
        sched_yield();
    pthread_mutex_lock(&runner->lock);
}

static void *work(void *argument) {
    LocalWorker *worker = argument;
    Runner *runner = worker->runner;
    pthread_mutex_lock(&runner->lock);
    while (!runner->closing) {
        Assignment assignment;
        bool again = false;
        Job *unprepared = claim_unprepared_job(runner);
        if (!unprepared && !assignment_take(runner, worker->index, &assignment, &again)) {
            wait_for_work(worker, again ? ASK_AGAIN_SECONDS : HUGE_VAL);
            continue;
        }
        pthread_mutex_unlock(&runner->lock);
        if (unprepared) {
            job_prepare(unprepared, worker->index, &worker->evaluator);
            job_drop(unprepared);
        } else {
            compute(worker, &assignment);
        }
        worker->active_at = clock_seconds();
        pthread_mutex_lock(&runner->lock);
    }
    pthread_mutex_unlock(&runner->lock);
    return NULL;
}

bool worker_start(LocalWorker *worker, Error *error) {
    worker->started = thread_start(&worker->thread, work, worker, error);
    return worker->started;
}

void worker_close(LocalWorker *worker) {
    if (!worker)
        return;
    if (worker->started)
        pthread_join(worker->thread, NULL);

    compiling_close(&worker->runner->compiling[worker->index]);
    evaluator_close(&worker->evaluator);
    g_free(worker->question);
    g_free(worker->answer);
    g_free(worker);
}
