// Cuts an axis into runs, and chooses each one's nodes among its own points.
#pragma once

#include "kernels/patches/layout.h"

// The radians by which the motion over a span changes from the middle of the axis to an end.
double axis_bandwidth(const PatchLayout *layout, int axis);
// About so many runs of so many nodes follow such a bandwidth, to the layout's error.
double runs_for_bandwidth(const PatchLayout *layout, double bandwidth, double points);
double nodes_for_bandwidth(const PatchLayout *layout, double bandwidth);

// Fills the axis's runs and stencils, for pieces of at most that share of the span. False where memory runs
// out.
bool cut_axis(PatchLayout *layout, int axis, double piece);
