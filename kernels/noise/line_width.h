// How narrow a line can be along the first source of slow noise, in units of its σ.
#pragma once

#include "kernels/plan.h"

// As in Quadrature. Each holds for the whole plan.
typedef struct {
    double narrowest, widest_panel;
} LineWidths;

LineWidths line_widths(const Plan *plan);
