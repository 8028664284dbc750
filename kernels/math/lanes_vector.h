// The vector form of lanes.h. lanes_scalar.h says what each function does.
#pragma once

#if defined(__AVX512F__)
#include <immintrin.h>
#define VECTOR_BYTES 64
#define X86(name) _mm512_##name
typedef __m512i X86Integers;
#elif defined(__AVX2__)
#include <immintrin.h>
#define VECTOR_BYTES 32
#define X86(name) _mm256_##name
typedef __m256i X86Integers;
#elif defined(__SSE2__)
#include <emmintrin.h>
#define VECTOR_BYTES 16
#define X86(name) _mm_##name
typedef __m128i X86Integers;
#else
#define VECTOR_BYTES 16
#endif

enum { LANES = VECTOR_BYTES / sizeof(scalar) };
typedef scalar real __attribute__((vector_size(VECTOR_BYTES)));
typedef __typeof__((real){0} < (real){0}) mask;
typedef uint64_t Longs __attribute__((vector_size(VECTOR_BYTES)));
#if REAL_BITS == 32
typedef uint32_t word __attribute__((vector_size(VECTOR_BYTES)));
#define X86_REAL(name) X86(name##_ps)
#else
typedef Longs word; // as wide as a real, so that masks fit it; the upper halves stay zero
#define X86_REAL(name) X86(name##_pd)
#endif

#define LANE(x, i) ((x)[i])

// Adding this to a smaller positive number leaves its integer part in the low bits.
#define ROUNDING_SHIFT BY_PRECISION(K(0x1p23), K(0x1p52))
enum { FRACTION_BITS = BY_PRECISION(23, 52), EXPONENT_BIAS = BY_PRECISION(127, 1023) };

LANEWISE real splat(scalar x) {
    return x - (real){0};
}

LANEWISE word splat_word(uint32_t x) {
    return x + (word){0};
}

LANEWISE real lane_numbers(void) {
    static const scalar numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    real lanes;
    memcpy(&lanes, numbers, sizeof lanes);
    return lanes;
}

LANEWISE word choose_word(mask m, word where_true, word where_false) {
    return ((word)m & where_true) | (~(word)m & where_false);
}

LANEWISE real choose(mask m, real where_true, real where_false) {
    return (real)choose_word(m, (word)where_true, (word)where_false);
}

LANEWISE mask mask_not(mask m) {
    return ~m;
}

LANEWISE uint32_t mask_bits(mask m) {
#if VECTOR_BYTES == 64
    return BY_PRECISION(_mm512_movepi32_mask((__m512i)m), _mm512_movepi64_mask((__m512i)m));
#elif defined(X86)
    return (uint32_t)X86_REAL(movemask)((real)m);
#else
    uint32_t bits = 0;
    for (int i = 0; i < LANES; i++)
        bits |= (uint32_t)(m[i] & 1) << i;
    return bits;
#endif
}

LANEWISE bool any(mask m) {
    return mask_bits(m) != 0;
}

LANEWISE real real_min(real a, real b) {
#ifdef X86
    return X86_REAL(min)(a, b);
#else
    return choose(a < b, a, b);
#endif
}

LANEWISE real real_max(real a, real b) {
#ifdef X86
    return X86_REAL(max)(a, b);
#else
    return choose(a > b, a, b);
#endif
}

LANEWISE real real_abs(real x) {
    return (real)((word)x & ~(word)splat(K(-0.0)));
}

LANEWISE real real_sqrt(real x) {
#ifdef X86
    return X86_REAL(sqrt)(x);
#else
    for (int i = 0; i < LANES; i++)
        x[i] = (scalar)sqrt((double)x[i]);
    return x;
#endif
}

LANEWISE real real_rsqrt(real x) {
#if VECTOR_BYTES == 64 && REAL_BITS == 32
    real rough = _mm512_rsqrt14_ps(x); // one of Newton's steps doubles its 14 bits
    return rough + (K(0.5) * rough) * (1 - (x * rough) * rough);
#else
    return 1 / real_sqrt(x);
#endif
}

