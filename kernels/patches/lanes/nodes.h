// PASS_MULTIPLY and PASS_CHECK: the period's maps at a patch's nodes, and how well the nodes stand for the
// points.
#pragma once

#include "kernels/patches/lanes/strip.h"

// Some of a grid's strips at a few places along y, as rows in the crew's memory.
LANEWISE void interpolate_rows(const CrewTask *task, NodeGrid grid, int first_strip, int strips,
                               const Stencil *stencil, uint32_t step, int rows) {
    const PatchSystem *system = task->system;
    const int nodes = task->along[AXIS_X]->nodes[grid];
    FOR_EACH_OF(task->crew, item, strips * nodes) {
        const double *from = (grid == GRID_PIECES ? task->pieces : task->period) +
                             place_in_grid(system, grid, first_strip + item / nodes, item % nodes, 0);
        interpolate(stencil, step, rows, from, STRIP,
                    task->shared + place_in_row(system, grid, item / nodes, item % nodes),
                    place_in_row(system, grid, strips, 0));
    }
    crew_wait();
}

// Some strips of one place, which share each weight.
LANEWISE void interpolate_strips(const Stencil *stencil, const double *from, size_t apart, int strips,
                                 double *to) {
    Strip sum[STRIPS_AT_ONCE];
    UNROLLED
    for (int s = 0; s < STRIPS_AT_ONCE; s++)
        sum[s] = strip_zero();
    for (int k = 0, count = stencil->count; k < count; k++, from += STRIP) {
        const double weight = stencil->weight[k];
        UNROLLED
        for (int s = 0; s < STRIPS_AT_ONCE; s++)
            if (s < strips)
                sum[s] = strip_add(sum[s], weight, strip_at(from + (size_t)s * apart));
    }
    UNROLLED
    for (int s = 0; s < STRIPS_AT_ONCE; s++)
        if (s < strips)
            strip_store(to + s * STRIP, sum[s]);
}

// The maps at a few places along such a row, in the team's memory. A GPU's team has room for one place.
LANEWISE void interpolate_maps(const CrewTask *task, NodeGrid grid, int row, int strips,
                               const Stencil *stencil, uint32_t step, int count) {
    const double *from = task->shared + place_in_row(task->system, grid, row * strips, 0);
    const size_t apart = place_in_row(task->system, grid, 1, 0);
    team_wait(task->team);
    for (int s = 0; s < strips; s += STRIPS_AT_ONCE)
        if (STRIPS_AT_ONCE > 1)
            interpolate_strips(stencil, from + (size_t)s * apart, apart, strips - s, task->own + s * STRIP);
        else
            interpolate(stencil, step, count, from + (size_t)s * apart, STRIP, task->own + s * STRIP,
                        (size_t)strips * STRIP);
    team_wait(task->team);
}

// Extends a node's product by one piece, and keeps it where a part ends.
LANEWISE void append_piece(const CrewTask *task, int piece, const double *map, double *product, int x,
                           int y) {
    const PatchSystem *system = task->system;
    double *strip = task->own + (size_t)task->pass->points_at_once * map_doubles(system);
    for (int c = 0; c < system->width; c += STRIP) {
        for (int r = 0; r <= system->components; r++)
            strip_store(piece ? strip + r * STRIP : product + r * system->width + c,
                        strip_at((piece ? product : map) + r * system->width + c));
        if (piece)
            multiply_strip(system, map, strip, STRIP, product + c);
    }
    const int part = system->piece_part[piece], strips = map_strips(system);
    for (int s = 0; s < strips && (piece + 1 == system->pieces || system->piece_part[piece + 1] != part); s++)
        strip_store(task->period + place_in_grid(system, GRID_PERIOD, part * strips + s, x, y),
                    strip_at(product + s * STRIP));
}

LANEWISE int at_most(int count, int most) {
    return count < most ? count : most;
}

