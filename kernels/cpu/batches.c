#include "kernels/cpu/batches.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

typedef struct {
    const Batching *batching;
    const Tile *tile;
    void *cells;
    const Cancel *cancel;
    uint32_t points, trajectories; // in a batch
    size_t parts;                  // of a point's trajectories

    pthread_mutex_t lock;
    size_t first_failure; // the earliest, so that the message does not depend on the threads
    Error *error;
    double error_estimate;
} Run;

static uint32_t share_of(uint64_t total, uint64_t parts, uint32_t fewest, uint32_t most) {
    uint64_t share = (total + parts - 1) / parts;
    return share < fewest ? fewest : share > most ? most : (uint32_t)share;
}

static uint32_t at_most(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static void solve_batch(void *context, size_t index, size_t end, int thread) {
    (void)end;
    Run *run = context;
    const Batching *batching = run->batching;
    if (__atomic_load_n(&run->first_failure, __ATOMIC_RELAXED) < index)
        return;
    const uint32_t point = (uint32_t)(index / run->parts) * run->points;
    const uint32_t trajectory = (uint32_t)(index % run->parts) * run->trajectories;
    Tile batch = *run->tile;
    batch.first += point;
    batch.count = at_most(run->points, batch.count - point);
    batch.first_trajectory += trajectory;
    batch.trajectories = at_most(run->trajectories, batch.trajectories - trajectory);
    Tally tallies[MOST_TALLIED_POINTS] = {{0}};
    void *cells =
        batching->most_trajectories ? (void *)tallies : (char *)run->cells + point * batching->cell_bytes;
    double error_estimate = 0;
    Error error;
    bool solved =
        batching->work(batching->context, thread, &batch, cells, &error_estimate, run->cancel, &error);
    pthread_mutex_lock(&run->lock);
    if (solved) {
        run->error_estimate = fmax(run->error_estimate, error_estimate);
        for (uint32_t i = 0; batching->most_trajectories && i < batch.count; i++)
            tally_merge((Tally *)run->cells + point + i, &tallies[i]);
    } else if (index < run->first_failure) {
        __atomic_store_n(&run->first_failure, index, __ATOMIC_RELAXED);
        *run->error = error;
    }
    pthread_mutex_unlock(&run->lock);
}

bool run_batches(const Batching *batching, const Tile *tile, void *cells, double *error_estimate,
                 const Cancel *cancel, Error *error) {
    const uint64_t threads = (uint64_t)device_info(batching->device)->cores, least = batching->fewest_points;
    Run run = {.batching = batching,
               .tile = tile,
               .cells = cells,
               .cancel = cancel,
               .points = batching->fewest_points * share_of(tile->count, least * threads, 1,
                                                            batching->most_points / batching->fewest_points),
               .parts = 1,
               .lock = PTHREAD_MUTEX_INITIALIZER,
               .first_failure = SIZE_MAX,
               .error = error};
    const size_t groups = (tile->count + run.points - 1) / run.points;
    if (batching->most_trajectories) {
        memset(cells, 0, tile->count * sizeof(Tally));
        uint32_t parts = share_of(threads > 1 ? 4 * threads : 1, groups ? groups : 1, 1, UINT32_MAX);
        run.trajectories =
            share_of(tile->trajectories, parts, batching->fewest_trajectories, batching->most_trajectories);
        run.parts = (tile->trajectories + run.trajectories - 1) / run.trajectories;
    }
    pool_for(device_pool(batching->device), groups * run.parts, 1, solve_batch, &run);
    *error_estimate = run.error_estimate;
    return run.first_failure == SIZE_MAX;
}
