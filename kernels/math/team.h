// Threads that work on one point together, and how any thread reports to the host.
// On processors a team is one thread, and no other shares its report.
#pragma once

#include "kernels/math/lanes.h"

typedef struct {
    int rank, size; // on the GPU, a power of two up to a warp, or a whole block
} Team;

// NOLINTBEGIN(bugprone-macro-parentheses): `index` is a name that is declared
#define FOR_EACH_OF(team, index, count)                                                                      \
    ROLLED for (int index = (team).rank; (index) < (count); (index) += (team).size)
// NOLINTEND(bugprone-macro-parentheses)

LANEWISE void team_wait(Team team) {
#ifdef __CUDACC__
    if (team.size > 32)
        __syncthreads();
    else
        __syncwarp(0xffffffffu >> (32 - team.size) << (threadIdx.x % 32 - team.rank));
#else
    (void)team;
#endif
}

// Whether this call raised it.
LANEWISE bool report_raise(uint64_t *field, uint64_t value) {
    if (*field >= value)
        return false;
#ifdef __CUDACC__
    return atomicMax((unsigned long long *)field, value) < value;
#else
    *field = value;
    return true;
#endif
}

// Doubles that are not negative have the order of their bits.
LANEWISE void report_raise_double(uint64_t *field, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    report_raise(field, bits);
}
