// What has decayed to nothing becomes subnormal, which some processors handle a hundred times more slowly.
#pragma once

#include <stdbool.h>
#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// Sets whether this thread rounds such results to zero. Returns the old setting, to restore it with.
static inline bool flush_subnormals(bool flush) {
#ifdef __x86_64__
    unsigned before = _mm_getcsr() & _MM_FLUSH_ZERO_MASK;
    _mm_setcsr((_mm_getcsr() ^ before) | (flush ? _MM_FLUSH_ZERO_ON : 0));
    return before;
#else
    return flush;
#endif
}
