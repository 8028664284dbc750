// The one-lane form of lanes.h, which also documents the vector form.
#pragma once

enum { LANES = 1 };
typedef scalar real;
typedef bool mask;
typedef uint32_t word; // 32 bits a lane

// Lane i of a real or a word, to read or to assign.
#define LANE(x, i) ((&(x))[i])

LANEWISE real splat(scalar x) {
    return x;
}

LANEWISE word splat_word(uint32_t x) {
    return x;
}

// 0, 1, 2…
LANEWISE real lane_numbers(void) {
    return 0;
}

LANEWISE real choose(mask m, real where_true, real where_false) {
    return m ? where_true : where_false;
}

LANEWISE word choose_word(mask m, word where_true, word where_false) {
    return m ? where_true : where_false;
}

LANEWISE mask mask_not(mask m) {
    return !m;
}

// Bit i is set where lane i is true.
LANEWISE uint32_t mask_bits(mask m) {
    return m;
}

LANEWISE bool any(mask m) {
    return m;
}

// Both give b where a is NaN.
LANEWISE real real_min(real a, real b) {
#ifdef __CUDACC__
    return BY_PRECISION(fminf(a, b), fmin(a, b));
#else
    return a < b ? a : b;
#endif
}

LANEWISE real real_max(real a, real b) {
#ifdef __CUDACC__
    return BY_PRECISION(fmaxf(a, b), fmax(a, b));
#else
    return a > b ? a : b;
#endif
}

#if REAL_BITS == 32
#define IN_PRECISION(function) function##f
#else
#define IN_PRECISION(function) function
#endif

LANEWISE real real_abs(real x) {
    return IN_PRECISION(fabs)(x);
}

LANEWISE real real_sqrt(real x) {
    return IN_PRECISION(sqrt)(x);
}

LANEWISE real real_rsqrt(real x) {
#ifdef __CUDACC__
    return IN_PRECISION(rsqrt)(x);
#else
    return 1 / real_sqrt(x);
#endif
}

LANEWISE real real_floor(real x) {
    return IN_PRECISION(floor)(x);
}

LANEWISE real real_ceil(real x) {
    return IN_PRECISION(ceil)(x);
}

LANEWISE real real_round(real x) {
    return IN_PRECISION(rint)(x);
}

LANEWISE real real_exp(real x) {
    return IN_PRECISION(exp)(x);
}

// Of a positive, normal number. In single precision the error near x = 1 is not relative: up to 4e-7.
LANEWISE real real_log(real x) {
#if defined(__CUDACC__) && REAL_BITS == 32
    return __logf(x);
#else
    return IN_PRECISION(log)(x);
#endif
}

// Both are for 0 ≤ x < 2³¹; the fraction is dropped.
LANEWISE word word_of_real(real x) {
    return (word)(int32_t)x;
}

LANEWISE real real_of_word(word x) {
    return (real)(int32_t)x;
}

// The 64-bit product, in halves.
LANEWISE word multiply_words(word a, uint32_t b, word *high) {
#ifdef __CUDACC__
    *high = __umulhi(a, b);
#else
    *high = (word)((uint64_t)a * b >> 32);
#endif
    return a * b;
}
