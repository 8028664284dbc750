// The instruction sets that cpu/lanes/ is compiled for, and the choice among them.
#pragma once

#include "kernels/portable.h"

typedef enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512, ISA_COUNT } Isa;

// The widest that this processor has, or a narrower one named by the environment variable QFRINGE_ISA.
Isa isa_in_use(void);
const char *isa_name(Isa isa);

// In cpu/lanes/, LANES_NAME(f) is this compilation's own name for f, such as f_avx2_32.
#define LANES_PASTE(name, isa, bits) name##_##isa##_##bits
#define LANES_EXPAND(name, isa, bits) LANES_PASTE(name, isa, bits)
#define LANES_NAME(name) LANES_EXPAND(name, LANES_ISA, REAL_BITS)

// LANES_ALL(f) lists all those names, for a declaration. LANES_TABLE(f) fills a table[ISA_COUNT][2] with
// their addresses, single precision first.
#if defined(__x86_64__) && !defined(ONLY_BASELINE)
#define LANES_ALL(f) f##_baseline_32, f##_baseline_64, f##_avx2_32, f##_avx2_64, f##_avx512_32, f##_avx512_64
#define LANES_TABLE(f)                                                                                       \
    {&f##_baseline_32, &f##_baseline_64}, {&f##_avx2_32, &f##_avx2_64}, {                                    \
        &f##_avx512_32, &f##_avx512_64                                                                       \
    }
#else
#define LANES_ALL(f) f##_baseline_32, f##_baseline_64
#define LANES_TABLE(f)                                                                                       \
    { &f##_baseline_32, &f##_baseline_64 }
#endif
