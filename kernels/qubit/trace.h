#pragma once

#include "kernels/trace.h"

// trace_compute for the built-in qubit.
bool qubit_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                 Error *error);

// Gives a sample of such a trace another Bloch vector, which may be longer than 1.
void qubit_trace_set_state(Trace *trace, uint32_t sample, double x, double y, double z);
