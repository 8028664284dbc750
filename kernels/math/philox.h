// Philox4x32-7 (Salmon, Moraes, Dror and Shaw, 2011) over lanes: 128 random bits that depend only on a
// counter and a key. Seven rounds are the fewest that its authors found to pass BigCrush.
#pragma once

#include "kernels/math/lanes.h"

enum { PHILOX_ROUNDS = 7 };

typedef struct {
    word w[4];
} Words4;

LANEWISE Words4 philox(Words4 counter, uint64_t key) {
    uint32_t key0 = (uint32_t)key, key1 = (uint32_t)(key >> 32);
    UNROLLED
    for (int round = 0; round < PHILOX_ROUNDS; round++) {
        word high0, low0 = multiply_words(counter.w[0], 0xD2511F53u, &high0);
        word high2, low2 = multiply_words(counter.w[2], 0xCD9E8D57u, &high2);
        Words4 next = {{high2 ^ counter.w[1] ^ key0, low2, high0 ^ counter.w[3] ^ key1, low0}};
        counter = next;
        key0 += 0x9E3779B9u;
        key1 += 0xBB67AE85u;
    }
    return counter;
}

// The random words of a trajectory's n-th draw. `point` is row · (points along x) + x. The seed's upper half
// goes into the counter, so that half of the round keys are constants.
LANEWISE Words4 trajectory_random(uint64_t seed, word point, word trajectory, word draw) {
    Words4 counter = {{draw, point, trajectory, splat_word((uint32_t)(seed >> 32))}};
    return philox(counter, (uint32_t)seed);
}

// Uniform on (0, 1): neither end occurs.
LANEWISE real uniform(word bits) {
#if REAL_BITS == 32
    word one_to_two = (bits >> 9) + 0x3f800000u;
    real number;
    memcpy(&number, &one_to_two, sizeof number);
    return number - (1 - 0x1p-24f);
#else
    return real_of_word(bits >> 1) * 0x1p-31 + 0x1p-32;
#endif
}

// As good as independent of uniform(bits). The pairs form a lattice of 2³² points, and the multiplier's
// continued fraction over 2³² has no term above 3, so any box holds its share of them to within 2e-8.
LANEWISE real second_uniform(word bits) {
    return uniform(bits * 0x9E3778C1u & 0xFFFFFFFFu); // a word can be wider than its 32 bits
}
