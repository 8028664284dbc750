// What the processors' matrix kernels share: the choice of vector width, and stores that suit the size.
#pragma once

#include <string.h>

#include "kernels/cpu/isa.h"
#include "kernels/cpu/pool.h"

#ifdef __x86_64__
#include <emmintrin.h>
#define WIDE_VECTORS __attribute__((target("avx2")))
#else
#define WIDE_VECTORS
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

// One loop, compiled twice. Memory limits these kernels, so AVX-512 is not worth a third copy.
typedef struct {
    RangeWork baseline, wide;
} Loop;

// The call may use `context`, `first`, `end` and `thread`, and should be to an ALWAYS_INLINE function.
#define DEFINE_LOOP(name, call)                                                                              \
    static void name##_baseline(void *context, size_t first, size_t end, int thread) {                       \
        (void)thread;                                                                                        \
        call;                                                                                                \
    }                                                                                                        \
    WIDE_VECTORS static void name##_wide(void *context, size_t first, size_t end, int thread) {              \
        (void)thread;                                                                                        \
        call;                                                                                                \
    }                                                                                                        \
    static const Loop name = {name##_baseline, name##_wide};

static inline void loop_run(Device *device, const Loop *loop, size_t count, size_t grain,
                            const void *context) {
    RangeWork work = isa_in_use() == ISA_BASELINE ? loop->baseline : loop->wide;
    pool_for(device_pool(device), count, grain, work, (void *)context);
}

enum {
    LINE_BYTES = 64,
    // An output this large will not stay in the cache, so it is streamed: written without being read first.
    STREAMED_BYTES = 16 << 20
};

// `bytes` is a multiple of LINE_BYTES, and to be streamed `to` must be one too.
ALWAYS_INLINE void store_lines(void *to, const void *from, size_t bytes, bool streamed) {
#ifdef __x86_64__
    if (streamed) {
#pragma GCC unroll 4
        for (size_t i = 0; i < bytes / sizeof(__m128i); i++)
            _mm_stream_si128((__m128i *)to + i, _mm_loadu_si128((const __m128i *)from + i));
        return;
    }
#endif
    (void)streamed;
    memcpy(to, from, bytes);
}

// Makes streamed stores visible to other threads.
ALWAYS_INLINE void finish_stores(void) {
#ifdef __x86_64__
    _mm_sfence();
#endif
}

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}
