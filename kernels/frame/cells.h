// The rows of a map while they are being computed: tiles are merged in, and values are read out.
#pragma once

#include "kernels/frame/extent.h"
#include "kernels/tile.h"

BEGIN_C

// The arrays are in the memory of the Device that is named in each call.
typedef struct {
    void *cells; // a Tally or a double for each point
    // For each point, whether anything has been merged; the other cells hold rubbish. Where this is NULL,
    // tallies start as zero, and values are read only once all points are there.
    uint8_t *known;
    uint32_t columns, rows, first_row;
    bool tallies;
    double observable_norm;
} Cells;

typedef struct {
    Extent values, errors;
    uint32_t fewest_trajectories;
} CellSummary;

// Adds a solver's output for the tile. Both calls are done on return.
bool cells_merge(Device *device, const Cells *cells, const Tile *tile, const void *packed, Error *error);

// Writes a value for each point, and for tallies a standard error. A point that is not known repeats the
// nearest one of the finest lattice that has it, trying steps of `finest_step`, twice that, and so on.
// It keeps its own column where the lattice's row has that. Some such lattice must be complete.
bool cells_resolve(Device *device, const Cells *cells, uint32_t finest_step, double *values, double *errors,
                   CellSummary *summary, Error *error);

PORTABLE size_t cells_count(const Cells *cells) {
    return (size_t)cells->columns * cells->rows;
}

PORTABLE size_t cells_index(const Cells *cells, MapPoint point) {
    return (size_t)(point.row - cells->first_row) * cells->columns + point.x;
}

PORTABLE uint32_t nearest_multiple(uint32_t at, uint32_t power_of_two, uint32_t size) {
    uint32_t nearest = (at + (power_of_two - 1) / 2) & ~(power_of_two - 1);
    return nearest < size ? nearest : nearest - power_of_two;
}

// The index of the cell that stands for a point; y counts from the first row.
PORTABLE size_t cells_source(const Cells *cells, uint32_t finest_step, uint32_t x, uint32_t y) {
    if (!cells->known)
        return (size_t)y * cells->columns + x;
    for (uint32_t step = finest_step;; step *= 2) {
        size_t row = (size_t)nearest_multiple(y, step, cells->rows) * cells->columns;
        size_t index = row + (cells->known[row + x] ? x : nearest_multiple(x, step, cells->columns));
        if (cells->known[index] || index == 0)
            return index;
    }
}

END_C
