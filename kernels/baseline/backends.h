// baseline.h on each back end.
#pragma once

#include "kernels/cpu/isa.h"
#include "kernels/device.h"
#include "kernels/qubit/program.h"
#include "kernels/tile.h"

BEGIN_C

// The program's numbers are in the host's memory. `trajectories` is 0 for the master equation.
typedef struct {
    Program program;
    size_t number_count;
    Tile tile;
    uint32_t trajectories;
    double *values;
} BaselineWork;

// Each thread or lane does this many, in independent chains that with two constants fill AVX2's registers.
// Some only add: AMD's processors do that in pipes of their own, so multiply-adds alone are not their
// ceiling.
enum { MULTIPLY_ADD_CHAINS = 14, ADDING_CHAINS = 6, MULTIPLY_ADD_ROUNDS = 1 << 14 };

typedef void BaselineRange(const BaselineWork *work, uint32_t first, uint32_t end);
typedef int MultiplyAdds(double *sink); // returns the number of lanes
BaselineRange LANES_ALL(baseline_range);
MultiplyAdds LANES_ALL(multiply_adds);

bool baseline_on_gpu(Device *device, BaselineWork *work, Error *error);
bool multiply_adds_on_gpu(Device *device, double *threads, Error *error);

END_C
