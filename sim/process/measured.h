// A measured map or curve in memory. Reading one from a file is left to the layers above the core.
#pragma once

#include "sim/process/field.h"

enum { MAX_MEASURED_POINTS = 1 << 24 };

// All zeros is an empty map, which may be freed.
typedef struct {
    Grid grid; // x and, unless it is a curve, y. Both rise strictly, are listed, and have the file's names
    char name[128], unit[16]; // of the values
    double *real;             // x is fastest. NaN where a point is missing, and never infinite
    double *imaginary;        // NULL for real values; NaN at the same points
} Measured;

// Makes room for the axes' values, and for points that are all missing. A curve has 0 rows.
bool measured_create(Measured *map, size_t columns, size_t rows, bool is_complex, Error *error);
bool measured_copy(const Measured *map, Measured *copy, Error *error);
void measured_free(Measured *map);

static inline size_t measured_points(const Measured *map) {
    return grid_frame_points(&map->grid);
}
size_t measured_missing_points(const Measured *map);

// Keeps the points from one end to the other, in either order, along AXIS_X or AXIS_Y. Fails if none is left.
bool measured_crop(Measured *map, int axis, double from, double to, Error *error);

// A line in the complex plane: z is shown as Re[(z − origin) · conj(direction)].
typedef struct {
    double origin[2], direction[2]; // real and imaginary parts; the direction's modulus is 1
} Projection;

// For complex values, their principal axis through their mean, directed so that the point farthest along it
// is positive. For real values, the real axis through 0, which changes nothing.
Projection measured_projection(const Measured *map);

// Of a difference between two values, such as a gain or a residual.
static inline double project_difference(Projection onto, double real, double imaginary) {
    return real * onto.direction[0] + imaginary * onto.direction[1];
}

static inline double project_value(Projection onto, double real, double imaginary) {
    return project_difference(onto, real - onto.origin[0], imaginary - onto.origin[1]);
}

// The values as they are shown, in an array of measured_points.
void measured_project(const Measured *map, double *shown);
