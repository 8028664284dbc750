// A few points that stand for a whole plan, where its limits and its cost are judged.
#pragma once

#include "kernels/tile.h"

BEGIN_C

typedef struct {
    PointIndex at[18 + 2 * MAX_PARAMETERS];
    uint32_t count;
} PointSample;

// A few values of each axis, and the extremes of each of the parameters.
void sample_points(const Plan *plan, uint64_t parameters, PointSample *sample);

END_C
