#include "render/figure/range.h"

#include <float.h>
#include <math.h>

// Halved, so that the difference of two is finite.
static double straighten(Range range, double value) {
    return !range.logarithmic ? value / 2 : value <= 0 ? -HUGE_VAL : log(value);
}

double range_fraction(Range range, double value) {
    double from = straighten(range, range.from);
    return (straighten(range, value) - from) / (straighten(range, range.to) - from);
}

double range_value(Range range, double fraction) {
    double from = straighten(range, range.from), at = from + fraction * (straighten(range, range.to) - from);
    return range.logarithmic ? exp(at) : 2 * at;
}

static Range around(double value, bool logarithmic) {
    if (logarithmic)
        return (Range){value / 2, value * 2, true};
    double reach = fabs(value) > DBL_MIN ? fabs(value) / 10 : 0.5;
    return (Range){value - reach, value + reach, false};
}

Range range_widen(Range range, double share) {
    return (Range){range_value(range, -share), range_value(range, 1 + share), range.logarithmic};
}

Range range_of_points(const GridAxis *axis) {
    AxisEnds ends = grid_ends(axis);
    Range range = {ends.first, ends.last, axis->logarithmic};
    return range.from == range.to ? around(range.from, range.logarithmic) : range;
}

static Range range_of_listed_cells(const GridAxis *axis) {
    const AxisEnds ends = grid_ends(axis);
    if (ends.first == ends.last)
        return around(ends.first, false);
    double second = ends.last, last_but_one = ends.first;
    for (const double *at = axis->at; at < axis->at + axis->points; at++) {
        second = *at > ends.first ? fmin(second, *at) : second;
        last_but_one = *at < ends.last ? fmax(last_but_one, *at) : last_but_one;
    }
    return (Range){ends.first - (second / 2 - ends.first / 2), ends.last + (ends.last / 2 - last_but_one / 2),
                   false};
}

Range range_of_cells(const GridAxis *axis) {
    if (axis->listed)
        return range_of_listed_cells(axis);
    return range_widen(range_of_points(axis), axis->points > 1 ? 0.5 / (axis->points - 1) : 0);
}

Bounds bounds_empty(void) {
    return (Bounds){HUGE_VAL, -HUGE_VAL, HUGE_VAL};
}

void bounds_include(Bounds *bounds, const double *values, size_t count) {
    Bounds found = *bounds;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (!isfinite(value))
            continue;
        found.low = value < found.low ? value : found.low;
        found.high = value > found.high ? value : found.high;
        found.lowest_positive = value > 0 && value < found.lowest_positive ? value : found.lowest_positive;
    }
    *bounds = found;
}

Range range_of_bounds(Bounds bounds, bool logarithmic) {
    const double four_decades = 1e-4, rounding_noise = 1e-13;
    if (!(bounds.low <= bounds.high) || (logarithmic && bounds.high < DBL_MIN))
        return (Range){logarithmic ? four_decades : 0, 1, logarithmic};
    double low = logarithmic ? fmax(bounds.lowest_positive, four_decades * bounds.high) : bounds.low;
    bool flat = bounds.high - low <= fmax(rounding_noise * fabs(low), DBL_MIN);
    return flat ? around(bounds.high, logarithmic) : (Range){low, bounds.high, logarithmic};
}
