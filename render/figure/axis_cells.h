// The cells of an axis as they are drawn. Those of a listed axis are sorted, and meet halfway between points.
#pragma once

#include "render/figure/range.h"

typedef struct {
    uint32_t count;
    // Both are NULL where the cells are equal and in the order of their points.
    uint32_t *point; // of each cell
    double *edge;    // count + 1 of them, from 0 to 1 over range_of_cells
} AxisCells;

AxisCells cells_of_axis(const GridAxis *axis);
void axis_cells_free(AxisCells *cells);

static inline uint32_t cell_point(const AxisCells *cells, size_t cell) {
    return cells->point ? cells->point[cell] : (uint32_t)cell;
}

// The cell at a fraction of the way along the axis, from 0 to 1.
uint32_t cell_at(const AxisCells *cells, double fraction);

// Puts values, one for each point, in the order of the cells.
void axis_cells_sort(const AxisCells *cells, double *values);