LANEWISE void multiply_pieces(const CrewTask *task, uint32_t number) {
    const PatchSystem *system = task->system;
    const Pass *pass = task->pass;
    const int first_row = (int)(number / pass->column_tasks) * pass->task_rows,
              first_column = (int)(number % pass->column_tasks) * pass->task_columns;
    const int rows = at_most(task->along[AXIS_Y]->nodes[GRID_PERIOD] - first_row, pass->task_rows);
    const int columns = at_most(task->along[AXIS_X]->nodes[GRID_PERIOD] - first_column, pass->task_columns);
    const int strips = map_strips(system), at_once = pass->points_at_once,
              groups = (columns + at_once - 1) / at_once;
    double *products = task->shared + place_in_row(system, GRID_PIECES, pass->task_rows * strips, 0);
    for (int piece = 0; rows > 0 && columns > 0 && piece < system->pieces && !task_is_cancelled(task);
         piece++) {
        interpolate_rows(task, GRID_PIECES, piece * strips, strips,
                         task->along[AXIS_Y]->from_pieces + first_row, 1, rows);
        FOR_EACH_OF(task->crew, item, rows * groups) {
            const int row = item / groups, first = item % groups * at_once,
                      count = at_most(columns - first, at_once);
            interpolate_maps(task, GRID_PIECES, row, strips,
                             task->along[AXIS_X]->from_pieces + first_column + first, 1, count);
            for (int i = 0; i < count; i++)
                append_piece(task, piece, task->own + (size_t)i * map_doubles(system),
                             products + (size_t)(row * columns + first + i) * map_doubles(system),
                             first_column + first + i, first_row + row);
        }
        crew_wait();
    }
}

// Finds one of the patch's residuals, as the largest square of a column's length.
LANEWISE void check_residual(const CrewTask *task, uint32_t number) {
    const PatchSystem *system = task->system;
    const int axis = (int)number % PATCH_AXES, piece = (int)number / PATCH_AXES,
              across = system->width / STRIP;
    const NodeGrid grid = piece < system->pieces ? GRID_PIECES : GRID_PERIOD;
    const size_t apart = place_in_grid(system, grid, 0, axis == AXIS_X, axis == AXIS_Y);
    const int strips = grid == GRID_PIECES ? across : across * system->parts;
    uint64_t *largest = task->pass->residuals + task->job->slot * RESIDUALS + number;
    if (task->crew.rank == 0 && task->team.rank == 0)
        *largest = 0;
    crew_wait();
    FOR_EACH_OF(task->crew, item, 2 * strips * task->along[1 - axis]->nodes[grid]) {
        const int strip = item / 2 % strips, other = item / 2 / strips;
        const int first =
            (grid == GRID_PIECES ? piece : strip / across) * map_strips(system) + strip % across;
        Strip squares = strip_zero();
        for (int r = 0; r <= system->components; r++) {
            const size_t place = place_in_grid(system, grid, first + r * across, axis == AXIS_X ? 0 : other,
                                               axis == AXIS_X ? other : 0);
            interpolate(&task->along[axis]->residual[grid][item % 2], 1, 1,
                        (grid == GRID_PIECES ? task->pieces : task->period) + place, apart, task->own, 0);
            squares = strip_add_squares(squares, strip_at(task->own));
        }
        strip_store(task->own, squares);
        FOR_EACH_OF(task->team, c, STRIP) {
            raise_double_at_once(largest, task->own[c]);
        }
    }
}

// A bound on the trace norm of what the interpolated map does wrong to a state. The residuals are those of
// two nodes fewer than are used, and so several times the error.
LANEWISE double patch_error(const CrewTask *task) {
    const double *squares = (const double *)task->pass->residuals + task->job->slot * RESIDUALS;
    double sum = task->along[AXIS_X]->amplitude_miss + task->along[AXIS_Y]->amplitude_miss;
    for (int r = 0; r < (task->system->pieces + 1) * PATCH_AXES; r++)
        sum += sqrt(squares[r]);
    return task->system->levels * sum + task->system->least_error;
}
