// Finds the loops of a sweep among columns, by the grid that their levels make.
#pragma once

#include "sim/measured/column.h"

#define LEAST_FILLING 0.05 // of a grid's cells, below which the points are taken to be scattered

// How the points fall on the grid of two columns. All zero where it is nearly empty.
typedef struct {
    size_t points, filled; // points that have both coordinates, and cells that have any point
    double evenness;       // 1 where every cell has as many points; with no repeats, the share that is filled
} Filling;

// Ranks both columns, and leaves them with the groupings that make the best grid.
Filling loops_settle(Column *x, Column *y);

// The two candidates that were most clearly swept, one inside the other. `given` is NULL, or must be one of
// the two. They are left settled.
bool loops_find(Column *const *candidates, size_t count, Column *given, Column **inner, Column **outer);

// Whether a column tells apart the points that share a cell of x and y, which are settled.
bool is_third_loop(Column *column, const Column *x, const Column *y, Filling filling);
