// What one `process` step does to the axes.
#pragma once

#include "sim/process/field.h"
#include "sim/process/steps.h"

// Changes the grid into the one after the step, or says why the step makes no sense on it.
// For a crop or a cut, `first` gets the indices along x and y of the first point kept.
bool step_grid(const ProcessStep *step, Grid *grid, size_t first[2], Error *error);

// The distance between an evenly spaced axis's points, of which there are at least two. It is positive.
double axis_spacing(const GridAxis *axis);

// Whether a crop keeps a point. Those of a listed axis need not be neighbours.
bool crop_keeps(const GridAxis *axis, uint32_t index, const double span[2]);
