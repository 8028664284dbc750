// A model's stages as kernels. NVRTC compiles this after the source that kernels/model/source.c prints.
#define KERNEL extern "C" __global__ void __launch_bounds__(MODEL_BLOCK)
#define BATCH const __grid_constant__ Batch batch
#define JUMPS (SIZE_populations == 0)

LANEWISE uint32_t thread_number() {
    return blockIdx.x * MODEL_BLOCK + threadIdx.x;
}

// The weights follow the form.
LANEWISE const System *system_of(const Batch *batch) {
    return (const System *)(batch->form + 1);
}

#if STEPPING
#include "kernels/model/step.h"

#if JUMPS
// A block for each point, and a thread for each group of columns of a step.
KERNEL tabulate(BATCH) {
    const int groups = (SIZE_levels + MOST_WIDTH - 1) / MOST_WIDTH, steps = MODEL_BLOCK / groups;
    real x[SIZE_rows * MOST_WIDTH];
    if (threadIdx.x < steps * groups)
        tabulate_steps(system_of(&batch), &batch, blockIdx.x, threadIdx.x / groups, steps, x,
                       threadIdx.x % groups * MOST_WIDTH, 1, MOST_WIDTH);
}
#else
template <int width> LANEWISE void step_columns(const Batch *batch, uint32_t point, int first_column) {
    real x[SIZE_rows * width];
    if (point < batch->tile.count && point_is_stepped(batch, point))
        step_points(system_of(batch), batch, &point, 1, x, first_column, 1, width);
}

KERNEL step_states(BATCH) {
    step_columns<1>(&batch, thread_number(), 0);
}

// A thread for each group of a point's columns.
KERNEL step_maps(BATCH) {
    const int groups = (SIZE_components + MOST_WIDTH - 1) / MOST_WIDTH;
    if constexpr (PERIODIC)
        step_columns<MOST_WIDTH>(&batch, thread_number() / groups, thread_number() % groups * MOST_WIDTH);
}
#endif

#elif CUTTING
#include "kernels/model/intervals.h"

KERNEL cut_intervals(BATCH) {
    if (thread_number() >= batch.tile.count)
        return;
    Expressions expressions;
    expressions_bind(&expressions, &batch, tile_point(&batch.tile, thread_number()));
    cutting_round(&batch, thread_number(), &expressions, JUMPS);
}

#else
#include "kernels/model/evolution.h"

KERNEL begin(BATCH) {
    if (thread_number() >= batch.tile.count)
        return;
    Expressions expressions;
    expressions_bind(&expressions, &batch, tile_point(&batch.tile, thread_number()));
    evolution_begin(&batch, thread_number(), &expressions);
}

#if JUMPS
LANEWISE void system_hear(const System *, uint32_t, int, double) {
}

#include "kernels/model/trajectories.h"

KERNEL multiply(BATCH) {
    table_multiply(Team{int(threadIdx.x), MODEL_BLOCK}, &batch, blockIdx.x);
}

KERNEL advance_trajectories(BATCH) {
    if (thread_number() < batch.tile.count * batch.tile.trajectories)
        trajectory_round(system_of(&batch), &batch, thread_number());
}

KERNEL tally(BATCH) {
    __shared__ Tally shares[MODEL_BLOCK];
    shares[threadIdx.x] =
        tally_share(Team{int(threadIdx.x), MODEL_BLOCK}, system_of(&batch), &batch, blockIdx.x);
    for (int half = MODEL_BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half)
            tally_merge(&shares[threadIdx.x], &shares[threadIdx.x + half]);
    }
    if (threadIdx.x == 0)
        tally_merge((Tally *)batch.cells + blockIdx.x, shares);
}
#else
// A row for each thread. Two columns at a time share the loads of the map.
LANEWISE void team_multiply(Team team, const System *, const ModelForm *, const double *map,
                            const double *from, double *to, int count) {
    ROLLED
    for (int first = 0; first < count; first += 2) {
        int second = min(first + 1, count - 1);
        FOR_EACH_OF(team, row, SIZE_components) {
            double sum[2] = {0, 0};
#pragma unroll 16
            for (int j = 0; j < SIZE_components; j++) {
                sum[0] += map[j * SIZE_stride + row] * from[first * SIZE_stride + j];
                sum[1] += map[j * SIZE_stride + row] * from[second * SIZE_stride + j];
            }
            to[first * SIZE_stride + row] = sum[0];
            to[second * SIZE_stride + row] = sum[1];
        }
    }
}

#include "kernels/model/error_control.h"
#include "kernels/model/raise.h"

// Small maps go into shared memory, since a multiprocessor's together would overflow its cache.
KERNEL raise_maps(BATCH) {
    const bool small = SIZE_components <= 16;
    const int teams = MODEL_BLOCK / TEAM_SIZE, team = threadIdx.x / TEAM_SIZE;
    __shared__ __align__(16) double vectors[teams][POWER_VECTORS * SIZE_stride];
    __shared__ __align__(16) double maps[teams][small ? 2 * SIZE_components * SIZE_stride : 1];
    if (PERIODIC && thread_number() / TEAM_SIZE < batch.tile.count)
        raise_map(Team{int(threadIdx.x % TEAM_SIZE), TEAM_SIZE}, system_of(&batch), &batch,
                  thread_number() / TEAM_SIZE, vectors[team], small ? maps[team] : nullptr);
}

KERNEL finish(BATCH) {
    if (thread_number() < batch.tile.count)
        evolution_finish(&batch, thread_number());
}
#endif
#endif
