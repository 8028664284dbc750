// The populations that a figure of a model's trace shows, since only so many curves can be told apart.
#pragma once

#include "kernels/trace.h"

enum { MOST_DRAWN_LEVELS = 8 };

typedef struct {
    bool has_column[MAX_TRACE_COLUMNS];
} DrawnLevels;

// Those whose populations rise highest; of equal ones, the lower levels.
DrawnLevels fullest_levels(const Trace *trace);
