// Threads that work on one point together, and how any thread reports to the host.
// On processors a team is one thread, and no other shares its report.
#pragma once

#include "kernels/math/lanes.h"
#include "kernels/model/batch.h"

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
    return atomicMax(field, value) < value;
#else
    *field = value;
    return true;
#endif
}

// Doubles that are not negative have the order of their bits.
LANEWISE void report_error_estimate(const Batch *batch, double estimate) {
    uint64_t bits;
    memcpy(&bits, &estimate, sizeof bits);
    report_raise(&batch->report->error_estimate, bits);
}

// Stops the point. `term` is one of the form's, where the fault has one. Returns false.
LANEWISE_CALLED bool report_fault(const Batch *batch, uint32_t point, FaultKind kind, int term, double time) {
    StageReport *report = batch->report;
    batch->evolutions[point].active = false;
    if (report_raise(&report->faulty, 1)) {
        report->fault = kind;
        report->fault_term = batch->form->effect[term].source;
        report->fault_point = point;
        report->fault_time = time;
    }
    return false;
}
