// How work is cut into tiles that suit a device. Work is counted in the operations of plan_cost.
#pragma once

#include "kernels/solver.h"

// A tile's points times its trajectories. Work with no trajectories counts as having one.
static inline double tile_samples(const Tile *tile) {
    return (double)tile->count * tile->trajectories;
}

static inline double tile_work(const Tile *tile, Cost cost) {
    return tile->count * cost.per_point + tile_samples(tile) * cost.per_trajectory;
}

// Some frames of a stack, as one dense piece with all the trajectories.
Tile piece_of_frames(const Plan *plan, uint32_t first_frame, uint32_t frames);

// The points in a device's tiles: a multiple of `breadth`, which keeps all of it busy, and at most `most`.
typedef struct {
    uint32_t breadth, most;
} TileLimits;

// The output that a tile should have at most.
size_t usual_tile_bytes(const DeviceInfo *device);
TileLimits tile_limits(const Plan *plan, Cost cost, const DeviceInfo *device, size_t tile_bytes);

// About this much work from the start of a piece: whole points if enough of them fit, else fewer
// trajectories.
Tile tile_cut(Tile piece, Cost cost, double work, TileLimits limits);

typedef struct {
    double rate;    // work a second
    unsigned tiles; // measured so far
} Speed;

// A cautious guess, for a device that has not been measured.
Speed speed_guess(const DeviceInfo *device);
// `filled` says that the tile had enough points to keep the whole device busy.
void speed_measure(Speed *speed, const DeviceInfo *device, double work, double seconds, bool filled);
