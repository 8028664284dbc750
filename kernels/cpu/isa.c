#include "kernels/cpu/isa.h"

#include <stdlib.h>
#include <strings.h>

const char *isa_name(Isa isa) {
    static const char *const names[ISA_COUNT] = {"baseline", "AVX2", "AVX512"};
    return names[isa];
}

static Isa widest_isa(void) {
#if defined(__x86_64__) && !defined(ONLY_BASELINE)
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return ISA_BASELINE;
    bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                  __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    return avx512 ? ISA_AVX512 : ISA_AVX2;
#else
    return ISA_BASELINE;
#endif
}

Isa isa_in_use(void) {
    Isa widest = widest_isa();
    const char *wanted = getenv("QFRINGE_ISA");
    for (Isa isa = ISA_BASELINE; wanted && isa < widest; isa++)
        if (strcasecmp(wanted, isa_name(isa)) == 0)
            return isa;
    return widest;
}
