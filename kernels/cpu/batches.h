// Shares a tile among threads, in batches of points and of trajectories.
#pragma once

#include "kernels/cpu/pool.h"
#include "kernels/tile.h"

enum { MOST_TALLIED_POINTS = 8 };

// Solves a batch into its cells, which are zero where they are tallies. No two running calls share `thread`.
typedef bool BatchWork(void *context, int thread, const Tile *batch, void *cells, double *error_estimate,
                       const Cancel *cancel, Error *error);

typedef struct {
    Device *device;
    BatchWork *work;
    void *context;
    size_t cell_bytes;
    uint32_t fewest_points, most_points;             // a batch has a multiple of the first
    uint32_t fewest_trajectories, most_trajectories; // 0 where the cells are not tallies
} Batching;

// As solver_run.
bool run_batches(const Batching *batching, const Tile *tile, void *cells, double *error_estimate,
                 const Cancel *cancel, Error *error);
