// The errors of a fit, allowing for residuals that are correlated along a row and from one row to the next.
#pragma once

#include "sim/fit/descent.h"

typedef struct {
    double of_shares[MAX_FREE_PARAMETERS][MAX_FREE_PARAMETERS];
    double gain_error, offset_error;
    double widening; // the middle one of the free parameters' variances over those for independent points
} Covariance;

// From a descent over all `count` free parameters. One that the data says nothing of gets a standard error of
// a thousand times its range.
bool covariance_find(const Regression *regression, const Descent *descent, int count, Covariance *covariance,
                     Error *error);
