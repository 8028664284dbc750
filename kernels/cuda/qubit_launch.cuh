// The qubit's kernels, which are compiled once for each precision.
#pragma once

#include <cuda_runtime.h>

#include "kernels/qubit/program.h"
#include "kernels/tile.h"

struct QubitLaunch {
    Program program;
    Tile tile;
    void *cells;
    PassReport *report; // cleared beforehand

    // Jumps only. A block takes a slice of one point's trajectories at a time, and adds to its cleared Tally.
    uint32_t slices, blocks, block_threads;
    size_t table_bytes;
    char *tables; // one a block, or NULL to keep them in shared memory
};

void launch_qubit_master_32(const QubitLaunch &launch, cudaStream_t stream);
void launch_qubit_master_64(const QubitLaunch &launch, cudaStream_t stream);
void launch_qubit_jumps_32(const QubitLaunch &launch, cudaStream_t stream);
void launch_qubit_jumps_64(const QubitLaunch &launch, cudaStream_t stream);

enum { WARP = 32, MOST_JUMPS_THREADS = 128 };
static const unsigned WHOLE_WARP = 0xffffffff;

// Floats that are not negative sort as their bits do.
static __device__ inline void report_error(const QubitLaunch &launch, float error) {
    if (error > __ldcg(&launch.report->error))
        atomicMax((int *)&launch.report->error, __float_as_int(error));
}
