// The terms of a fit that enter linearly, and so need no search:
//
//     data = gain · theory + offset + background + residual
//
// `theory` is a scene's values after `process`, at the data's points. The background has a mean of zero.
#pragma once

#include "sim/fit/background.h"
#include "sim/process/measured.h"
#include "sim/scene/fit_settings.h"

// For complex data, all three are of the projection (measured_projection).
typedef struct {
    double gain, offset;
    double rms; // of the residual
} LinearTerms;

// Uses the settings' background and loss. `model` gets gain · theory + offset + background at every point,
// and `residual` the data less that, with NaN where a point is missing. Both are projected, and may be NULL.
bool linear_terms_solve(const Measured *data, const FitSettings *settings, const double *theory,
                        LinearTerms *terms, double *model, double *residual, Error *error);

// The data made ready for many theories. Its arrays hold the real parts, and then any imaginary parts.
typedef struct {
    const Measured *data;
    size_t points, present; // all of them, and those that are not missing
    int parts;              // 1, or 2 for complex data
    Loss loss;
    double *weight; // of each point: 0 where it is missing, and below 1 where the robust loss doubts it
    Background background;
    double *signal; // the data less its own offset and background
    double signal_squares;
} Regression;

// The data must outlive it. It needs regression_free even if this fails.
bool regression_create(Regression *regression, const Measured *data, const FitSettings *settings,
                       Error *error);
void regression_free(Regression *regression);

static inline size_t regression_numbers(const Regression *regression) {
    return regression->points * (size_t)regression->parts;
}

typedef struct {
    double gain[2]; // real and imaginary
    double squares; // Σ weight · |residual|²
} Match;

// Takes the offset and the background out of `theory` in place, and finds the gain. Without `residual` it is
// quicker, but `squares` is then only good to 10⁻¹⁵ of the signal's. Threads may call it at once.
Match regression_match(const Regression *regression, double *theory, double *residual);

// For the robust loss: matches and gives the points Huber's weights in turn, until those settle.
bool regression_reweigh(Regression *regression, const double *theory, Error *error);
