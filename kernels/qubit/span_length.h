// How many points of a row may share one set of nodes.
#pragma once

#include "kernels/qubit/program.h"

typedef struct {
    uint32_t points; // 0 where each point must be integrated by itself
    double error;    // a bound on what interpolating adds to a leg's map
} SpanLength;

// No point remembers an error for more than `memory` periods.
SpanLength span_length(const Plan *plan, const Program *program, double memory);
