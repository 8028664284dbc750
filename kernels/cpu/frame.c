// Merging, resolving and extents on the processors.
#include <pthread.h>

#include "kernels/cpu/pool.h"
#include "kernels/frame/backends.h"

enum { GRAIN = 1 << 15 }; // points for one thread at a time

typedef struct {
    const Cells *cells;
    const Tile *tile;
    const void *packed;
} Merging;

static void merge_range(void *context, size_t first, size_t end, int thread) {
    (void)thread;
    const Merging *merging = context;
    const Cells cells = *merging->cells;
    const Tile tile = *merging->tile;
    for (size_t at = first; at < end;) {
        size_t index = cells_index(&cells, tile_point(&tile, (uint32_t)at));
        size_t row_end = at + tile.columns - (tile.first + at) % tile.columns;
        for (; at < end && at < row_end; at++, index += tile.x_step)
            cell_merge(&cells, index, merging->packed, at);
    }
}

static bool merge(Device *device, const Cells *cells, const Tile *tile, const void *packed, Error *error) {
    (void)error;
    pool_for(device_pool(device), tile->count, GRAIN, merge_range, &(Merging){cells, tile, packed});
    return true;
}

typedef struct {
    pthread_mutex_t lock;
    CellSummary summary;
} Total;

static void total_add(Total *total, const CellSummary *part) {
    pthread_mutex_lock(&total->lock);
    extent_join(&total->summary.values, part->values);
    extent_join(&total->summary.errors, part->errors);
    if (part->fewest_trajectories < total->summary.fewest_trajectories)
        total->summary.fewest_trajectories = part->fewest_trajectories;
    pthread_mutex_unlock(&total->lock);
}

typedef struct {
    const Cells *cells;
    uint32_t finest_step;
    double *values, *errors;
    Total total;
} Resolving;

static void resolve_range(void *context, size_t first, size_t end, int thread) {
    (void)thread;
    Resolving *resolving = context;
    const Cells cells = *resolving->cells;
    CellSummary summary = summary_empty();
    Estimate estimate = {0};
    size_t last_source = SIZE_MAX;
    uint32_t x = (uint32_t)(first % cells.columns), y = (uint32_t)(first / cells.columns);
    for (size_t at = first; at < end; at++) {
        size_t source = cells_source(&cells, resolving->finest_step, x, y);
        if (source != last_source)
            estimate = cell_estimate(&cells, last_source = source, &summary);
        resolving->values[at] = estimate.value;
        if (cells.tallies)
            resolving->errors[at] = estimate.error;
        if (++x == cells.columns)
            x = 0, y++;
    }
    total_add(&resolving->total, &summary);
}

static bool resolve(Device *device, const Cells *cells, uint32_t finest_step, double *values, double *errors,
                    CellSummary *summary, Error *error) {
    (void)error;
    Resolving resolving = {cells, finest_step, values, errors, {PTHREAD_MUTEX_INITIALIZER, summary_empty()}};
    pool_for(device_pool(device), cells_count(cells), GRAIN, resolve_range, &resolving);
    *summary = resolving.total.summary;
    return true;
}

typedef struct {
    const double *numbers;
    Total total;
} Surveying;

static void survey_range(void *context, size_t first, size_t end, int thread) {
    (void)thread;
    Surveying *surveying = context;
    CellSummary summary = summary_empty();
    Extent odd = extent_empty(); // two chains of comparisons run side by side
    for (size_t at = first; at < end; at += 2) {
        extent_include(&summary.values, surveying->numbers[at]);
        extent_include(&odd, surveying->numbers[at + 1 < end ? at + 1 : at]);
    }
    extent_join(&summary.values, odd);
    total_add(&surveying->total, &summary);
}

static bool survey(Device *device, const double *numbers, size_t count, Extent *extent, Error *error) {
    (void)error;
    Surveying surveying = {numbers, {PTHREAD_MUTEX_INITIALIZER, summary_empty()}};
    pool_for(device_pool(device), count, GRAIN, survey_range, &surveying);
    *extent = surveying.total.summary.values;
    return true;
}

static bool read_strided(Device *device, const double *from, size_t count, size_t stride, double *to,
                         Error *error) {
    (void)device, (void)error;
    for (size_t i = 0; i < count; i++)
        to[i] = from[i * stride];
    return true;
}

const FrameBackend processor_frames = {merge, resolve, survey, read_strided};
