// The tasks of kernels/patches/ on a GPU: a block for each.
#define REAL_BITS 64
#include <algorithm>

#include "kernels/cuda/gpu.cuh"
#include "kernels/patches/lanes/task.h"

enum { MOST_TEAMS = 16 };

// Each block has its crew's memory, and then its teams' unless that is in shared memory.
template <PassKind kind, bool in_shared>
static __global__ void __launch_bounds__(MOST_TEAMS *STRIP, kind == PASS_POINTS ? 2 : 3)
    run_tasks(const __grid_constant__ Pass pass, uint32_t first, uint32_t end, double *memory) {
    extern __shared__ __align__(16) double shared[];
    const Team crew = {int(threadIdx.x / STRIP), int(blockDim.x / STRIP)},
               team = {int(threadIdx.x % STRIP), STRIP};
    const int places = kind == PASS_INTEGRATE ? 1 : crew.size; // of teams' memory
    double *of_crew =
        memory + blockIdx.x * (crew_doubles(&pass) + (in_shared ? 0 : places * team_doubles(&pass)));
    double *of_team = (in_shared ? shared : of_crew + crew_doubles(&pass)) +
                      crew.rank % places * (team_doubles(&pass) + (in_shared ? 2 : 0));
    for (uint32_t task = first + blockIdx.x; task < end; task += gridDim.x)
        run_task(&pass, kind, task, crew, team, of_crew, of_team);
}

using TaskKernel = void (*)(Pass, uint32_t, uint32_t, double *);

template <bool in_shared> static TaskKernel kernel_of(PassKind kind) {
    return kind == PASS_INTEGRATE  ? run_tasks<PASS_INTEGRATE, in_shared>
           : kind == PASS_MULTIPLY ? run_tasks<PASS_MULTIPLY, in_shared>
           : kind == PASS_CHECK    ? run_tasks<PASS_CHECK, true>
                                   : run_tasks<PASS_POINTS, in_shared>;
}

bool pass_on_gpu(Device *device, const Pass *pass, uint32_t tasks, double operations, DeviceBuffer *scratch,
                 Error *error) {
    const Gpu *gpu = gpu_enter(device);
    const size_t team_bytes =
        (team_doubles(pass) + 2) * sizeof(double); // the two keep a warp's teams in other banks
    const bool in_shared = 2 * team_bytes <= size_t(gpu->most_shared_bytes),
               integrates = pass->kind == PASS_INTEGRATE;
    int teams = integrates ? std::min<int>(banded_rows(&pass->system) / BAND, MOST_TEAMS) : int(MOST_TEAMS);
    while (!integrates && in_shared && teams > 2 &&
           teams * team_bytes > size_t(gpu->most_shared_bytes) * 3 / 4)
        teams /= 2;
    const TaskKernel kernel = in_shared ? kernel_of<true>(pass->kind) : kernel_of<false>(pass->kind);
    const size_t of_teams = (integrates ? 1 : teams) * team_bytes, shared_bytes = in_shared ? of_teams : 0;
    const size_t block_bytes = crew_doubles(pass) * sizeof(double) + (in_shared ? 0 : of_teams) + 1;
    size_t blocks;
    if (!gpu_resident_blocks(gpu, (const void *)kernel, teams * STRIP, shared_bytes, block_bytes, &blocks,
                             error))
        return false;
    blocks = std::min<size_t>(blocks, tasks);
    double *memory = (double *)buffer_reserve(device, scratch, blocks * block_bytes, error);
    const ThreadWork work = {4 * operations / (teams * STRIP), true,
                             double(blocks) * teams * STRIP}; // most of it is loads
    const uint32_t most = (uint32_t)std::clamp<double>(launch_threads(&gpu->clock, work) / (teams * STRIP),
                                                       double(blocks), tasks);
    for (uint32_t first = 0; memory && first < tasks; first += most) {
        if (first && (!device_wait(device, error) || !cancel_check(pass->cancel, error)))
            return false;
        kernel<<<(unsigned)blocks, teams * STRIP, shared_bytes, gpu->stream>>>(
            *pass, first, std::min(first + most, tasks), memory);
    }
    return memory && cuda_succeeded(cudaGetLastError(), "sharing the period's maps", error);
}
