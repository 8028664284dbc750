#include "render/figure/axis_cells.h"

#include <glib.h>
#include <math.h>

static int compare_points(const void *a, const void *b, void *at) {
    double first = ((const double *)at)[*(const uint32_t *)a],
           second = ((const double *)at)[*(const uint32_t *)b];
    return (first > second) - (first < second);
}

// Points of one value share their cell in equal parts.
static void place_edges(AxisCells *cells, const GridAxis *axis) {
    const Range range = range_of_cells(axis);
    const uint32_t *point = cells->point;
    cells->edge[0] = 0;
    for (uint32_t first = 0, end = 0; first < cells->count; first = end) {
        while (end < cells->count && axis->at[point[end]] == axis->at[point[first]])
            end++;
        double low = cells->edge[first],
               high = end < cells->count
                          ? range_fraction(range, axis->at[point[first]] / 2 + axis->at[point[end]] / 2)
                          : 1;
        for (uint32_t cell = first + 1; cell <= end; cell++)
            cells->edge[cell] = high - (high - low) * (end - cell) / (end - first);
    }
}

AxisCells cells_of_axis(const GridAxis *axis) {
    AxisCells cells = {.count = axis->points};
    if (!axis->listed)
        return cells;
    cells.point = g_new(uint32_t, cells.count);
    cells.edge = g_new(double, cells.count + 1);
    for (uint32_t i = 0; i < cells.count; i++)
        cells.point[i] = i;
    g_qsort_with_data(cells.point, (int)cells.count, sizeof *cells.point, compare_points, axis->at);
    place_edges(&cells, axis);
    return cells;
}

void axis_cells_free(AxisCells *cells) {
    g_clear_pointer(&cells->point, g_free);
    g_clear_pointer(&cells->edge, g_free);
}

uint32_t cell_at(const AxisCells *cells, double fraction) {
    if (!cells->edge)
        return (uint32_t)fmin(floor(fraction * cells->count), cells->count - 1);
    uint32_t low = 0;
    for (uint32_t high = cells->count; high - low > 1;) {
        uint32_t middle = (low + high) / 2;
        *(cells->edge[middle] <= fraction ? &low : &high) = middle;
    }
    return low;
}

void axis_cells_sort(const AxisCells *cells, double *values) {
    if (!cells->point)
        return;
    g_autofree double *given = g_memdup2(values, cells->count * sizeof *values);
    for (uint32_t cell = 0; cell < cells->count; cell++)
        values[cell] = given[cells->point[cell]];
}
