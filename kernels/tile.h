// A piece of a map's work, and what comes back for each of its points.
#pragma once

#include "kernels/plan.h"

// The lattice holds the map's points (x0 + i·x_step, row0 + j·row_step), with i < columns and i fastest.
// A tile is a run of them, and its output is packed in that order.
typedef struct {
    uint32_t x0, row0, x_step, row_step, columns;
    uint32_t first, count;
    uint32_t first_trajectory, trajectories; // jumps only
} Tile;

typedef struct {
    uint32_t x, row;
} MapPoint;

typedef struct {
    uint32_t along[MAX_AXES];
} PointIndex;

PORTABLE PointIndex point_index(MapPoint at, uint32_t y_points) {
    uint32_t z = at.row < y_points ? 0 : at.row / y_points; // NOLINT(*DivideZero): never 0
    PointIndex index = {{at.x, at.row - z * y_points, z}};
    return index;
}

PORTABLE MapPoint tile_point(const Tile *tile, uint32_t index) {
    uint32_t at = tile->first + index, j = at / tile->columns, i = at - j * tile->columns;
    MapPoint point = {tile->x0 + i * tile->x_step, tile->row0 + j * tile->row_step};
    return point;
}

// All the points and trajectories of a plan.
PORTABLE Tile tile_of_plan(const Plan *plan) {
    Tile tile = {
        0, 0, 1, 1, plan->axis[AXIS_X].points, 0, (uint32_t)plan_points(plan), 0, plan->trajectories};
    return tile;
}

// The trajectories of one point, in fixed point so that the order of adding does not matter.
// A value v counts as a whole q near TALLY_SCALE · v / observable_norm, with |q| ≤ TALLY_SCALE.
#define TALLY_SCALE 2147483648.0
typedef struct {
    uint64_t count;
    int64_t sum;                        // Σq
    uint64_t squares_low, squares_high; // Σq², in 128 bits
} Tally;

__extension__ typedef unsigned __int128 Squares;

PORTABLE Squares tally_squares(const Tally *tally) {
    return (Squares)tally->squares_high << 64 | tally->squares_low;
}

PORTABLE void tally_merge(Tally *into, const Tally *more) {
    Squares squares = tally_squares(into) + tally_squares(more);
    into->count += more->count;
    into->sum += more->sum;
    into->squares_low = (uint64_t)squares;
    into->squares_high = (uint64_t)(squares >> 64);
}

PORTABLE void tally_add(Tally *tally, int64_t q) {
    uint32_t size = q < 0 ? -(uint32_t)q : (uint32_t)q;
    Tally one = {1, q, (uint64_t)size * size, 0};
    tally_merge(tally, &one);
}
