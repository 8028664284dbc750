// Exponential decay over one stage of a step.
#pragma once

#include "kernels/math/lanes.h"

// Decay over a time t has three functions of x = rate·t: φ₂ = (e⁻ˣ − 1 + x)/x², φ₁ = 1 − xφ₂ and
// e⁻ˣ = 1 − xφ₁. These are φ₂'s Taylor coefficients; x stays below 0.65, and shrinks with the tolerance.
enum { DECAY_TERMS = 5 };
PORTABLE double decay_coefficient(int n) {
    return n == 0 ? 1.0 / 2 : n == 1 ? 1.0 / 6 : n == 2 ? 1.0 / 24 : n == 3 ? 1.0 / 120 : 1.0 / 720;
}

// For ds/dt = −rate·s + 1: s becomes kept·s + gathered, and its integral grows by gathered·s + fed.
typedef struct {
    real kept, gathered, fed;
} Decay;

// kept = e⁻ˣ, gathered = t·φ₁(x) and fed = t²·φ₂(x).
LANEWISE Decay decay_over(real rate, real time) {
    real x = rate * time, phi2 = splat(K(decay_coefficient(DECAY_TERMS - 1)));
    UNROLLED
    for (int n = DECAY_TERMS - 2; n >= 0; n--)
        phi2 = K(decay_coefficient(n)) - x * phi2;
    real phi1 = 1 - x * phi2;
    Decay decay = {1 - x * phi1, time * phi1, time * time * phi2};
    return decay;
}
