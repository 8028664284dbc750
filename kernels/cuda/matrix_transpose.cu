// Each block turns one square in shared memory, so that both its reads and its writes run along rows.
#include "kernels/cuda/gpu.cuh"
#include "kernels/matrix/backend.h"

enum { SIDE = 64, ROWS_AT_ONCE = 4, TURNS = SIDE / ROWS_AT_ONCE };

template <class Word>
static __global__ void __launch_bounds__(SIDE *ROWS_AT_ONCE)
    transpose(const Word *__restrict__ in, Word *__restrict__ out, size_t rows, size_t columns,
              unsigned squares_down) {
    __shared__ Word square[SIDE][SIDE + 1]; // the extra column spreads a column over the banks
    // Neighbouring blocks write neighbouring memory, which matters more than where they read.
    const size_t row = (size_t)(blockIdx.x % squares_down) * SIDE;
    const size_t column = (size_t)(blockIdx.x / squares_down) * SIDE;
    const unsigned height = (unsigned)min(rows - row, (size_t)SIDE);
    const unsigned width = (unsigned)min(columns - column, (size_t)SIDE);
    const unsigned x = threadIdx.x;

    Word held[TURNS];
    in += (row + threadIdx.y) * columns + column + x;
#pragma unroll
    for (unsigned turn = 0; turn < TURNS; turn++, in += ROWS_AT_ONCE * columns)
        held[turn] = x < width && threadIdx.y + turn * ROWS_AT_ONCE < height ? *in : Word();
#pragma unroll
    for (unsigned turn = 0; turn < TURNS; turn++)
        square[threadIdx.y + turn * ROWS_AT_ONCE][x] = held[turn];
    __syncthreads();

    out += (column + threadIdx.y) * rows + row + x;
#pragma unroll
    for (unsigned turn = 0; turn < TURNS; turn++, out += ROWS_AT_ONCE * rows)
        if (unsigned y = threadIdx.y + turn * ROWS_AT_ONCE; x < height && y < width)
            *out = square[x][y];
}

template <class Word> static void launch(const Transpose &call, cudaStream_t stream) {
    unsigned down = (unsigned)((call.rows + SIDE - 1) / SIDE);
    unsigned across = (unsigned)((call.columns + SIDE - 1) / SIDE);
    transpose<<<down * across, dim3(SIDE, ROWS_AT_ONCE), 0, stream>>>((const Word *)call.in, (Word *)call.out,
                                                                      call.rows, call.columns, down);
}

bool gpu_transpose(Device *device, const Transpose *call, Error *error) {
    cudaStream_t stream = gpu_enter(device)->stream;
    switch (call->element_bytes) {
    case 1: launch<uint8_t>(*call, stream); break;
    case 2: launch<uint16_t>(*call, stream); break;
    case 4: launch<uint32_t>(*call, stream); break;
    default: launch<uint64_t>(*call, stream);
    }
    return cuda_succeeded(cudaGetLastError(), "starting a transpose", error);
}
