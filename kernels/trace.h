// One point followed through time, on the calling thread and in double precision.
#pragma once

#include "kernels/error.h"
#include "kernels/plan.h"

BEGIN_C

enum { MAX_TRACE_COLUMNS = 66 }; // of the largest model

// `channel` is "relaxation", "excitation", "dephasing" or a model's index. Jumps come by trajectory, then
// time.
typedef void (*JumpListener)(void *context, uint32_t trajectory, double time, const char *channel);

typedef struct {
    uint32_t samples;                        // evenly spaced from 0 to the end inclusive; at least 2
    uint32_t first_trajectory, trajectories; // with jumps, the ones to average
    JumpListener on_jump;                    // may be NULL
    void *context;
    void (*on_progress)(void *context, double done); // gets the share of the trajectories; may be NULL
} TraceRequest;

// The qubit's columns are time, p0, p1, sx, sy, sz, upper, epsilon, delta; a model's are time, p0, p1…,
// value. Times and energies are in the scene's own units.
typedef struct {
    uint32_t samples;
    int columns;
    const char *name[MAX_TRACE_COLUMNS];
    double *column[MAX_TRACE_COLUMNS];
    double error_estimate;
    uint32_t cautions; // see kernels/solver.h
} Trace;

// The plan has no axes. Its mode does not matter.
bool trace_compute(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                   Error *error);
void trace_free(Trace *trace);
// NULL where there is none of that name.
const double *trace_column(const Trace *trace, const char *name);

END_C
