#define REAL_BITS 64
#include "kernels/cuda/propagator_kernels.cuh"

const TeamKernel propagator_kernel_64 = solve_teams;
