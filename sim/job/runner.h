// The job runner: shares jobs out over devices and ranks, merges what comes back, and publishes snapshots.
// The window, the command line and MPI all use it. Only the calls that say so wait for a solver.
#pragma once

#include "kernels/frame/extent.h"
#include "sim/evaluator/devices.h"
#include "sim/matrix/tiles.h"
#include "sim/process/field.h"
#include "sim/scene/scene.h"

typedef struct Runner Runner;
typedef struct Job Job;
typedef struct Dispatcher Dispatcher;

// The other ranks of a cluster. A dispatcher adds their devices to a runner that is starting, and deals tiles
// to them from a thread of its own.
typedef struct {
    bool (*are_idle)(void); // there are some, and no runner is using them
    Placement (*placement)(void);
    Dispatcher *(*open)(Runner *runner, Error *error);
    bool (*start)(Dispatcher *dispatcher, Error *error);
    void (*close)(Dispatcher *dispatcher); // once the runner is closing
} Ranks;

typedef struct {
    const char *devices; // as after --device; NULL means auto
    int threads;         // 0 means the cores allowed
    int display_gpu; // where frames should live if this rank computes on it, or HOST_MEMORY for no preference
    // Called from any thread when a job has a new snapshot or has ended. May be NULL.
    void (*on_change)(void *context);
    void *context;
    bool polite;        // the solvers' threads give way to the caller's, as a window needs
    const Ranks *ranks; // to take in where they are idle, or NULL
    size_t tile_bytes;  // a limit on the size of a map's tiles, or 0
} RunnerOptions;

// Under an MPI launcher only rank 0 gets this far.
Runner *runner_create(const RunnerOptions *options, Error *error);
void runner_destroy(Runner *runner); // after its jobs and snapshots are released

typedef struct {
    char host[64];
    int rank;
    DeviceInfo device;
    const char *route;                     // how its tiles reach rank 0, such as "CUDA IPC"; NULL on rank 0
    char skipped_gpus[SKIPPED_GPUS_BYTES]; // by its rank, as in devices_skipped
} WorkerInfo;

WorkerInfo worker_info(const Device *device, int rank); // for one that this thread has just chosen
int runner_worker_count(const Runner *runner);
const WorkerInfo *runner_worker(const Runner *runner, int worker);
// Why `auto` fell back to the processors, or NULL.
const char *runner_notice(const Runner *runner);
// The GPUs that were skipped on any rank, each with its reason, or NULL.
const char *runner_warning(const Runner *runner);

// One frame as far as it is known. It never changes, and any thread may hold it.
// A point that is not computed yet repeats its nearest coarser one.
typedef struct {
    const Scene *scene;
    uint32_t frame;
    int gpu;         // whose memory holds the arrays, or HOST_MEMORY
    Field raw;       // the grids have no z
    Field processed; // its values are NULL where the scene has no `process`
    Extent raw_extent, error_extent, processed_extent;
    const uint16_t *worker_of_point; // in the host's memory, on raw's grid; NULL unless asked for and known
    uint32_t trajectories;           // that every computed point has at least
    bool complete;
    double error_estimate;
    uint32_t cautions;
    const char *warning; // or NULL
} Snapshot;

const Snapshot *snapshot_retain(const Snapshot *snapshot);
void snapshot_release(const Snapshot *snapshot); // NULL is allowed
// Copies `count` numbers, `stride` apart, from one of the snapshot's arrays to the host. Does not wait for a
// solver.
bool snapshot_read(const Snapshot *snapshot, const double *from, size_t count, size_t stride, double *to,
                   Error *error);

typedef struct {
    const Scene *scene;
    uint32_t frame;     // of a stack
    int priority;       // the highest runs first
    bool progressive;   // publish a coarse picture at once and refine it; otherwise only the finished one
    bool track_workers; // fill in worker_of_point
} MapRequest;

Job *runner_post_map(Runner *runner, const MapRequest *request);
// For a scene with the same plan: publishes the same values under its `process` and `view`, with no solve.
void job_reprocess(Job *job, const Scene *scene);

// The matrices stay the caller's, and are not touched once job_release has returned.
Job *runner_post_matrix(Runner *runner, const MatrixRequest *request);

// Runs a function (a trace, an export) on a thread of this rank. Several tasks run at once.
typedef bool (*Task)(void *context, const Cancel *cancel, Error *error);
// `dispose`, which may be NULL, gets the context once the job is released and the task is not running.
Job *runner_post_task(Runner *runner, Task task, void *context, void (*dispose)(void *context), int priority);

typedef enum { JOB_RUNNING, JOB_FINISHED, JOB_FAILED } JobState;

typedef struct {
    JobState state;
    double done;            // 0 to 1
    double seconds_elapsed; // from the posting to now, or to the end
    double seconds_left;    // negative while unknown
} JobProgress;

typedef struct {
    double share;  // of the job's work so far, 0 to 1
    double rate;   // points a second, trajectories a second with jumps, or a matrix's tiles a second
    double amount; // of those, done so far
} WorkerShare;

JobProgress job_progress(const Job *job);
WorkerShare job_worker_share(const Job *job, int worker);
const Error *job_error(const Job *job); // once it has failed
// The newest one, retained for the caller, or NULL before the first.
const Snapshot *job_snapshot(Job *job);
// Waits until the job ends or the time is up.
JobState job_wait(Job *job, double seconds);
// Cancels the job if it is still running. NULL is allowed.
void job_release(Job *job);
