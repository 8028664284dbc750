#define REAL_BITS 64
#define TWO_LEVELS
#include "kernels/cuda/propagator_kernels.cuh"

const TeamKernel two_level_kernel_64 = solve_teams;
