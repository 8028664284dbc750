// Sines and cosines over lanes, from polynomials, so that they are as good on a GPU as on a processor.
#pragma once

#include "kernels/math/lanes.h"

typedef struct {
    real cos, sin;
} Turn;

// cos x = 1 + x²·even(x²) and sin x = x + x³·odd(x²), for |x| ≤ 1.58, a little over π/2.
LANEWISE Turn small_turn(real x) {
    real u = x * x;
#if REAL_BITS == 32
    // Minimax fits, good to 6e-8 and 6e-9.
    real even = ((K(2.317607918e-5) * u - K(1.385516418e-3)) * u + K(4.166389548e-2)) * u - K(4.999992910e-1);
    real odd = ((K(2.607252323e-6) * u - K(1.981041236e-4)) * u + K(8.333079540e-3)) * u - K(1.666666017e-1);
#else
    // Taylor's series, from the terms in 1/20! and 1/21! down.
    double factorial = 2432902008176640000.0;
    real even = splat(1 / factorial), odd = splat(1 / (21 * factorial));
    UNROLLED
    for (int n = 18; n > 0; n -= 2) {
        factorial /= -(n + 1) * (n + 2);
        even = even * u + 1 / factorial;
        odd = odd * u + 1 / ((n + 1) * factorial);
    }
#endif
    Turn turn = {1 + u * even, x + (x * u) * odd};
    return turn;
}

// cos and sin of 2π·turns, of any size. The nearest multiple of π is taken off, and only sets the sign.
LANEWISE Turn turn_of(real turns) {
    real within = turns - real_round(turns), halves = real_round(2 * within);
    Turn rest = small_turn(K(TWO_PI) * (within - K(0.5) * halves));
    real sign = 1 - 2 * real_abs(halves);
    Turn turn = {sign * rest.cos, sign * rest.sin};
    return turn;
}
