// The master equation's value for any duration, of the qubit or a model: one period's map by extrapolated
// midpoint steps in long double, and its powers. The plain integrators step through every period instead.
#pragma once

#include "kernels/tile.h"

// `step_error` bounds each step's error, and may be as small as 3e-17. NaN where the value cannot be had: a
// steady state that is damped and not unique, or too slow to tell from such a one, or too many steps.
double plain_map_value(const Plan *plan, MapPoint at, double step_error);
