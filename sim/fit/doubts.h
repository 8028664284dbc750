// The warnings of a finished fit.
#pragma once

#include "sim/fit/covariance.h"
#include "sim/fit/fit.h"

// Of parameters at an end of their range or not determined, and of strongly correlated pairs.
void warn_of_parameters(Fit *fit, const Position *position, const Covariance *covariance);
// Of another minimum, if it is nearly as good as the best and lies outside its errors.
void warn_of_rival(Fit *fit, const Candidate *best, const Candidate *rival, const Covariance *covariance);
// From residual_over_noise and residual_has_faint_pattern.
void warn_of_residual(Fit *fit, double excess, bool has_pattern);
// `explained` is the fall in χ² from the offset and the background alone.
void warn_of_chance(Fit *fit, double explained);
