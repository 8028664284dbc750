#include "sim/job/fitting.h"

#include <glib.h>

#include "sim/job/map.h"

static const double WATCH_SECONDS = 0.05;

static bool collect(Job *job, PlanToSolve *solving, const Cancel *cancel, Error *error) {
    JobState state;
    while ((state = job_wait(job, WATCH_SECONDS)) == JOB_RUNNING)
        if (!cancel_check(cancel, error))
            return false;
    if (state == JOB_FAILED) {
        *error = *job_error(job);
        return solving->refused = error->status == STATUS_BAD_INPUT;
    }
    const Snapshot *snapshot = job_snapshot(job);
    solving->error_estimate = snapshot->error_estimate;
    solving->cautions = snapshot->cautions;
    bool read =
        snapshot_read(snapshot, snapshot->raw.values, plan_points(solving->plan), 1, solving->values, error);
    snapshot_release(snapshot);
    return read;
}

bool solve_on_runner(void *context, PlanToSolve *batch, int count, const Cancel *cancel, Error *error) {
    const RunnerSolver *solver = context;
    Job **jobs = g_new(Job *, count);
    for (int i = 0; i < count; i++)
        jobs[i] = runner_post_frames(
            solver->runner,
            &(FramesRequest){.map.priority = solver->priority, .frames = 1, .plan = batch[i].plan});
    bool solved = true;
    for (int i = 0; i < count; i++) {
        solved = solved && collect(jobs[i], &batch[i], cancel, error);
        for (int worker = 0; solver->points_of_worker && worker < runner_worker_count(solver->runner);
             worker++)
            solver->points_of_worker[worker] += job_worker_share(jobs[i], worker).amount;
        job_release(jobs[i]);
    }
    g_free(jobs);
    return solved;
}
