#define REAL_BITS 32
#define TWO_LEVELS
#include "kernels/cuda/propagator_kernels.cuh"

const TeamKernel two_level_kernel_32 = solve_teams;
