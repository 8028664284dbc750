#include "sim/field.h"

#include <glib.h>
#include <math.h>

Grid grid_of_scene(const Scene *scene) {
    Grid grid = {0};
    for (int a = 0; a < MAX_AXES; a++) {
        const Axis *swept = &scene->plan->axis[a];
        GridAxis *axis = &grid.axis[a];
        axis->points = swept->points;
        if (a >= scene->plan->axis_count)
            continue;
        const ParameterInfo *parameter = &scene->parameter[swept->parameter];
        g_strlcpy(axis->name, parameter->name, sizeof axis->name);
        g_strlcpy(axis->unit, unit_name(scene->units, parameter->kind), sizeof axis->unit);
        axis->logarithmic = swept->logarithmic;
        axis->at = g_new(double, axis->points);
        for (uint32_t i = 0; i < axis->points; i++)
            axis->at[i] = axis_value(swept, i);
    }
    return grid;
}

Grid grid_copy(const Grid *grid) {
    Grid copy = *grid;
    for (int a = 0; a < MAX_AXES; a++)
        copy.axis[a].at = g_memdup2(grid->axis[a].at, grid->axis[a].points * sizeof(double));
    return copy;
}

void grid_free(Grid *grid) {
    for (int a = 0; a < MAX_AXES; a++) {
        g_free(grid->axis[a].at);
        grid->axis[a].at = NULL;
    }
}

void grid_transpose(Grid *grid) {
    GridAxis x = grid->axis[AXIS_X];
    grid->axis[AXIS_X] = grid->axis[AXIS_Y];
    grid->axis[AXIS_Y] = x;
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
