// Quantum jumps: a block fills in one point's table, and then each thread follows trajectories through it.
#pragma once

#include "kernels/cuda/qubit_launch.cuh"
#include "kernels/qubit/trajectory.h"

extern __shared__ float4 shared_table[];

LANEWISE Propagator from_lane(Propagator u, int lane) {
    real parts[RECORD_FIELDS] = FIELDS_OF(u);
    UNROLLED
    for (int f = 0; f < RECORD_FIELDS; f++)
        parts[f] = __shfl_sync(WHOLE_WARP, parts[f], lane);
    return propagator_from(parts);
}

LANEWISE void integrate_cells(const Program *program, const Point *point, Stepping stepping,
                              const TimeGrid *grid, Records table) {
    for (int cell = threadIdx.x; cell < cells_to_integrate(grid); cell += blockDim.x)
        table_store(table, entry_after_cell(grid, cell),
                    cell_propagator(program, point, stepping, grid, (scalar)cell), 0);
}

// One warp does this, whatever the block's size, so that the products are always grouped in the same way.
LANEWISE void multiply_cells(const TimeGrid *grid, Records table) {
    int lane = threadIdx.x, cells = cells_to_integrate(grid);
    Propagator carried = identity_propagator();
    for (int first = 0; first < cells; first += WARP) {
        int cell = min(first + lane, cells - 1), into_stretch = cell % grid->stretch_cells;
        Propagator u = table_load(table, entry_after_cell(grid, cell));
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
LANEWISE void fill_later_periods(const TimeGrid *grid, Records table) {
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

LANEWISE void stretches_to_poles(const TimeGrid *grid, Records table, Pair pair) {
    for (int entry = threadIdx.x; entry < stretch_entries(grid); entry += blockDim.x)
        if (grid->stretches == 1 ? entry < grid->stretch_cells : (entry + 1) % (grid->stretch_cells + 1))
            entries_to_poles(table, entry, entry + 1, pair);
}

// What a block's threads share of their point.
struct PointSetup {
    Point point;
    Stepping stepping;
    TimeGrid grid;
    Ensemble ensemble;
    Readings readings;
};

// The first warp alone does what cannot be shared out.
LANEWISE_CALLED void set_up(const Program *program, MapPoint at, Records table, PointSetup *setup) {
    if (threadIdx.x == 0) {
        Timeline timeline;
        Point point = setup->point = load_point(program, at, &timeline);
        setup->stepping = jumps_stepping(program, &point);
        setup->grid = grid_for(program, &point, timeline.periods);
    }
    __syncthreads();
    integrate_cells(program, &setup->point, setup->stepping, &setup->grid, table);
    __syncthreads();
    if (threadIdx.x < WARP)
        multiply_cells(&setup->grid, table);
    __syncthreads();
    fill_later_periods(&setup->grid, table);
    __syncthreads();
    if (threadIdx.x == 0) {
        fill_extra_entries(program, &setup->point, setup->stepping, &setup->grid, table);
        setup->ensemble = ensemble_for(program, &setup->point, &setup->grid, table, at);
        setup->readings = readings_for(&setup->ensemble, &setup->grid);
    }
    __syncthreads();
    if (program->one_basis)
        stretches_to_poles(&setup->grid, table, setup->ensemble.relaxation_pair);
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
    atomicAdd((Count *)&into->count, tally.count);
    atomicAdd((Count *)&into->sum, (Count)tally.sum);
    Count low = atomicAdd((Count *)&into->squares_low, tally.squares_low);
    atomicAdd((Count *)&into->squares_high, tally.squares_high + (low + tally.squares_low < low));
}

// A warp follows the trajectories [first, end). Whichever lane is free takes the next, so that all end
// together.
LANEWISE bool follow_trajectories(const Ensemble *ensemble, const Readings *readings, uint32_t first,
                                  uint32_t end, LevelSums *levels, bool mean) {
    const unsigned lane = threadIdx.x % WARP, lanes_before = (1u << lane) - 1;
    Trajectory trajectory = trajectory_at_start(ensemble, first + lane);
    bool sound = true;
    for (uint32_t next = first + WARP; next < end + WARP;) {
        bool busy = trajectory.number < end;
        if (busy)
            advance(ensemble, readings, &trajectory, 1, mean, false);
        bool ended = busy && has_ended(readings, &trajectory, mean);
        unsigned free_lanes = __ballot_sync(WHOLE_WARP, ended);
        if (ended) {
            levels_add(levels, level_of(ensemble, readings, &trajectory, true, mean, &sound));
            restart(ensemble, &trajectory, true, next + __popc(free_lanes & lanes_before), mean);
        }
        next += __popc(free_lanes);
    }
    return sound;
}

template <bool one_basis, bool mean>
LANEWISE void run_slice(const QubitLaunch &launch, const PointSetup *setup, uint32_t first, uint32_t count,
                        Tally *cell) {
    uint32_t warps = blockDim.x / WARP, each = (count + warps - 1) / warps,
             before = min(threadIdx.x / WARP * each, count);
    uint32_t from = first + before, to = first + min(before + each, count);
    Ensemble ensemble = setup->ensemble;
    ensemble.program = &launch.program;
    ensemble.one_basis = one_basis;
    Readings readings = setup->readings;
    LevelSums levels = {};
    bool sound;
    if (one_basis && is_plain(&ensemble) && !launch.tables) {
        assume_plain(&ensemble);
        ensemble.table = records_in(shared_table, launch.program.table_entries); // now known to be shared
        sound = follow_trajectories(&ensemble, &readings, from, to, &levels, mean);
    } else {
        sound = follow_trajectories(&ensemble, &readings, from, to, &levels, mean);
    }
    if (!sound || setup->grid.too_coarse)
        report_error(launch, 2);
    add_warp_tally(cell, levels_tally(&levels, threadIdx.x == 0 ? count : 0, level_of_zero(&launch.program)));
}

// The blocks on a multiprocessor that were found quickest. More leave each thread fewer registers.
template <bool one_basis, bool mean>
constexpr int JUMPS_BLOCKS = BY_PRECISION(one_basis ? (mean ? 7 : 8) : 6, 4);

template <bool one_basis, bool mean>
static __global__ void __launch_bounds__(MOST_JUMPS_THREADS, (JUMPS_BLOCKS<one_basis, mean>))
    jumps_kernel(const __grid_constant__ QubitLaunch launch) {
    __shared__ PointSetup setup;
    char *memory = launch.tables ? launch.tables + blockIdx.x * launch.table_bytes : (char *)shared_table;
    const Tile &tile = launch.tile;
    for (uint32_t item = blockIdx.x; item < tile.count * launch.slices; item += gridDim.x) {
        uint32_t index = item / launch.slices, each = (tile.trajectories + launch.slices - 1) / launch.slices;
        uint32_t before = min(item % launch.slices * each, tile.trajectories);
        set_up(&launch.program, tile_point(&tile, index), records_in(memory, launch.program.table_entries),
               &setup);
        run_slice<one_basis, mean>(launch, &setup, tile.first_trajectory + before,
                                   min(each, tile.trajectories - before), (Tally *)launch.cells + index);
        __syncthreads();
    }
}

static void launch_jumps(const QubitLaunch &launch, cudaStream_t stream) {
    void (*const kernels[2][2])(QubitLaunch) = {{jumps_kernel<false, false>, jumps_kernel<false, true>},
                                                {jumps_kernel<true, false>, jumps_kernel<true, true>}};
    const Program &program = launch.program;
    size_t shared_bytes = launch.tables ? 0 : launch.table_bytes;
    kernels[program.one_basis]
           [program.mode == MODE_MEAN]<<<launch.blocks, launch.block_threads, shared_bytes, stream>>>(launch);
}
