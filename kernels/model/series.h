// A function on [−1, 1] as a polynomial through its values at the Chebyshev nodes.
#pragma once

#include "kernels/math/lanes.h"
#include "kernels/model/bounds.h"

// The analyser cannot tell how the form's sizes relate, and so sees reads past what was written.
// NOLINTBEGIN(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)

typedef struct {
    double chebyshev[SERIES_LENGTH];
} ChebyshevSeries;

// cos(π(j + ½)/12). None is at an end, where a corner may be.
LANEWISE double series_node(int j) {
    const double upper[SERIES_LENGTH / 2] = {0.99144486137381041114, 0.92387953251128675613,
                                             0.79335334029123516458, 0.60876142900872063942,
                                             0.38268343236508977173, 0.13052619222005159155};
    return j < SERIES_LENGTH / 2 ? upper[j] : -upper[SERIES_LENGTH - 1 - j];
}

// Tₘ(node)·2/12, to multiply a sample by.
LANEWISE void series_weights(double node, double *weight) {
    weight[0] = 2.0 / SERIES_LENGTH;
    weight[1] = node * weight[0];
    UNROLLED
    for (int m = 2; m < SERIES_LENGTH; m++)
        weight[m] = 2 * node * weight[m - 1] - weight[m - 2];
    weight[0] /= 2;
}

LANEWISE ChebyshevSeries series_constant(double value) {
    ChebyshevSeries series = {{value}};
    return series;
}

// |c₁₀| + |c₁₁|, which stands for the error of the fit.
LANEWISE double series_tail(const ChebyshevSeries *series) {
    return fabs(series->chebyshev[SERIES_LENGTH - 2]) + fabs(series->chebyshev[SERIES_LENGTH - 1]);
}

// Σ|cₘ| over m ≥ 1: how far the function can stray from c₀.
LANEWISE double series_swing(const ChebyshevSeries *series) {
    double swing = 0;
    UNROLLED
    for (int m = 1; m < SERIES_LENGTH; m++)
        swing += fabs(series->chebyshev[m]);
    return swing;
}

// (Σm⁴|cₘ|/Σ|cₘ|)^¼ over m ≥ 1: the frequency of a cosine that would be about as hard to follow. A swing
// below `negligible` counts little.
LANEWISE double series_frequency(const ChebyshevSeries *series, double negligible) {
    double moment = 0;
    UNROLLED
    for (int m = 1; m < SERIES_LENGTH; m++)
        moment += m * m * m * m * fabs(series->chebyshev[m]);
    return sqrt(sqrt(moment / (series_swing(series) + negligible)));
}

// The coefficients of 1, u, u²…, by Clenshaw's recurrence on polynomials.
LANEWISE void series_powers(const ChebyshevSeries *series, double *power) {
    double next[SERIES_LENGTH] = {0}, after[SERIES_LENGTH] = {0};
    UNROLLED
    for (int m = SERIES_LENGTH - 1; m >= 0; m--) {
        UNROLLED
        for (int i = SERIES_LENGTH - 1 - m; i >= 0; i--) {
            double term = (i ? (m ? 2 : 1) * next[i - 1] : series->chebyshev[m]) - after[i];
            after[i] = next[i];
            next[i] = term;
        }
    }
    UNROLLED
    for (int i = 0; i < SERIES_LENGTH; i++)
        power[i] = next[i];
}

#define NO_CROSSING 2.0
#define CROSSING_UNKNOWN 3.0

// Going from 0 towards `end` (±1), the first place where sign · polynomial falls to −margin. Each stride is
// the longest that the curvature allows, so no dip is passed over.
LANEWISE_CALLED double polynomial_crossing(const double *power, double sign, double margin, double end) {
    enum { MOST_STRIDES = 400 };
    double curvature = DBL_MIN, u = 0;
    for (int m = 2; m < SERIES_LENGTH; m++)
        curvature += m * (m - 1) * fabs(power[m]);
    ROLLED
    for (int strides = 0; strides < MOST_STRIDES; strides++) {
        double value = 0, slope = 0;
        UNROLLED
        for (int m = SERIES_LENGTH - 1; m >= 0; m--) {
            slope = slope * u + value;
            value = value * u + power[m];
        }
        double height = fmax(sign * value + margin, 0.0), rise = sign * end * slope;
        double root = hypot(rise, sqrt(2 * height) * sqrt(curvature));
        double stride = rise > 0 ? (root + rise) / curvature : 2 * height / (root - rise);
        if (!(stride > DBL_EPSILON))
            return u;
        u += end * stride;
        if (fabs(u) > 1)
            return NO_CROSSING;
    }
    return CROSSING_UNKNOWN;
}

// The share of an interval that lies before a zero of the series: 1 where it has none, and 0 where that is
// unclear. A zero counts only if the series passes it by more than its noise, so one at an end is not found
// again.
LANEWISE_CALLED double share_before_zero(ChebyshevSeries series, double noise, double least_share) {
    if (!(series_tail(&series) <= noise))
        return 0;
    double power[SERIES_LENGTH];
    series_powers(&series, power);
    double sign = power[0] < 0 ? -1 : 1;
    ROLLED
    for (int end = -1; end <= 1; end += 2) {
        double crossing = polynomial_crossing(power, sign, 2 * noise, end);
        if (crossing == NO_CROSSING)
            continue;
        double share = (1 + polynomial_crossing(power, sign, 0, end)) / 2;
        if (crossing == CROSSING_UNKNOWN || share > 1)
            return 0;
        if (share > least_share && share < 1 - least_share)
            return share;
    }
    return 1;
}

// NOLINTEND(clang-analyzer-core.CallAndMessage,clang-analyzer-core.Undefined*,clang-analyzer-core.uninit*)
