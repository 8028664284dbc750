// Adds up trajectories' values over lanes. A value v from −1 to 1 counts as its level, the whole part
// of MIDDLE_LEVEL · (1 + v), which is never negative and has a square that fits 64 bits twice over.
#pragma once

#include "kernels/math/lanes.h"
#include "kernels/tile.h"

enum { MIDDLE_LEVEL = 1 << 29 };

#ifdef VECTOR_BYTES

typedef struct {
    Longs sum, squares_low, squares_high; // the squares are summed in halves of 32 bits
} Levels;

LANEWISE void levels_add(Levels *levels, word level) {
    Longs even = (Longs)level & UINT32_MAX, odd = (Longs)level >> 32;
    Longs squares = multiply_low_halves(even, even) + multiply_low_halves(odd, odd);
    levels->sum += even + odd;
    levels->squares_low += squares & UINT32_MAX;
    levels->squares_high += squares >> 32;
}

LANEWISE void levels_total(const Levels *levels, uint64_t *sum, Squares *squares) {
    *sum = 0;
    *squares = 0;
    for (size_t i = 0; i < sizeof(Longs) / sizeof(uint64_t); i++) {
        *sum += levels->sum[i];
        *squares += ((Squares)levels->squares_high[i] << 32) + levels->squares_low[i];
    }
}

#else

typedef struct {
    uint64_t sum;
    Squares squares;
} Levels;

LANEWISE void levels_add(Levels *levels, word level) {
    levels->sum += level;
    levels->squares += (uint64_t)level * level;
}

LANEWISE void levels_total(const Levels *levels, uint64_t *sum, Squares *squares) {
    *sum = levels->sum;
    *squares = levels->squares;
}

#endif

// The Tally of `count` levels, where q = step · (level − MIDDLE_LEVEL). Levels of 0 beyond them do no harm.
// The arithmetic wraps round, so parts may be merged before one of them has supplied the count.
LANEWISE Tally levels_tally(const Levels *levels, uint64_t count) {
    const uint64_t middle = MIDDLE_LEVEL, step = (uint64_t)TALLY_SCALE / middle;
    uint64_t sum;
    Squares squares;
    levels_total(levels, &sum, &squares);
    squares = (squares - (Squares)sum * (2 * middle) + (Squares)count * (middle * middle)) * (step * step);
    Tally tally = {count, (int64_t)((sum - count * middle) * step), (uint64_t)squares,
                   (uint64_t)(squares >> 64)};
    return tally;
}
