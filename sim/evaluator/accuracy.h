// The verdict on an error estimate, for the commands, the window and the library.
#pragma once

#include "kernels/error.h"
#include "kernels/plan.h"

// A NaN is not.
bool is_accurate(const Plan *plan, double error_estimate);

// Both fail with STATUS_INACCURATE, and say what to change. The message starts with `opening`, such as "the
// values are written".
bool check_accuracy(const Plan *plan, double error_estimate, const char *opening, Error *error);
bool check_trace_accuracy(const Plan *plan, double error_estimate, const char *opening, Error *error);
