// Lobatto's rule on one panel of the noise, and the estimate of its error. Lengths are in units of σ.
#pragma once

#include <math.h>

#include "kernels/noise/line_width.h"

BEGIN_C

enum { PANEL_NODES = 16, NULL_RULES = 4 };

// Lines that hide between nodes are taken to be at least this far apart.
#define HIDDEN_LINE_SPACING 0.0625
// Of a line's height. Smaller tails cannot be told from the rounding of doubles.
#define FAINTEST_TAIL 1e-12

typedef struct {
    double place[PANEL_NODES];            // from 0 to 1, both included, so that no jump can hide at an end
    double weight[PANEL_NODES];           // they add up to 1
    double null[NULL_RULES][PANEL_NODES]; // give the highest coefficients in orthonormal polynomials

    double reach;         // the noise is followed so far on each side
    double cut_off_error; // what that may cost
    double budget;        // for the panels' errors
    double height;        // that a line may have
    bool relative;        // errors count against the value, whose size also stands for `height`
    LineWidths lines;
} Quadrature;

// For the plan's first source.
Quadrature quadrature_of(const Plan *plan);
// Gives a plan of nodes its share of the tolerance, and its precision.
void suit_to_quadrature(Plan *inner, const Quadrature *rule);

typedef struct {
    double value, error;
} NoiseMean;

PORTABLE double gaussian(double z) {
    return 0.3989422804014327 * exp(-0.5 * z * z);
}

// What errors are measured in, on a panel whose values are `stride` apart.
PORTABLE double panel_unit(const Quadrature *rule, const double *value, size_t stride) {
    double size = rule->relative ? 0 : 1;
    for (size_t j = 0; rule->relative && j < PANEL_NODES; j++)
        size += rule->weight[j] * fabs(value[j * stride]);
    return size;
}

// Of the mean over the panel. D, the size of the highest coefficients, bounds what a jump or a corner costs.
// A line Hγ²/(γ² + δ²) between nodes shows only its tails, so its area is of the order √D: with g = 2γ/width,
// the error is below exp(−15g)·min(0.8√(DH), 0.4·D/g), wherever the line lies.
PORTABLE double panel_error(const Quadrature *rule, const double *value, size_t stride, double width) {
    double squares = 0;
    for (int k = 0; k < NULL_RULES; k++) {
        double coefficient = 0;
        for (size_t j = 1; j < PANEL_NODES; j++)
            coefficient += rule->null[k][j] * (value[j * stride] - value[0]);
        squares += coefficient * coefficient;
    }
    double height = rule->relative ? panel_unit(rule, value, stride) : rule->height;
    if (width > rule->lines.widest_panel)
        return height;
    double size = sqrt(squares), g = 2 * rule->lines.narrowest / width;
    if (size < FAINTEST_TAIL * height)
        return size;
    double hidden =
        0.8 * sqrt(size * height) * (width < HIDDEN_LINE_SPACING ? width / HIDDEN_LINE_SPACING : 1);
    hidden = exp(-15 * g) * (g * hidden > 0.4 * size ? 0.4 * size / g : hidden);
    return hidden > size ? hidden : size;
}

// The Gaussian's weight of each node of the panel from `low` on.
PORTABLE void panel_weights(const Quadrature *rule, double low, double width, double *weight) {
    for (int j = 0; j < PANEL_NODES; j++)
        weight[j] = width * rule->weight[j] * gaussian(low + width * rule->place[j]);
}

// From sums with those weights: of the values, of the panels' errors, and of 1.
PORTABLE NoiseMean noise_mean(const Quadrature *rule, double values, double errors, double mass) {
    NoiseMean mean = {values / mass, errors == 0 ? 0 : errors / (rule->relative ? fabs(values) : mass)};
    return mean;
}

END_C
