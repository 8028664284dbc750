#include "sim/evaluator/tiling.h"

#include <math.h>

static const double SLIVER = 1.25; // a tile grows by up to this factor to finish its piece

Tile piece_of_frames(const Plan *plan, uint32_t first_frame, uint32_t frames) {
    uint32_t rows = plan->axis[AXIS_Y].points;
    Tile piece = tile_of_plan(plan);
    piece.row0 = first_frame * rows;
    piece.count = piece.columns * rows * frames;
    if (!plan_samples(plan))
        piece.trajectories = 1;
    return piece;
}

// A GPU's tile holds the largest maps that it can finish in a few milliseconds.
size_t usual_tile_bytes(const DeviceInfo *device) {
    return device->gpu == HOST_MEMORY ? 16 << 20 : 256 << 20;
}

TileLimits tile_limits(const Plan *plan, Cost cost, const DeviceInfo *device, size_t tile_bytes) {
    // A point of jumps has trajectories to spread over vector lanes or a GPU's threads.
    uint32_t per_core = plan_samples(plan) ? 8 : device->gpu == HOST_MEMORY ? 32 : 512;
    // Points that share work are one task, for a processor or for a part of a warp. A tile's ends can split
    // two.
    per_core = (uint32_t)fmax(per_core, cost.sharing_points * (device->gpu == HOST_MEMORY ? 2 : 32));
    return (TileLimits){per_core * (uint32_t)device->cores, (uint32_t)(tile_bytes / plan_cell_bytes(plan))};
}

// Each cut through the trajectories repeats the cost per point, which is kept to a fifth of a tile.
static double fewest_trajectories(Cost cost) {
    return fmax(256, 4 * cost.per_point / cost.per_trajectory);
}

Tile tile_cut(Tile piece, Cost cost, double work, TileLimits limits) {
    Tile tile = piece;
    double points = work / (cost.per_point + piece.trajectories * cost.per_trajectory);
    if (points * SLIVER < piece.count)
        tile.count = (uint32_t)fmin(piece.count, fmax(1, floor(points / limits.breadth)) * limits.breadth);
    tile.count = tile.count < limits.most ? tile.count : limits.most;
    if (points * SLIVER < tile.count && piece.trajectories > 1) {
        double fit =
            fmax((work / tile.count - cost.per_point) / cost.per_trajectory, fewest_trajectories(cost));
        if (fit * SLIVER < piece.trajectories)
            tile.trajectories = (uint32_t)fit / 256 * 256; // whole vectors and blocks of threads
    }
    return tile;
}

Speed speed_guess(const DeviceInfo *device) {
    return (Speed){.rate = device->cores * (device->gpu == HOST_MEMORY ? 3e9 : 5e10)};
}

void speed_measure(Speed *speed, const DeviceInfo *device, double work, double seconds, bool filled) {
    double rate = work / fmax(seconds, 1e-6);
    // A small tile is mostly overhead, and a GPU's first loads the kernel: they only show that it is no
    // slower.
    bool cold = speed->tiles++ == 0 && device->gpu != HOST_MEMORY;
    if (rate < speed->rate && (cold || seconds < (filled ? 2e-4 : 2e-3)))
        return;
    bool surprise = rate > 2 * speed->rate || 2 * rate < speed->rate;
    speed->rate = surprise ? rate : (speed->rate + rate) / 2;
}
