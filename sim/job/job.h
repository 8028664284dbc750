// The inside of the runner and its jobs, for sim/job/ and sim/cluster/.
//
// Locks are taken in this order: a job's `merging`, the home device, the runner's `lock`.
#pragma once

#include <stdatomic.h>

#include "sim/evaluator/devices.h"
#include "sim/evaluator/threads.h"
#include "sim/job/compiling.h"
#include "sim/job/home.h"
#include "sim/job/ledger.h"
#include "sim/job/order.h"
#include "sim/job/runner.h"
#include "sim/job/schedule.h"

// A speed is kept for matrices, and for each model with each method.
enum { SPEED_OF_MATRICES, SPEED_OF_SOLVERS, SPEED_KINDS = SPEED_OF_SOLVERS + FAMILIES };
enum { HELPER_THREADS = 8 };

// A worker on any rank, as the scheduler sees it.
typedef struct {
    WorkerInfo info;
    size_t tile_bytes; // the most output of one tile
    double latency;    // seconds that a tile spends travelling
    Speed speed[SPEED_KINDS];
    int tiles_held;
    double busy_until; // when those should be done
} Worker;

typedef struct LocalWorker LocalWorker;

struct Runner {
    RunnerOptions options;
    DeviceChoice choice;
    char *warning;
    Home *home;
    LocalWorker *local[MAX_DEVICES];  // the first of `workers`
    Compiling compiling[MAX_DEVICES]; // for each of those
    Dispatcher *dispatcher;           // serves the rest; NULL where there are no other ranks
    pthread_t helpers[HELPER_THREADS];
    int helper_count;
    int worker_count;

    pthread_mutex_t lock; // for the rest, and for the part of each job that says so
    pthread_cond_t work_changed, chore_posted, job_ended;
    Worker *workers;
    Throughput *throughputs; // room for one each
    Job *jobs;               // all that are not released, highest priority first
    bool closing;
    atomic_uint news; // counts the broadcasts of `work_changed`, for a worker that polls
};

// A tile that a worker holds, with a reference to its job.
typedef struct {
    Job *job;
    int worker;
    Tile tile;
    bool filled; // see speed_measure
} Assignment;

// What one kind of job does for itself. Any of these may be NULL.
typedef struct {
    // Fills in `plan`, `ledger` and `samples`, on the thread of a worker whose evaluator it may use.
    bool (*prepare)(Job *job, int worker, Evaluator *evaluator, Error *error);
    // Where in the home's memory a solver may write the tile directly, or NULL.
    void *(*place)(Job *job, const Tile *tile);

    // These three run under `merging`. The first writes a tile's question and returns its size.
    size_t (*ask)(Job *job, const Tile *tile, void *question);
    // `output` is in the memory of `gpu`, and NULL where the tile was written in its place.
    bool (*merge)(Job *job, const Assignment *assignment, const void *output, int gpu, Error *error);
    // Follows every merge.
    bool (*publish)(Job *job, bool complete, Error *error);

    // Runs on a helper thread after job_post_chore.
    bool (*chore)(Job *job, Error *error);
    void (*destroy)(Job *job);
} JobKind;

typedef enum { STAGE_POSTED, STAGE_PREPARING, STAGE_READY } JobStage;

// The first member of each kind's own structure.
struct Job {
    const JobKind *kind;
    Runner *runner;
    int priority;
    atomic_int references;
    Cancel cancel;
    bool borrows_memory; // uses the caller's under `merging`, until it is cancelled
    const Plan *plan;    // NULL for a matrix
    double samples;      // in all of the job

    pthread_mutex_t merging; // for the kind's own results, and for these:
    double error_estimate;
    uint32_t cautions;

    // Under the runner's lock.
    Job *next;
    JobStage stage;
    Ledger ledger;
    double *samples_of_worker;
    double posted_at, started_at, ended_at;
    bool chore_waits, chore_runs;
    const Snapshot *snapshot;
    Error error;
    _Atomic JobState state; // may be read without the lock
};

// job.c
void runner_wake_workers(Runner *runner); // after a change made under the lock
void job_init(Runner *runner, Job *job, const JobKind *kind, int priority);
void job_post(Job *job);
void job_post_chore(Job *job);
Job *job_hold(Job *job);
void job_drop(Job *job);
// Does nothing if it has ended already. `failure` is NULL for success.
void job_end(Job *job, const Error *failure);
// Takes over the reference.
void job_set_snapshot(Job *job, const Snapshot *snapshot);

// dealing.c. The first needs the runner's lock.
// False where there is nothing for this worker. Sets *again where it should ask again in ASK_AGAIN_SECONDS.
#define ASK_AGAIN_SECONDS 0.005
bool assignment_take(Runner *runner, int worker, Assignment *assignment, bool *again);
// Returns the question's size: 0 for a map, and for a job that is cancelled.
size_t assignment_ask(const Assignment *assignment, void *question);
// One of these two ends every assignment. See JobKind.merge for `output`.
void assignment_deliver(const Assignment *assignment, const Outcome *outcome, const void *output, int gpu);
void assignment_fail(const Assignment *assignment, const Error *error);
void job_prepare(Job *job, int worker, Evaluator *evaluator);
// The work a second of one worker, or of all together.
enum { ALL_WORKERS = -1 };
double runner_rate(Runner *runner, const Plan *plan, int worker);

// runner.c, while the runner starts.
void runner_add_worker(Runner *runner, const WorkerInfo *info, size_t tile_bytes, double latency);

// worker.c
LocalWorker *worker_open(Runner *runner, int index, Error *error);
bool worker_start(LocalWorker *worker, Error *error);
void worker_close(LocalWorker *worker); // once the runner is closing

// task.c
void *helper_run(void *argument); // the runner
