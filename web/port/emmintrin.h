// The SSE2 intrinsics of kernels/math/lanes_vector.h, as WebAssembly's own vector instructions.
#pragma once

#include <wasm_simd128.h>

typedef long long __m128i __attribute__((vector_size(16)));

#define _mm_movemask_ps(x) wasm_i32x4_bitmask((v128_t)(x))
#define _mm_movemask_pd(x) wasm_i64x2_bitmask((v128_t)(x))
#define _mm_sqrt_ps(x) ((real)wasm_f32x4_sqrt((v128_t)(x)))
#define _mm_sqrt_pd(x) ((real)wasm_f64x2_sqrt((v128_t)(x)))
// Where either is a NaN, SSE2 gives its second argument and WebAssembly its first.
#define _mm_min_ps(a, b) ((real)wasm_f32x4_pmin((v128_t)(b), (v128_t)(a)))
#define _mm_min_pd(a, b) ((real)wasm_f64x2_pmin((v128_t)(b), (v128_t)(a)))
#define _mm_max_ps(a, b) ((real)wasm_f32x4_pmax((v128_t)(b), (v128_t)(a)))
#define _mm_max_pd(a, b) ((real)wasm_f64x2_pmax((v128_t)(b), (v128_t)(a)))

#define EVEN_WORDS(x) wasm_i32x4_shuffle((v128_t)(x), (v128_t)(x), 0, 2, 0, 2)
#define _mm_mul_epu32(a, b) wasm_u64x2_extmul_low_u32x4(EVEN_WORDS(a), EVEN_WORDS(b))
