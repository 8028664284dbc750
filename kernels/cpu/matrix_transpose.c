// Turns a square block at a time in a buffer that stays in the cache, so that memory sees only whole lines.
#include "kernels/cpu/matrix_loops.h"
#include "kernels/matrix/backend.h"

enum { SIDE = 64, BLOCKS_A_GRAIN = 16 };

static size_t blocks_along(size_t length) {
    return (length + SIDE - 1) / SIDE;
}

ALWAYS_INLINE void prefetch(const char *start, size_t bytes) {
    for (size_t i = 0; i < bytes; i += LINE_BYTES)
        __builtin_prefetch(start + i, 0, 2);
}

// The processor cannot foresee such short runs of memory, so each row asks for what will be needed next.
ALWAYS_INLINE void transpose_block(const Transpose *call, size_t row, size_t column, size_t size) {
    _Alignas(LINE_BYTES) char turned[SIDE][SIDE * sizeof(uint64_t) + LINE_BYTES];
    size_t height = smaller(SIDE, call->rows - row), width = smaller(SIDE, call->columns - column);
    size_t next_width = smaller(SIDE, call->columns - column - width);
    size_t in_pitch = call->columns * size, out_pitch = call->rows * size;
    const char *in = (const char *)call->in + row * in_pitch + column * size;
    char *out = (char *)call->out + column * out_pitch + row * size;
    bool streamed =
        call->columns * out_pitch >= STREAMED_BYTES && ((uintptr_t)out | out_pitch) % LINE_BYTES == 0;

    for (size_t y = 0; y < height; y++) {
        prefetch(in + y * in_pitch + width * size, next_width * size);
        if (!streamed && y < width)
            prefetch(out + y * out_pitch, height * size);
#pragma GCC unroll 8
        for (size_t x = 0; x < width; x++)
            memcpy(turned[x] + y * size, in + y * in_pitch + x * size, size);
    }
    for (size_t x = 0; x < width; x++)
        if (height == SIDE)
            store_lines(out + x * out_pitch, turned[x], SIDE * size, streamed);
        else
            memcpy(out + x * out_pitch, turned[x], height * size);
}

ALWAYS_INLINE void transpose_blocks(const Transpose *call, size_t first, size_t end, size_t size) {
    size_t across = blocks_along(call->columns);
    for (size_t block = first; block < end; block++)
        transpose_block(call, block / across * SIDE, block % across * SIDE, size);
    finish_stores();
}

DEFINE_LOOP(transpose_1, transpose_blocks(context, first, end, 1))
DEFINE_LOOP(transpose_2, transpose_blocks(context, first, end, 2))
DEFINE_LOOP(transpose_4, transpose_blocks(context, first, end, 4))
DEFINE_LOOP(transpose_8, transpose_blocks(context, first, end, 8))

bool cpu_transpose(Device *device, const Transpose *call, Error *error) {
    static const Loop *const of_size[] = {
        [1] = &transpose_1, [2] = &transpose_2, [4] = &transpose_4, [8] = &transpose_8};
    (void)error;
    size_t blocks = blocks_along(call->rows) * blocks_along(call->columns);
    loop_run(device, of_size[call->element_bytes], blocks, BLOCKS_A_GRAIN, call);
    return true;
}
