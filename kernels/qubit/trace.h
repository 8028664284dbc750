#pragma once

#include "kernels/trace.h"

// trace_compute for the built-in qubit.
bool qubit_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                 Error *error);
