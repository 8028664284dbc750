#include "sim/process/measured.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static double *missing_values(size_t count) {
    double *values = malloc(count * sizeof *values);
    for (size_t i = 0; values && i < count; i++)
        values[i] = NAN;
    return values;
}

bool measured_create(Measured *map, size_t columns, size_t rows, bool is_complex, Error *error) {
    *map = (Measured){0};
    size_t points[MAX_AXES] = {columns, rows ? rows : 1, 1};
    if (columns == 0)
        return error_set(error, STATUS_BAD_INPUT, "the data has no points");
    if (columns > MAX_MEASURED_POINTS / points[AXIS_Y])
        return error_set(error, STATUS_BAD_INPUT,
                         "the data has %zu by %zu points, and the limit is %d in all", columns,
                         points[AXIS_Y], MAX_MEASURED_POINTS);
    bool whole = true;
    for (int a = 0; a < MAX_AXES; a++) {
        GridAxis *axis = &map->grid.axis[a];
        axis->points = (uint32_t)points[a];
        axis->listed = a == AXIS_X || (a == AXIS_Y && rows > 0);
        if (axis->listed)
            whole = (axis->at = missing_values(points[a])) && whole;
    }
    map->real = missing_values(measured_points(map));
    map->imaginary = is_complex ? missing_values(measured_points(map)) : NULL;
    if (whole && map->real && (map->imaginary || !is_complex))
        return true;
    measured_free(map);
    return error_out_of_memory(error);
}

static double *copy_values(const double *values, size_t count) {
    double *copy = values ? malloc(count * sizeof *copy) : NULL;
    return copy ? memcpy(copy, values, count * sizeof *copy) : NULL;
}

bool measured_copy(const Measured *map, Measured *copy, Error *error) {
    *copy = *map;
    copy->grid = grid_copy(&map->grid);
    copy->real = copy_values(map->real, measured_points(map));
    copy->imaginary = copy_values(map->imaginary, measured_points(map));
    if (!copy->grid.lacks_memory && !copy->real == !map->real && !copy->imaginary == !map->imaginary)
        return true;
    measured_free(copy);
    return error_out_of_memory(error);
}

void measured_free(Measured *map) {
    grid_free(&map->grid);
    free(map->real);
    free(map->imaginary);
    *map = (Measured){0};
}

size_t measured_missing_points(const Measured *map) {
    size_t missing = 0;
    for (size_t i = 0; i < measured_points(map); i++)
        missing += isnan(map->real[i]) != 0;
    return missing;
}

bool measured_crop(Measured *map, int axis, double from, double to, Error *error) {
    if (!grid_has_axis(&map->grid, axis))
        return error_set(error, STATUS_BAD_INPUT, "the data has no %s axis", axis_key(axis));
    GridAxis *along = &map->grid.axis[axis];
    // An end that is typed as it is printed keeps its point, though the file has it in single precision.
    double least = along->at[0], greatest = along->at[along->points - 1];
    double slack = fmin(1e-7 * fmax(fabs(least), fabs(greatest)), 1e-3 * (greatest - least) / along->points);
    size_t width = map->grid.axis[AXIS_X].points;
    uint32_t first[2] = {0, 0}, end[2] = {map->grid.axis[AXIS_X].points, map->grid.axis[AXIS_Y].points};
    while (first[axis] < end[axis] && !(along->at[first[axis]] >= fmin(from, to) - slack))
        first[axis]++;
    while (first[axis] < end[axis] && !(along->at[end[axis] - 1] <= fmax(from, to) + slack))
        end[axis]--;
    if (first[axis] == end[axis])
        return error_set(error, STATUS_BAD_INPUT,
                         "no point is left, since the data's %s runs from %.9g to %.9g", axis_key(axis),
                         least, greatest);

    size_t kept = end[AXIS_X] - first[AXIS_X];
    double *parts[] = {map->real, map->imaginary};
    for (int part = 0; part < 2 && parts[part]; part++)
        for (size_t row = first[AXIS_Y]; row < end[AXIS_Y]; row++)
            memmove(parts[part] + (row - first[AXIS_Y]) * kept, parts[part] + row * width + first[AXIS_X],
                    kept * sizeof(double));
    along->points = end[axis] - first[axis];
    memmove(along->at, along->at + first[axis], along->points * sizeof(double));
    return true;
}

Projection measured_projection(const Measured *map) {
    Projection onto = {.direction = {1, 0}};
    size_t count = measured_points(map), present = map->imaginary ? count - measured_missing_points(map) : 0;
    if (present == 0)
        return onto;
    const double *re = map->real, *im = map->imaginary;
    for (size_t i = 0; i < count; i++)
        if (!isnan(re[i])) {
            onto.origin[0] += re[i] / (double)present;
            onto.origin[1] += im[i] / (double)present;
        }

    // The principal axis lies at half the argument of Σ (z − mean)².
    double square[2] = {0, 0};
    for (size_t i = 0; i < count; i++)
        if (!isnan(re[i])) {
            double x = re[i] - onto.origin[0], y = im[i] - onto.origin[1];
            square[0] += x * x - y * y;
            square[1] += 2 * x * y;
        }
    double angle = isfinite(square[0] + square[1]) ? atan2(square[1], square[0]) / 2 : 0, farthest = 0;
    onto.direction[0] = cos(angle);
    onto.direction[1] = sin(angle);

    for (size_t i = 0; i < count; i++) {
        double shown = project_value(onto, re[i], im[i]);
        farthest = fabs(shown) > fabs(farthest) ? shown : farthest;
    }
    for (int part = 0; part < 2 && farthest < 0; part++)
        onto.direction[part] = -onto.direction[part];
    return onto;
}

void measured_project(const Measured *map, double *shown) {
    Projection onto = measured_projection(map);
    for (size_t i = 0; i < measured_points(map); i++)
        shown[i] = map->imaginary ? project_value(onto, map->real[i], map->imaginary[i]) : map->real[i];
}
