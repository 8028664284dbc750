// A matrix operation as a job. Each of its tiles counts as one point of the ledger.
#include <glib.h>

#include "sim/job/job.h"

// Moving a byte takes about as long as this many of a solver's operations.
static const double WORK_PER_BYTE = 4;

typedef struct {
    Job job;
    MatrixRequest request;
    uint32_t tiles;
} MatrixJob;

static bool prepare(Job *job, int worker, Evaluator *evaluator, Error *error) {
    (void)worker, (void)evaluator, (void)error;
    uint32_t tiles = ((MatrixJob *)job)->tiles;
    job->samples = tiles;
    job->ledger.cost = (Cost){.per_point = WORK_PER_BYTE * MATRIX_ANSWER_BYTES};
    if (tiles > 0)
        tiles_append(&job->ledger.waiting, (Tile){.count = tiles, .trajectories = 1});
    return true;
}

static size_t ask(Job *job, const Tile *tile, void *question) {
    return matrix_tile_ask(&((MatrixJob *)job)->request, tile->first, question);
}

static bool merge(Job *job, const Assignment *assignment, const void *output, int gpu, Error *error) {
    (void)gpu, (void)error;
    matrix_tile_merge(&((MatrixJob *)job)->request, assignment->tile.first, output);
    return true;
}

Job *runner_post_matrix(Runner *runner, const MatrixRequest *request) {
    static const JobKind kind = {.prepare = prepare, .ask = ask, .merge = merge};
    MatrixJob *own = g_new(MatrixJob, 1);
    *own = (MatrixJob){
        .job.borrows_memory = true, .request = *request, .tiles = (uint32_t)matrix_tile_count(request)};
    job_init(runner, &own->job, &kind, 0);
    job_post(&own->job);
    return &own->job;
}
