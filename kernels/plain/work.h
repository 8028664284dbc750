// What a back end is given to run the plain methods of the benchmark.
#pragma once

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

END_C
