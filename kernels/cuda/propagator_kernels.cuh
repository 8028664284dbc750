// One build of the propagator's kernel. Define REAL_BITS first, and TWO_LEVELS for a thread a point.
#pragma once

#include "kernels/cuda/propagator_launch.cuh"
#include "kernels/propagator/lanes/solve.h"

#ifdef TWO_LEVELS

static __global__ void __launch_bounds__(TWO_LEVEL_BLOCK, REAL_BITS == 32 ? 4 : 2)
    solve_teams(const __grid_constant__ TeamLaunch teams) {
    const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
    real *far = (real *)teams.memory + (size_t)(thread / FAR_STRIDE) * FAR_STRIDE * teams.far_reals +
                thread % FAR_STRIDE;
    for (uint32_t item = thread; item < teams.items; item += gridDim.x * blockDim.x)
        solve_points(&teams.launch, teams.first_item + item, 1, one_thread(), nullptr, far);
}

#else

#if REAL_BITS == 64
#include "kernels/propagator/lanes/trajectories.h"
#endif

static __global__ void __launch_bounds__(MOST_TEAM_THREADS, REAL_BITS == 32 ? 2 : 1)
    solve_teams(const __grid_constant__ TeamLaunch teams) {
    extern __shared__ __align__(16) char shared[];
    const Team team = {int(threadIdx.x) % teams.team_size, teams.team_size};
    const uint32_t in_block = threadIdx.x / team.size,
                   number = blockIdx.x * (blockDim.x / team.size) + in_block;
    real *far =
        (real *)teams.memory + number * (teams.far_reals + (teams.near_is_shared ? 0 : teams.near_reals));
    real *near = teams.near_is_shared ? (real *)shared + in_block * teams.near_reals : far + teams.far_reals;
    for (uint32_t item = number; item < teams.items; item += gridDim.x * (blockDim.x / team.size)) {
        const uint32_t entry = (teams.first_item + item) / teams.parts;
#if REAL_BITS == 64
        if (teams.launch.problem.route == ROUTE_TRAJECTORIES) {
            run_trajectories(&teams.launch, entry, 1,
                             (teams.first_item + item) % teams.parts * MOST_HELD_TRAJECTORIES, team, near,
                             far);
            team_wait(team);
            continue;
        }
#endif
        solve_points(&teams.launch, entry, 1, team, near, far);
    }
}

#endif
