// How narrow a line can be along the first source of slow noise, in units of its σ.
#pragma once

#include "kernels/plan.h"

// Each holds for the whole plan.
typedef struct {
    double narrowest;    // a bound on the half width; 0 where none is known
    double usual;        // what dephasing and the duration suggest, which only says where to begin
    double widest_panel; // a wider one could hide a line that has no tails
} LineWidths;

LineWidths line_widths(const Plan *plan);
