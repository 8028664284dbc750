// Values on a grid of named axes.
#pragma once

#include "kernels/error.h"
#include "kernels/plan.h"

enum { MAX_NAME = 48 }; // of a parameter, with its zero byte

typedef struct {
    char name[MAX_NAME + 16]; // a parameter's, with k_ before it after a Fourier transform
    char unit[16];
    bool logarithmic;
    bool listed;     // the scene gave its values one by one, in any order and at any distances
    uint32_t points; // 1 for an absent axis
    double *at;      // the value at each point; NULL for an absent axis
} GridAxis;

// x is fastest. Frames always lie along axis[AXIS_Z], even where a cut has taken y away.
typedef struct {
    GridAxis axis[MAX_AXES];
    bool lacks_memory; // it ran out while the grid was made, so an axis is missing
} Grid;

// The arrays are in the host's memory or a GPU's, as the field's holder says.
typedef struct {
    Grid grid;
    double *values;
    double *errors; // standard errors, or NULL
} Field;

// "x", "y" or "z".
const char *axis_key(int axis);

static inline bool grid_is_whole(const Grid *grid, Error *error) {
    return !grid->lacks_memory || error_out_of_memory(error);
}
Grid grid_copy(const Grid *grid);
void grid_free(Grid *grid);
void grid_transpose(Grid *grid);

static inline bool grid_has_axis(const Grid *grid, int axis) {
    return grid->axis[axis].at != NULL;
}

static inline size_t grid_frame_points(const Grid *grid) {
    return (size_t)grid->axis[AXIS_X].points * grid->axis[AXIS_Y].points;
}

static inline size_t grid_points(const Grid *grid) {
    return grid_frame_points(grid) * grid->axis[AXIS_Z].points;
}

// The values at the axis's two ends as it is drawn. A listed one is drawn from its least to its greatest.
typedef struct {
    double first, last;
} AxisEnds;
AxisEnds grid_ends(const GridAxis *axis);

// The index of the point nearest to a value, as the axis is drawn.
uint32_t grid_nearest(const GridAxis *axis, double value);