LANEWISE real real_round(real x) {
#if VECTOR_BYTES == 64
    return X86_REAL(roundscale)(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#elif VECTOR_BYTES == 32
    return X86_REAL(round)(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
#else
    real shift = choose(x < 0, splat(-ROUNDING_SHIFT), splat(ROUNDING_SHIFT));
    return choose(real_abs(x) < ROUNDING_SHIFT, (x + shift) - shift, x);
#endif
}

LANEWISE real real_floor(real x) {
    real nearest = real_round(x);
    return choose(nearest > x, nearest - 1, nearest);
}

LANEWISE real real_ceil(real x) {
    real nearest = real_round(x);
    return choose(nearest < x, nearest + 1, nearest);
}

LANEWISE word word_of_real(real x) {
#if REAL_BITS == 32
    return (word) __builtin_convertvector(x, mask);
#else
    return (word)(real_floor(x) + ROUNDING_SHIFT) & UINT32_MAX;
#endif
}

LANEWISE real real_of_word(word x) {
#if REAL_BITS == 32
    return __builtin_convertvector((mask)x, real);
#else
    return (real)(x | (word)splat(ROUNDING_SHIFT)) - ROUNDING_SHIFT;
#endif
}

LANEWISE Longs multiply_low_halves(Longs a, Longs b) {
#ifdef X86
    return (Longs)X86(mul_epu32)((X86Integers)a, (X86Integers)b);
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

LANEWISE word multiply_words(word a, uint32_t b, word *high) {
    Longs factor = b + (Longs){0}, even = multiply_low_halves((Longs)a, factor);
#if REAL_BITS == 32 && VECTOR_BYTES == 64
    // A masked shuffle moves half of each product and merges it in one instruction.
    __m512i odd = (__m512i)multiply_low_halves((Longs)a >> 32, factor);
    *high = (word)_mm512_mask_shuffle_epi32(odd, 0x5555, (__m512i)even, _MM_PERM_CDAB);
    return (word)_mm512_mask_shuffle_epi32((__m512i)even, 0xAAAA, odd, _MM_PERM_CDAB);
#elif REAL_BITS == 32
    Longs odd = multiply_low_halves((Longs)a >> 32, factor);
    *high = (word)(even >> 32 | (odd & ~(uint64_t)UINT32_MAX));
    return (word)((even & UINT32_MAX) | odd << 32);
#else
    *high = even >> 32;
    return even & UINT32_MAX;
#endif
}

// eˣ = 2ᵏ·eʳ with |r| ≤ ln(2)/2. It stops at about the smallest and the largest normal number.
LANEWISE real real_exp(real x) {
    const scalar limit = BY_PRECISION(87, 708);
    x = real_min(splat(limit), real_max(splat(-limit), x));
    real k = real_round(x * K(M_LOG2E));
    real r = (x - k * K(0.693359375)) + k * K(2.121944400546905827679e-4), sum = splat(1);
    UNROLLED
    for (int n = BY_PRECISION(7, 13); n > 0; n--)
        sum = 1 + sum * (r * K(1.0 / n));
    return sum * (real)(word_of_real(k + K(EXPONENT_BIAS)) << (int)FRACTION_BITS);
}

#if REAL_BITS == 32
// x = 2ᵏ·(1.5 + f), with a minimax fit of ln(1.5 + f) that is good to 3e-8 for |f| ≤ ½.
LANEWISE real real_log(real x) {
    static const scalar fit[] = {-6.299943539e-3f, 1.024388777e-2f,  -1.426410769e-2f,
                                 2.596730370e-2f,  -4.942121703e-2f, 9.879175485e-2f,
                                 -2.222207883e-1f, 6.666661660e-1f,  4.054650993e-1f};
#if VECTOR_BYTES == 64
    real k = _mm512_getexp_ps(x), f = _mm512_getmant_ps(x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero) - K(1.5);
#else
    real k = real_of_word(((word)x >> (int)FRACTION_BITS) - (uint32_t)EXPONENT_BIAS);
    real f = (real)(((word)x & ((1u << FRACTION_BITS) - 1)) | (word)splat(1)) - K(1.5);
#endif
    real sum = splat(fit[0]);
    UNROLLED
    for (size_t n = 1; n < COUNT_OF(fit); n++)
        sum = sum * f + fit[n];
    return k * K(M_LN2) + sum;
}
#else
// x = 2ᵏ·m with m near 1, and ln m = 2·artanh(s) with s = (m − 1)/(m + 1).
LANEWISE real real_log(real x) {
    word exponent = ((word)x + ((word)splat(1) - (word)splat(M_SQRT1_2))) >> (int)FRACTION_BITS;
    real m = (real)((word)x + (word)splat(1) - (exponent << (int)FRACTION_BITS));
    real s = (m - 1) / (m + 1), sum = splat(0);
    UNROLLED
    for (int n = 21; n > 0; n -= 2)
        sum = sum * (s * s) + 2.0 / n;
    return (real_of_word(exponent) - K(EXPONENT_BIAS)) * M_LN2 + s * sum;
}
#endif
