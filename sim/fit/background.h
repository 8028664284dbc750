// The part of a map that an offset and a background can explain, by weighted least squares.
#pragma once

#include "sim/process/field.h"

typedef struct {
    size_t columns, rows, points;
    unsigned kinds;                     // BACKGROUND_ROWS and so on
    const double *at[2];                // the grid's x and y
    const double *weight;               // of each point, with 0 for a missing one
    double *row_weight, *column_weight; // their sums
    double total_weight;
    bool even;        // all the weights are the same
    int slope_count;  // of those that the rows and columns do not explain already
    double *slope[2]; // orthonormal, and with nothing of the offsets in them
} Background;

// The grid must outlive it. It needs background_free even if this fails, and background_weigh before use.
bool background_create(Background *background, const Grid *grid, unsigned kinds, Error *error);
void background_free(Background *background);

// Call it again whenever the weights, which stay the caller's, have changed.
void background_weigh(Background *background, const double *weight);

// Subtracts the best offset and background, at missing points too. Threads may call it at once.
void background_remove(const Background *background, double *values);

// The numbers that it fits, the offset included.
size_t background_terms(const Background *background);

// Σ weight · a · b.
double weighted_dot(const double *weight, const double *a, const double *b, size_t count);
