// How much work a worker should take next. Nothing here reads a clock, so it runs on a simulated one too.
// Work is counted in the operations of plan_cost.
#pragma once

#include "kernels/device.h"

typedef struct {
    double rate;    // work a second
    unsigned tiles; // measured so far
} Speed;

// A cautious guess, for a device that has not been measured.
Speed speed_guess(const DeviceInfo *device);
// `filled` says that the tile had enough points to keep the whole device busy.
void speed_measure(Speed *speed, const DeviceInfo *device, double work, double seconds, bool filled);

typedef struct {
    double rate;
    double free_in;  // seconds until a tile given now would start
    double smallest; // the least work that is worth a tile
    bool warm;       // it has finished a tile of this job, so that `rate` can be trusted
} Pace;

// The work for the next tile of paces[worker], or 0 where it should leave the rest to the others.
// The worker that would be first to finish all of it alone never gets 0.
double schedule_next(const Pace *paces, int count, int worker, double remaining);
