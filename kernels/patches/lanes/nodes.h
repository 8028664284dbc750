// A patch's grids: interpolating them, keeping the period's maps, and how well the nodes stand for the
// points.
#pragma once

#include "kernels/patches/lanes/strip.h"

// The stencils of some places along an axis.
typedef struct {
    const Stencil *first;
    uint32_t step;
    int count;
} Stencils;

// The places at which PASS_MULTIPLY or PASS_POINTS wants its grid.
LANEWISE Stencils task_stencils(const PatchTask *task, int axis) {
    const Tile *tile = &task->pass->tile;
    Stencils places = {NULL, 1, task->count[axis]};
    if (task->kind == PASS_MULTIPLY)
        return places.first = task->along[axis]->from_pieces + task->first[axis], places;
    const uint32_t place = task->job->first[axis] + (uint32_t)task->first[axis];
    places.step = axis == AXIS_X ? tile->x_step : tile->row_step;
    places.first = (const Stencil *)task->system->array[PATCH_STENCILS + axis] +
                   (axis == AXIS_X ? tile->x0 + place * places.step
                                   : (tile->row0 + place * places.step) % task->system->y_points);
    return places;
}

// Whether the product up to this piece is one of the period's maps.
LANEWISE bool ends_a_part(const PatchSystem *system, int piece) {
    return piece + 1 == system->pieces || system->piece_part[piece + 1] != system->piece_part[piece];
}

// Where a strip of that product is kept, for one of the nodes of PASS_MULTIPLY, which are counted along x
// first.
LANEWISE double *strip_of_part(const PatchTask *task, int piece, int strip, int node) {
    const PatchSystem *system = task->system;
    return task->period + place_in_grid(system, GRID_PERIOD,
                                        system->piece_part[piece] * map_strips(system) + strip,
                                        task->first[AXIS_X] + node % task->count[AXIS_X],
                                        task->first[AXIS_Y] + node / task->count[AXIS_X]);
}

// The one that a task of PASS_CHECK finds.
LANEWISE uint64_t *task_residual(const PatchTask *task) {
    return task->pass->residuals + task->job->slot * RESIDUALS + task->first[AXIS_Y];
}

// Adds the squares of what the stencil leaves of one strip.
LANEWISE void add_squared_misses(const Stencil *stencil, const double *from, size_t apart, Strip *squares) {
    Strip miss[CHECKED_NODES] = {strip_zero(), strip_zero()};
    for (int k = 0; k < stencil->count; k++) {
        const Strip node = strip_at(from + (size_t)k * apart);
        UNROLLED
        for (int c = 0; c < CHECKED_NODES; c++)
            miss[c] = strip_add(miss[c], stencil[c].weight[k], node);
    }
    UNROLLED
    for (int c = 0; c < CHECKED_NODES; c++)
        squares[c] = strip_add_squares(squares[c], miss[c]);
}

// Raises the task's residual to the greatest length of a column. `teams` counts the teams that share out the
// nodes.
LANEWISE void check_residual(const PatchTask *task, Team teams) {
    const PatchSystem *system = task->system;
    const int axis = task->first[AXIS_Y] % PATCH_AXES, piece = task->first[AXIS_Y] / PATCH_AXES,
              across = system->width / STRIP;
    const NodeGrid grid = piece < system->pieces ? GRID_PIECES : GRID_PERIOD;
    const AxisPatch *run = axis_patch(system, axis, task->job->patch[axis]),
                    *crossing = axis_patch(system, 1 - axis, task->job->patch[1 - axis]);
    const int strips = grid == GRID_PIECES ? across : across * system->parts;
    FOR_EACH_OF(teams, item, strips * crossing->nodes[grid]) {
        const int strip = item % strips, other = item / strips;
        const int first =
            (grid == GRID_PIECES ? piece : strip / across) * map_strips(system) + strip % across;
        Strip squares[CHECKED_NODES] = {strip_zero(), strip_zero()};
        for (int r = 0; r <= system->components; r++)
            add_squared_misses(run->residual[grid],
                               task_grid(task, grid) + place_in_grid(system, grid, first + r * across,
                                                                     axis == AXIS_X ? 0 : other,
                                                                     axis == AXIS_X ? other : 0),
                               place_in_grid(system, grid, 0, axis == AXIS_X, axis == AXIS_Y), squares);
        double own[CHECKED_NODES * STRIP / STRIP_THREADS];
        memcpy(own, squares, sizeof own);
        UNROLLED_ON_GPU
        for (size_t c = 0; c < COUNT_OF(own); c++)
            raise_double_at_once(task_residual(task), sqrt(own[c]));
    }
}

// A bound on the trace norm of what the interpolated map does wrong to a state. The residuals are those of
// two nodes fewer than are used, and so several times the error.
LANEWISE double patch_error(const PatchTask *task) {
    const double *residual = (const double *)task->pass->residuals + task->job->slot * RESIDUALS;
    double sum = task->along[AXIS_X]->amplitude_miss + task->along[AXIS_Y]->amplitude_miss;
    for (int r = 0; r < (task->system->pieces + 1) * PATCH_AXES; r++)
        sum += residual[r];
    return task->system->levels * sum + task->system->least_error;
}
