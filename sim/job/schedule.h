// How much work a worker should take next. Nothing here reads a clock, so it runs on a simulated one too.
#pragma once

#include "sim/evaluator/tiling.h"

typedef struct {
    double rate;
    double free_in;  // seconds until a tile given now would start
    double smallest; // the least work that is worth a tile
    bool warm;       // it has finished a tile of this job, so that `rate` can be trusted
} Throughput;

// The work for the next tile of throughputs[worker], or 0 where it should leave the rest to the others.
// The worker that would be first to finish all of it alone never gets 0.
double schedule_next(const Throughput *throughputs, int count, int worker, double remaining);
