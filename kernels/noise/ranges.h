// Where slow noise may take the parameters.
#pragma once

#include "kernels/error.h"
#include "kernels/slow_noise.h"

// Refuses a plan whose noise would leave a parameter's range, or a solver's limits, within GUARANTEED_SIGMAS.
// It looks at the ends and the middle of each axis, and at the parameters' extremes.
bool noise_check_limits(const Plan *plan, Error *error);

// Checks every point of `inner`, which was made from the plan.
bool check_inner_ranges(const Plan *plan, const Plan *inner, Error *error);

// Whether a plan with no axes, which was made from the plan, is in range and within the solvers' limits.
bool point_is_allowed(const Plan *plan, const Plan *point);

// How far the first source goes from a point, in σ: `reach`, which has the sign of the side, unless it is cut
// off.
bool noise_reach(const Plan *plan, const double *parameter, double *reach, Error *error);

// Calls `visit` at the points of noise_check_limits, with the parameters there. False where that stopped it.
bool visit_outstanding_points(const Plan *plan, bool (*visit)(void *context, const double *parameter),
                              void *context);
