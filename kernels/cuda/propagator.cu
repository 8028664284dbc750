// The propagator's solver on a GPU. Two levels get a thread a point, and more get a team.
#define REAL_BITS 64
#include <algorithm>

#include "kernels/clock.h"
#include "kernels/cuda/gpu.cuh"
#include "kernels/cuda/host_solver.h"
#include "kernels/cuda/propagator_launch.cuh"
#include "kernels/propagator/lanes/first_stage.h"
#include "kernels/propagator/solvers.h"
#include "kernels/propagator/stages.h"

enum { BLOCK = 256, WARP = 32 };

struct GpuPropagatorSolver {
    Solver solver;
    Stages stages;
    PropagatorSetup *setup;
    double spans;
    LaunchClock clock;
};

// Neighbours stay together, since they tend to take the same branches.
static __global__ void list_stage(const uint8_t *stages, uint32_t count, int stage, uint32_t *points,
                                  uint32_t *listed) {
    const uint32_t point = blockIdx.x * BLOCK + threadIdx.x, lane = threadIdx.x % WARP;
    const uint32_t wanted = __ballot_sync(UINT32_MAX, point < count && stages[point] == stage);
    const uint32_t first =
        __shfl_sync(UINT32_MAX, lane == 0 && wanted ? atomicAdd(listed, __popc(wanted)) : 0, 0);
    if (wanted >> lane & 1)
        points[first + __popc(wanted & ((1u << lane) - 1))] = point;
}

static __global__ void guess_stages(const __grid_constant__ Launch launch) {
    const uint32_t entry = blockIdx.x * BLOCK + threadIdx.x;
    if (entry < launch.count)
        guess_stage(&launch, entry);
}

static bool list_points(Stages *stages, const Launch *launch, uint32_t *points, uint32_t *count,
                        Error *error) {
    uint32_t *listed = &launch->report->listed;
    if (!device_clear(stages->gpu, listed, sizeof *listed, error))
        return false;
    list_stage<<<(launch->tile.count + BLOCK - 1) / BLOCK, BLOCK, 0, gpu_enter(stages->gpu)->stream>>>(
        launch->stages, launch->tile.count, launch->stage, points, listed);
    return cuda_succeeded(cudaGetLastError(), "sorting points by their steps", error) &&
           device_copy(stages->gpu, count, listed, sizeof *count, error);
}

// About a thread for each block of entries in the route's usual product of matrices.
static int team_size(const Problem *problem, int stage) {
    const int levels = problem->levels, entries = levels * levels;
    if (problem_suits_two_levels(problem))
        return 1;
    const int blocks = stage_level(stage) == STAGE_GIVEN      ? (levels + 1) / 2 // Jacobi's pairs
                       : problem->route == ROUTE_TRAJECTORIES ? 128
                       : problem->route == ROUTE_MAP          ? entries * entries / 8
                                                     : std::max(levels * problem->columns / 8, levels);
    int size = 4;
    while (size < blocks && size < MOST_TEAM_THREADS)
        size *= 2;
    return size;
}

// A team's threads spend much of their time waiting for each other.
static ThreadWork thread_work(const Problem *problem, double operations, int stage) {
    const int size = team_size(problem, stage);
    return {size > 1 ? 2 * operations / size : operations, stage >= STAGE_IN_DOUBLE, 0};
}

struct Layout {
    TeamKernel kernel;
    TeamLaunch teams;
    int block;
    size_t shared_bytes, most_blocks; // that run at once
};

static bool lay_out(GpuPropagatorSolver *solver, const Launch *launch, Layout *layout, Error *error) {
    const Problem *problem = &launch->problem;
    const Gpu *gpu = gpu_enter(solver->stages.gpu);
    const bool in_double = launch->stage >= STAGE_IN_DOUBLE, two_levels = problem_suits_two_levels(problem);
    const size_t real_bytes = in_double ? sizeof(double) : sizeof(float);
    TeamLaunch &teams =
        layout->teams = {*launch, 0, 0, 1, team_size(problem, launch->stage), 0, 0, false, nullptr};
    if (problem->route == ROUTE_TRAJECTORIES)
        teams.parts = (launch->tile.trajectories + MOST_HELD_TRAJECTORIES - 1) / MOST_HELD_TRAJECTORIES;
    teams.near_reals = two_levels ? 0 : (near_reals(problem, launch->stage) + 3) / 4 * 4;
    teams.far_reals = (far_reals(problem, stage_level(launch->stage), launch->tile.trajectories) + 3) / 4 * 4;
    layout->kernel = two_levels  ? (in_double ? two_level_kernel_64 : two_level_kernel_32)
                     : in_double ? propagator_kernel_64
                                 : propagator_kernel_32;
    layout->block = two_levels ? TWO_LEVEL_BLOCK : std::max<int>(teams.team_size, WARP);
    const size_t in_block = size_t(layout->block / teams.team_size),
                 near_bytes = in_block * teams.near_reals * real_bytes;
    teams.near_is_shared = near_bytes <= size_t(gpu->most_shared_bytes);
    layout->shared_bytes = teams.near_is_shared ? near_bytes : 0;
    const size_t block_bytes =
        in_block * teams.far_reals * real_bytes + (teams.near_is_shared ? 0 : near_bytes);
    const size_t needed = (size_t(launch->count) * teams.parts + in_block - 1) / in_block;
    if (!gpu_resident_blocks(gpu, (const void *)layout->kernel, layout->block, layout->shared_bytes,
                             block_bytes, &layout->most_blocks, error))
        return false;
    layout->most_blocks = std::min(layout->most_blocks, needed);
    teams.memory = stages_buffer(&solver->stages, BUFFER_SCRATCH, layout->most_blocks * block_bytes, error);
    return teams.memory != nullptr;
}

