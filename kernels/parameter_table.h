// Where a solver finds a parameter that changes from point to point, in an array of numbers on its device.
#pragma once

#include "kernels/tile.h"

// It has an entry for each point of the axes that the parameter follows, with x fastest.
typedef struct {
    uint64_t offset;
    uint32_t count;
    uint32_t axes;             // FOLLOWS_X and so on; 0 where the parameter never changes
    uint32_t stride[MAX_AXES]; // 0 along the other axes
} ParameterTable;

enum { FOLLOWS_X = 1 << AXIS_X, FOLLOWS_Y = 1 << AXIS_Y, FOLLOWS_Z = 1 << AXIS_Z };

PORTABLE uint64_t parameter_entry(const ParameterTable *table, PointIndex at) {
    return table->offset +
           (at.along[AXIS_X] * table->stride[AXIS_X] + at.along[AXIS_Y] * table->stride[AXIS_Y] +
            at.along[AXIS_Z] * table->stride[AXIS_Z]);
}
