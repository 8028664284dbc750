// Arithmetic written once for every back end and both precisions.
//
// Define REAL_BITS as 32 or 64 first. In cpu/lanes/, a `real` is a vector of LANES numbers; on the GPU and
// anywhere else it is one number. C vectors have no `?:`, `!` or `&&`: a comparison gives a `mask`, which
// combines with & and |, and goes to choose, any and all. The compiler fuses a * b + c.
#pragma once

#include <float.h>
#include <math.h>
#include <string.h>

#include "kernels/portable.h"

#if REAL_BITS == 32
typedef float scalar;
#define REAL_EPSILON FLT_EPSILON
#define BY_PRECISION(for_single, for_double) (for_single)
#else
typedef double scalar;
#define REAL_EPSILON DBL_EPSILON
#define BY_PRECISION(for_single, for_double) (for_double)
#endif

// A constant in the working precision.
#define K(constant) ((scalar)(constant))

#ifdef __CUDACC__
#define LANEWISE static __device__ __forceinline__
#define LANEWISE_CALLED static __device__ __noinline__
#define UNROLLED _Pragma("unroll")
#define any any_lane // CUDA has old warp votes of these two names
#define all all_lanes
#define UNROLLED_ON_GPU UNROLLED   // where that keeps an array in registers
#define ROLLED _Pragma("unroll 1") // before a loop whose copies would only slow the compiling
#else
#ifdef SANITIZED // with a check at each access, inlining and unrolling everything takes minutes a file
#define LANEWISE static inline __attribute__((unused))
#define UNROLLED
#else
#define LANEWISE static inline __attribute__((always_inline, unused))
#define UNROLLED _Pragma("GCC unroll 32")
#endif
#define LANEWISE_CALLED static __attribute__((noinline, unused))
#define UNROLLED_ON_GPU
#define ROLLED
#endif

#if defined(LANES_ISA) && !defined(ONE_LANE)
#include "kernels/math/lanes_vector.h"
#else
#include "kernels/math/lanes_scalar.h"
#endif

LANEWISE bool all(mask m) {
    return !any(mask_not(m));
}

LANEWISE mask no_lanes(void) {
    return splat(0) != 0;
}

LANEWISE real real_clamp(real x, real low, real high) {
    return real_min(real_max(x, low), high);
}

LANEWISE real square(real x) {
    return x * x;
}
