// Tells noise from what the theory has missed. Noise is taken to differ freely from a point to its neighbour,
// along one of the axes at least.
#pragma once

#include "sim/fit/linear_terms.h"

// Whether the residual holds more pattern than chance would. One below gain · theory_error holds none.
bool residual_leaves_pattern(const Regression *regression, const double *residual, Match match,
                             double theory_error);

// The residual's size over that of the noise in it, where the pattern is beyond doubt, and otherwise 1.
double residual_over_noise(const Regression *regression, const double *residual, Match match,
                           double theory_error);

// Whether a map's nearby rows are alike beyond chance, and its columns too. This finds a wide pattern that is
// too faint for the above. `scratch` has room for the residual.
bool residual_has_faint_pattern(const Regression *regression, const double *residual, Match match,
                                double theory_error, double *scratch);
