#define REAL_BITS 32
#include "kernels/cuda/propagator_kernels.cuh"

const TeamKernel propagator_kernel_32 = solve_teams;
