// Quantum jumps: a block fills in one point's table, and then each thread follows trajectories through it.
#pragma once

#include "kernels/cuda/qubit_launch.cuh"
#include "kernels/qubit/trajectory.h"

#ifndef JB
#define JB 8
#endif
static const unsigned WHOLE_WARP = 0xffffffff;

LANEWISE Propagator from_lane(Propagator u, int lane) {
    real parts[RECORD_FIELDS] = FIELDS_OF(u);
    UNROLLED
    for (int f = 0; f < RECORD_FIELDS; f++)
        parts[f] = __shfl_sync(WHOLE_WARP, parts[f], lane);
    return propagator_from(parts);
}

// One warp does this, whatever the block's size, so that the products are always grouped in the same way.
LANEWISE void fill_first_period(const Program *program, const Point *point, Stepping stepping,
                                const Grid *grid, Records table) {
    int lane = threadIdx.x, cells = cells_to_integrate(grid);
    Propagator carried = identity_propagator();
    for (int first = 0; first < cells; first += WARP) {
        int cell = min(first + lane, cells - 1), into_stretch = cell % grid->stretch_cells;
        Propagator u = cell_propagator(program, point, stepping, grid, (scalar)cell);
        __syncwarp();
        for (int reach = 1; reach < WARP; reach *= 2) {
            Propagator earlier = from_lane(u, lane - reach);
            if (reach <= min(lane, into_stretch))
                u = then(earlier, u);
        }
        if (into_stretch > lane)
            u = then(carried, u);
        if (first + lane < cells) {
            table_store(table, entry_after_cell(grid, cell), u, 0);
            if (into_stretch == 0)
                table_store(table, entry_after_cell(grid, cell) - 1, identity_propagator(), 0);
        }
        carried = from_lane(u, WARP - 1);
    }
}

// A later period's entry is the one a period before it, preceded by a whole period.
LANEWISE void fill_later_periods(const Grid *grid, Records table) {
    int period = grid->period_cells;
    if (grid->stretch_cells <= period)
        return;
    Propagator whole = table_load(table, period);
    for (int first = 1 + threadIdx.x; first <= period; first += blockDim.x) {
        Propagator u = table_load(table, first);
        for (int entry = first + period; entry <= grid->stretch_cells; entry += period) {
            u = then(whole, u);
            table_store(table, entry, u, 0);
        }
    }
}

LANEWISE void fill_table(const Program *program, const Point *point, Stepping stepping, const Grid *grid,
                         Records table) {
    if (threadIdx.x < WARP)
        fill_first_period(program, point, stepping, grid, table);
    __syncthreads();
    fill_later_periods(grid, table);
    __syncthreads();
    if (threadIdx.x == 0)
        fill_extra_entries(program, point, stepping, grid, table);
    __syncthreads();
}

LANEWISE void add_warp_tally(Tally *into, Tally tally) {
    for (int reach = WARP / 2; reach; reach /= 2) {
        Tally other = {0, __shfl_down_sync(WHOLE_WARP, tally.sum, reach),
                       __shfl_down_sync(WHOLE_WARP, tally.squares_low, reach),
                       __shfl_down_sync(WHOLE_WARP, tally.squares_high, reach)};
        tally_merge(&tally, &other);
    }
    if (threadIdx.x % WARP)
        return;
    typedef unsigned long long Count;
    atomicAdd((Count *)&into->sum, (Count)tally.sum);
    Count low = atomicAdd((Count *)&into->squares_low, tally.squares_low);
    atomicAdd((Count *)&into->squares_high, tally.squares_high + (low + tally.squares_low < low));
}

template <bool aligned, bool mean>
LANEWISE void run_slice(const QubitLaunch &launch, uint32_t index, uint32_t first, uint32_t end,
                        Records table) {
    const Program *program = &launch.program;
    MapPoint at = tile_point(&launch.tile, index);
    Timeline timeline;
    Point point = load_point(program, at, &timeline);
    Stepping stepping = stepping_for(program, &point, coherence_time(program, &point));
    Grid grid = grid_for(program, &point, stepping, timeline.periods);
    fill_table(program, &point, stepping, &grid, table);
    Ensemble ensemble = ensemble_for(program, &point, &grid, table, at);
    Readings readings = readings_for(&ensemble, &grid);

    Tally tally = {};
    bool sound = !grid.too_coarse;
    for (Trajectory trajectory = trajectory_at_start(&ensemble, first + threadIdx.x);
         trajectory.number < end;) {
        if (!advance(&ensemble, &readings, &trajectory, aligned, mean))
            continue;
        tally_add(&tally, (int64_t)tally_value(&ensemble, &readings, &trajectory, true, mean, &sound));
        restart(&ensemble, &trajectory, true, blockDim.x);
    }
    __syncwarp();
    if (!sound)
        raise_doubt(launch, 1);
    Tally *cell = (Tally *)launch.cells + index;
    add_warp_tally(cell, tally);
    if (threadIdx.x == 0)
        atomicAdd((unsigned long long *)&cell->count, end - first);
}

template <bool aligned, bool mean, bool shared>
static __global__ void __launch_bounds__(MOST_JUMPS_THREADS, BY_PRECISION(aligned ? JB : JB - 2, 4))
    jumps_kernel(const __grid_constant__ QubitLaunch launch) {
    extern __shared__ float4 shared_table[];
    Records table =
        records_in(shared ? (char *)shared_table : launch.tables + blockIdx.x * launch.table_bytes,
                   launch.program.table_entries);
    const Tile &tile = launch.tile;
    for (uint32_t item = blockIdx.x; item < tile.count * launch.slices; item += gridDim.x) {
        uint32_t slice = item % launch.slices, each = (tile.trajectories + launch.slices - 1) / launch.slices;
        uint32_t first = min(slice * each, tile.trajectories), end = min(first + each, tile.trajectories);
        run_slice<aligned, mean>(launch, item / launch.slices, tile.first_trajectory + first,
                                 tile.first_trajectory + end, table);
        __syncthreads();
    }
}

static void launch_jumps(const QubitLaunch &launch, cudaStream_t stream) {
    // Tables too large for shared memory are rare and slow to fill, so the general form serves them all.
    void (*const kernels[3][2])(QubitLaunch) = {
        {jumps_kernel<true, false, true>, jumps_kernel<true, true, true>},
        {jumps_kernel<false, false, true>, jumps_kernel<false, true, true>},
        {jumps_kernel<false, false, false>, jumps_kernel<false, true, false>}};
    int form = launch.tables ? 2 : launch.program.form == FORM_ALIGNED ? 0 : 1;
    size_t shared_bytes = launch.tables ? 0 : launch.table_bytes;
    kernels[form][launch.program.mode ==
                  MODE_MEAN]<<<launch.blocks, launch.block_threads, shared_bytes, stream>>>(launch);
}
