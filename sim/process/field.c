#include "sim/process/field.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *axis_key(int axis) {
    return axis == AXIS_X ? "x" : axis == AXIS_Y ? "y" : "z";
}

Grid grid_copy(const Grid *grid) {
    Grid copy = *grid;
    for (int a = 0; a < MAX_AXES; a++) {
        size_t bytes = grid->axis[a].points * sizeof(double);
        if (grid_has_axis(grid, a) && (copy.axis[a].at = malloc(bytes)))
            memcpy(copy.axis[a].at, grid->axis[a].at, bytes);
        copy.lacks_memory |= grid_has_axis(grid, a) != grid_has_axis(&copy, a);
    }
    return copy;
}

void grid_free(Grid *grid) {
    for (int a = 0; a < MAX_AXES; a++) {
        free(grid->axis[a].at);
        grid->axis[a].at = NULL;
    }
}

void grid_transpose(Grid *grid) {
    GridAxis x = grid->axis[AXIS_X];
    grid->axis[AXIS_X] = grid->axis[AXIS_Y];
    grid->axis[AXIS_Y] = x;
}

AxisEnds grid_ends(const GridAxis *axis) {
    AxisEnds ends = {axis->at[0], axis->at[axis->points - 1]};
    for (uint32_t i = 0; axis->listed && i < axis->points; i++)
        ends = (AxisEnds){fmin(ends.first, axis->at[i]), fmax(ends.last, axis->at[i])};
    return ends;
}

static double distance(const GridAxis *axis, uint32_t index, double value) {
    double ratio = value / axis->at[index];
    return axis->logarithmic && ratio > 0 ? fabs(log(ratio)) : fabs(value - axis->at[index]);
}

uint32_t grid_nearest(const GridAxis *axis, double value) {
    uint32_t nearest = 0;
    for (uint32_t i = 1; i < axis->points; i++)
        if (distance(axis, i, value) < distance(axis, nearest, value))
            nearest = i;
    return nearest;
}
