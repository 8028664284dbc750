// The span of values along one side of a plot or a colour bar.
#pragma once

#include "sim/process/field.h"

typedef struct {
    double from, to; // at the left or bottom, and at the right or top; they differ, and either may be larger
    bool logarithmic;
} Range;

// 0 at `from` and 1 at `to`. A logarithmic range puts what is not positive infinitely far past its small end.
double range_fraction(Range range, double value);
double range_value(Range range, double fraction);

// Longer at each end by a share of its length.
Range range_widen(Range range, double share);

// From the first point to the last; of a listed axis, from the least to the greatest.
Range range_of_points(const GridAxis *axis);
// From the outer edge of the first cell to that of the last, each of which is centred on its point.
Range range_of_cells(const GridAxis *axis);

// The least, the greatest and the least positive of some finite values.
typedef struct {
    double low, high, lowest_positive;
} Bounds;

Bounds bounds_empty(void);
// Skips what is not finite.
void bounds_include(Bounds *bounds, const double *values, size_t count);
// From low to high, widened where they are equal or there were no values. At most four decades if
// logarithmic.
Range range_of_bounds(Bounds bounds, bool logarithmic);
