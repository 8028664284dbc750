#pragma once

#include "kernels/trace.h"

// As trace_compute, for a plan with `by_propagator`.
bool propagator_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                      Error *error);
