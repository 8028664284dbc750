// Adds up trajectories' values over lanes. A value counts as its level: its distance above the observable's
// least, in steps of 1/LEVELS_A_UNIT. That is never negative, and two of its squares fit 64 bits.
#pragma once

#include "kernels/math/lanes.h"
#include "kernels/tile.h"

enum { LEVELS_A_UNIT = 1 << 29 };

#ifdef VECTOR_BYTES

typedef struct {
    Longs sum, squares_low, squares_high; // the squares are summed in halves of 32 bits
} LevelSums;

LANEWISE void levels_add(LevelSums *levels, word level) {
    Longs even = (Longs)level & UINT32_MAX, odd = (Longs)level >> 32;
    Longs squares = multiply_low_halves(even, even) + multiply_low_halves(odd, odd);
    levels->sum += even + odd;
    levels->squares_low += squares & UINT32_MAX;
    levels->squares_high += squares >> 32;
}

LANEWISE void levels_total(const LevelSums *levels, uint64_t *sum, Squares *squares) {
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
} LevelSums;

LANEWISE void levels_add(LevelSums *levels, word level) {
    levels->sum += level;
    levels->squares += (uint64_t)level * level;
}

LANEWISE void levels_total(const LevelSums *levels, uint64_t *sum, Squares *squares) {
    *sum = levels->sum;
    *squares = levels->squares;
}

#endif

// The Tally of `count` levels, of which `zero` stands for a value of 0. Levels of 0 beyond them do no harm.
// The arithmetic wraps round, so parts may be merged before one of them has supplied the count. It uses
// Σ(l − zero)² = Σl² − 2·zero·Σl + count·zero².
LANEWISE Tally levels_tally(const LevelSums *levels, uint64_t count, uint64_t zero) {
    const uint64_t step = (uint64_t)TALLY_SCALE / LEVELS_A_UNIT;
    uint64_t sum;
    Squares squares;
    levels_total(levels, &sum, &squares);
    squares = (squares - (Squares)sum * (2 * zero) + (Squares)count * (zero * zero)) * (step * step);
    Tally tally = {count, (int64_t)((sum - count * zero) * step), (uint64_t)squares,
                   (uint64_t)(squares >> 64)};
    return tally;
}