static bool run_launch(Stages *stages, const Launch *launch, Error *error) {
    auto *solver = (GpuPropagatorSolver *)((char *)stages - offsetof(GpuPropagatorSolver, stages));
    cudaStream_t stream = gpu_enter(stages->gpu)->stream;
    if (launch->stage == STAGE_FIRST_GUESS) {
        guess_stages<<<(launch->count + BLOCK - 1) / BLOCK, BLOCK, 0, stream>>>(*launch);
        return cuda_succeeded(cudaGetLastError(), "choosing the steps", error);
    }
    Layout layout;
    if (!lay_out(solver, launch, &layout, error))
        return false;
    TeamLaunch &teams = layout.teams;
    const Cost cost = point_cost(&launch->problem, stage_level(launch->stage), solver->spans);
    ThreadWork work = thread_work(
        &launch->problem, cost.per_point + cost.per_trajectory * launch->tile.trajectories / teams.parts,
        launch->stage);
    work.most_running = double(layout.most_blocks) * layout.block;
    const uint32_t in_block = uint32_t(layout.block / teams.team_size), items = launch->count * teams.parts;
    for (; teams.first_item < items; teams.first_item += teams.items) {
        const double running = double(layout.most_blocks) * in_block,
                     rounds = launch_threads(&solver->clock, work) / teams.team_size / running;
        teams.items =
            (uint32_t)std::min<double>(running * std::max(floor(rounds), 1.0), items - teams.first_item);
        const double began = clock_seconds();
        layout
            .kernel<<<(unsigned)std::min<size_t>(layout.most_blocks, (teams.items + in_block - 1) / in_block),
                      layout.block, layout.shared_bytes, stream>>>(teams);
        if (!cuda_succeeded(cudaGetLastError(), "following the propagator", error) ||
            !device_wait(stages->gpu, error) || !cancel_check(launch->cancel, error))
            return false;
        launch_measured(&solver->clock,
                        launch_foreseen_seconds(&solver->clock, work, double(teams.items) * teams.team_size),
                        clock_seconds() - began);
    }
    return true;
}

static bool run_tile(Solver *base, const Tile *tile, void *cells, double *error_estimate,
                     const Cancel *cancel, Error *error) {
    Stages *stages = &((GpuPropagatorSolver *)base)->stages;
    bool solved = (stages->problem.route != ROUTE_TRAJECTORIES ||
                   device_clear(stages->gpu, cells, tile->count * sizeof(Tally), error)) &&
                  stages_solve(stages, tile, cells, error_estimate, cancel, error);
    base->cautions = stages->cautions;
    return solved;
}

static void destroy(Solver *base) {
    GpuPropagatorSolver *solver = (GpuPropagatorSolver *)base;
    stages_close(&solver->stages);
    propagator_setup_destroy(solver->setup);
    free(solver);
}

Solver *propagator_solver_on_gpu(Device *device, PropagatorSetup *setup, const PropagatorSurvey *survey,
                                 Error *error) {
    static const StageCalls calls = {list_points, run_launch};
    const Gpu *gpu = gpu_enter(device);
    if (launch_is_too_long(&gpu->clock, thread_work(&setup->problem, survey->dearest, STAGE_IN_DOUBLE))) {
        setup->given = nullptr; // which are in the GPU's memory
        Device *processors = device_open_processors(processor_count(), error);
        const size_t cell_bytes = problem_cell_bytes(&setup->problem);
        if (!processors)
            return propagator_setup_destroy(setup), nullptr;
        return serve_gpu(device, processors,
                         propagator_solver_on_processors(processors, setup, survey, error), cell_bytes,
                         error);
    }
    GpuPropagatorSolver *solver = (GpuPropagatorSolver *)calloc(1, sizeof *solver);
    if (!solver)
        return propagator_setup_destroy(setup), error_out_of_memory(error), nullptr;
    solver->solver = {run_tile, destroy, 0};
    solver->setup = setup, solver->spans = survey->spans, solver->clock = gpu->clock;
    if (stages_open(&solver->stages, &calls, device, setup, error))
        return &solver->solver;
    destroy(&solver->solver);
    return nullptr;
}
