// PASS_POINTS: each point's value from its own maps. The observable goes back in time, as a row that the maps
// multiply from the right. Values are in units of its norm.
#pragma once

#include "kernels/patches/lanes/nodes.h"
#include "kernels/propagator/launch.h"

typedef struct {
    double value, error, top;
} PointValue;

// A team's memory beside the point's maps.
typedef struct {
    double *row, *other_row, *numbers, *maps;
} Spare;

LANEWISE double dot_product(const PatchSystem *system, const double *a, const double *b) {
    double sum = 0;
    for (int i = 0; i < system->components; i++)
        sum += a[i] * b[i];
    return sum;
}

// row ← row + factor·more, or with `keep` at 0 only the second.
LANEWISE void add_row(const CrewTask *task, double *row, bool keep, double factor, const double *more) {
    team_wait(task->team);
    for (int c = 0; c < task->system->width; c += STRIP)
        strip_store(row + c, strip_add(keep ? strip_at(row + c) : strip_zero(), factor, strip_at(more + c)));
    team_wait(task->team);
}

LANEWISE const double *integral_row(const PatchSystem *system, const double *map) {
    return map + system->components * system->width;
}

LANEWISE void swap_rows(const CrewTask *task, Spare *spare) {
    double *old = spare->row;
    spare->row = spare->other_row, spare->other_row = old;
    team_wait(task->team);
}

// row ← row·map, and with `integrates` plus the map's integral. Two sums hide each other's latency.
LANEWISE void pull_back(const CrewTask *task, Spare *spare, const double *map, bool integrates) {
    const int components = task->system->components, width = task->system->width;
    for (int c = 0; c < width; c += STRIP) {
        Strip even = integrates ? strip_at(map + components * width + c) : strip_zero(), odd = strip_zero();
        for (int i = 0; i < components; i += 2) {
            even = strip_add(even, spare->row[i], strip_at(map + i * width + c));
            if (i + 1 < components)
                odd = strip_add(odd, spare->row[i + 1], strip_at(map + (i + 1) * width + c));
        }
        strip_store(spare->other_row + c, strip_add(even, 1, odd));
    }
    swap_rows(task, spare);
}

// The same, so many times, for a map of one strip. A GPU keeps that in its registers.
LANEWISE void pull_back_narrow(const CrewTask *task, Spare *spare, const double *map, bool integrates,
                               uint64_t times) {
    const int components = task->system->components;
    const Strip integral = integrates ? strip_at(map + components * STRIP) : strip_zero();
    Strip rows[STRIP];
    UNROLLED
    for (int i = 0; i < STRIP; i++)
        rows[i] = i < components ? strip_at(map + i * STRIP) : strip_zero();
    for (int left = (int)times; left > 0; left--) {
        const double *row = (const double *)__builtin_assume_aligned(spare->row, 16);
        Strip even = integral, odd = strip_zero();
        UNROLLED
        for (int i = 0; i < STRIP; i += 2)
            even = strip_add(even, row[i], rows[i]), odd = strip_add(odd, row[i + 1], rows[i + 1]);
        strip_store(spare->other_row, strip_add(even, 1, odd));
        swap_rows(task, spare);
    }
}

LANEWISE void pull_through_periods(const CrewTask *task, Spare *spare, const double *map, uint64_t periods,
                                   bool integrates) {
    const PatchSystem *system = task->system;
    for (int turn = 0; pays_to_square(system, periods); periods /= 2, turn = 1 - turn) {
        if (periods % 2)
            pull_back(task, spare, map, integrates);
        double *squared = spare->maps + (size_t)turn * map_doubles(system);
        for (int c = 0; c < system->width; c += STRIP)
            multiply_strip(system, map, map + c, (size_t)system->width, squared + c);
        team_wait(task->team);
        map = squared;
    }
    if (system->width == STRIP && periods > 0)
        pull_back_narrow(task, spare, map, integrates, periods);
    for (; system->width > STRIP && periods > 0; periods--)
        pull_back(task, spare, map, integrates);
}

LANEWISE const double *map_of_part(const PatchSystem *system, const double *maps, int part) {
    return maps + (size_t)part * map_doubles(system);
}

LANEWISE double value_at_end(const CrewTask *task, Spare spare, const double *maps, StateVector observed) {
    const PatchSystem *system = task->system;
    add_row(task, spare.row, false, 1, state_vector(system, observed));
    if (system->tail_part != NO_PART)
        pull_back(task, &spare, map_of_part(system, maps, system->tail_part), false);
    pull_through_periods(task, &spare, map_of_part(system, maps, system->parts - 1),
                         system->skipped + system->counted, false);
    return dot_product(system, spare.row, state_vector(system, VECTOR_START));
}

// The integral from the start of the period in which the window opens, less that up to its opening.
LANEWISE double mean_value(const CrewTask *task, Spare spare, const double *maps) {
    const PatchSystem *system = task->system;
    const double *period = map_of_part(system, maps, system->parts - 1);
    const bool has_tail = system->tail_part != NO_PART;
    add_row(task, spare.row, false, has_tail,
            integral_row(system, has_tail ? map_of_part(system, maps, system->tail_part) : period));
    pull_through_periods(task, &spare, period, system->counted, true);
    if (system->skipped_part != NO_PART)
        add_row(task, spare.row, true, -1,
                integral_row(system, map_of_part(system, maps, system->skipped_part)));
    pull_through_periods(task, &spare, period, system->skipped, false);
    return dot_product(system, spare.row, state_vector(system, VECTOR_START)) / system->window;
}

// By Gauss and Jordan, in place and with no pivoting: 1 − P is nearly positive, and a residual shows any
// harm.
LANEWISE void invert(const CrewTask *task, double *matrix, double *column) {
    const int components = task->system->components, width = task->system->width;
    for (int k = 0; k < components; k++) {
        team_wait(task->team);
        FOR_EACH_OF(task->team, i, components) {
            column[i] = matrix[i * width + k], matrix[i * width + k] = i == k;
        }
        team_wait(task->team);
        for (int c = 0; c < width; c += STRIP) {
            const Strip pivot = strip_times(1 / column[k], strip_at(matrix + k * width + c));
            for (int i = 0; i < components; i++)
                strip_store(matrix + i * width + c,
                            strip_add(strip_at(matrix + i * width + c), -column[i], pivot));
            strip_store(matrix + k * width + c, pivot);
        }
    }
    team_wait(task->team);
}

LANEWISE double frobenius_norm(const CrewTask *task, const double *matrix, double *columns) {
    const PatchSystem *system = task->system;
    for (int c = 0; c < system->width; c += STRIP) {
        Strip squares = strip_zero();
        for (int i = 0; i < system->components; i++)
            squares = strip_add_squares(squares, strip_at(matrix + i * system->width + c));
        strip_store(columns + c, squares);
    }
    team_wait(task->team);
    double sum = 0;
    for (int i = 0; i < system->components; i++)
        sum += columns[i];
    return sqrt(sum);
}

// With the start u and the trace t, the fixed point of P is x = R·u for R = (1 − P + u·tᵀ)⁻¹. An error δ in P
// moves the value r·x by at most δ·‖y‖/(1 − δ·‖R‖), where y = r·R − (r·x)·t. If there are several steady
// states, or nearly so, δ·‖R‖ is not small.
LANEWISE PointValue steady_value(const CrewTask *task, Spare spare, const double *map, double error) {
    const PatchSystem *system = task->system;
    const double *start = state_vector(system, VECTOR_START), *trace = state_vector(system, VECTOR_TRACE);
    double *inverse = spare.maps;
    for (int i = 0; i < system->components; i++)
        for (int c = 0; c < system->width; c += STRIP)
            strip_store(
                inverse + i * system->width + c,
                strip_add(strip_add(strip_of_identity(i, c), -1, strip_at(map + i * system->width + c)),
                          start[i], strip_at(trace + c)));
    invert(task, inverse, spare.numbers);
    const double feedback = error * frobenius_norm(task, inverse, spare.numbers);
    PointValue found = {0, 0, 0};
    if (isfinite(system->top_limit)) {
        add_row(task, spare.row, false, 1, state_vector(system, VECTOR_TOP));
        pull_back(task, &spare, inverse, false);
        found.top = dot_product(system, spare.row, start);
    }
    add_row(task, spare.row, false, 1, integral_row(system, map));
    pull_back(task, &spare, inverse, false);
    found.value = dot_product(system, spare.row, start);
    add_row(task, spare.row, true, -found.value, trace);
    const double sensitivity = sqrt(dot_product(system, spare.row, spare.row));
    pull_back(task, &spare, map, true); // the residual is y·P + r − y − (r·x)·t
    add_row(task, spare.row, true, -1, spare.other_row);
    add_row(task, spare.row, true, -found.value, trace);
    found.error =
        feedback < 0.5
            ? (sqrt(dot_product(system, spare.row, spare.row)) + error * (1 + sensitivity)) / (1 - feedback)
            : HUGE_VAL;
    return found;
}

LANEWISE PointValue point_value(const CrewTask *task, Spare spare, const double *maps, double error) {
    const PatchSystem *system = task->system;
    if (system->mode == MODE_STEADY)
        return steady_value(task, spare, maps, error);
    PointValue found = {0, error * system->magnification, 0};
    found.value = system->mode == MODE_MEAN ? mean_value(task, spare, maps)
                                            : value_at_end(task, spare, maps, VECTOR_OBSERVABLE);
    if (isfinite(system->top_limit))
        found.top = value_at_end(task, spare, maps, VECTOR_TOP);
    return found;
}

// Returns the error of a value that was good enough, and otherwise 0.
LANEWISE double write_cell(const CrewTask *task, uint32_t cell, PointValue found) {
    const PatchSystem *system = task->system;
    const double value = found.value * system->norm, error = found.error * system->norm;
    const bool solved = error <= system->tolerance && isfinite(value);
    if (task->team.rank > 0)
        return 0;
    task->pass->cells[cell] = solved ? fmin(fmax(value, system->lowest), system->highest) + 0.0 : (double)NAN;
    raise_at_once(&task->pass->report->has_unsolved, !solved);
    raise_at_once(&task->pass->report->passes_top_limit, solved && found.top > system->top_limit);
    return solved ? error : 0;
}

// Some points of one row of the tile's lattice.
typedef struct {
    int row; // among the crew's
    uint32_t first_cell;
    int count;
    const Stencil *stencil;
    double error; // of their maps
} RowPart;

// Of columns `first` up to `end` in the lattice's row `j`, those that are in the tile.
LANEWISE RowPart part_of_row(const CrewTask *task, int row, uint32_t j, uint32_t first, uint32_t end,
                             double error) {
    const Tile *tile = &task->pass->tile;
    const uint32_t row_start = j * tile->columns;
    first = row_start + first < tile->first ? tile->first - row_start : first;
    end = row_start + end > tile->first + tile->count ? tile->first + tile->count - row_start : end;
    const RowPart part = {row, row_start + first - tile->first, end > first ? (int)(end - first) : 0,
                          (const Stencil *)task->system->array[PATCH_STENCILS + AXIS_X] + tile->x0 +
                              (size_t)first * tile->x_step,
                          error};
    return part;
}

// Only the map's first columns are needed, which are those of U(T). A strip's nodes stay in the cache for all
// the points.
LANEWISE void write_propagators(const CrewTask *task, RowPart part) {
    const PatchSystem *system = task->system;
    const int levels = system->levels, across = (levels + STRIP - 1) / STRIP;
    const size_t doubles = propagator_doubles(levels);
    const uint32_t step = task->pass->tile.x_step;
    double *cells = task->pass->cells + part.first_cell * doubles;
    FOR_EACH_OF(task->crew, strip, 2 * levels * across) {
        const int row = strip / across, column = strip % across * STRIP;
        const double *from =
            task->shared +
            place_in_row(system, GRID_PERIOD,
                         part.row * map_strips(system) + (row * system->width + column) / STRIP, 0);
        for (int first = 0; first < part.count; first += PROPAGATORS_AT_ONCE) {
            const int count = at_most(part.count - first, PROPAGATORS_AT_ONCE);
            interpolate(part.stencil + (size_t)first * step, step, count, from, STRIP, task->own, STRIP);
            for (int k = 0; k < count; k++)
                FOR_EACH_OF(task->team, c, at_most(levels - column, STRIP)) {
                    cells[(size_t)(first + k) * doubles + (size_t)(row * levels + column + c)] =
                        task->own[k * STRIP + c];
                }
        }
    }
    FOR_EACH_OF(task->team, k, task->crew.rank == 0 ? part.count : 0) {
        cells[(size_t)(k + 1) * doubles - 1] = part.error;
    }
}

LANEWISE void write_values(const CrewTask *task, RowPart part) {
    const PatchSystem *system = task->system;
    const int at_once = task->pass->points_at_once;
    const size_t doubles = node_doubles(system, GRID_PERIOD);
    const uint32_t step = task->pass->tile.x_step;
    double *rest = task->own + (size_t)at_once * doubles, worst = 0;
    const Spare spare = {rest, rest + system->width, rest + 2 * system->width, rest + 3 * system->width};
    FOR_EACH_OF(task->crew, group, (part.count + at_once - 1) / at_once) {
        const int first = group * at_once, count = at_most(part.count - first, at_once);
        interpolate_maps(task, GRID_PERIOD, part.row, (int)(doubles / STRIP),
                         part.stencil + (size_t)first * step, step, count);
        for (int k = 0; k < count; k++)
            worst = fmax(worst,
                         write_cell(task, part.first_cell + (uint32_t)(first + k),
                                    point_value(task, spare, task->own + (size_t)k * doubles, part.error)));
    }
    raise_double_at_once(&task->pass->report->error_estimate, worst);
}

LANEWISE void solve_rows(const CrewTask *task, uint32_t number) {
    const PatchSystem *system = task->system;
    const Pass *pass = task->pass;
    const PatchJob *job = task->job;
    const uint32_t row = number / pass->column_tasks * (uint32_t)pass->task_rows,
                   column = number % pass->column_tasks * MOST_TASK_COLUMNS;
    if (row >= job->count[AXIS_Y] || column >= job->count[AXIS_X])
        return;
    const uint32_t j = job->first[AXIS_Y] + row, left = job->count[AXIS_Y] - row;
    const uint32_t end =
        job->count[AXIS_X] - column < MOST_TASK_COLUMNS ? job->count[AXIS_X] : column + MOST_TASK_COLUMNS;
    const int rows = left < (uint32_t)pass->task_rows ? (int)left : pass->task_rows;
    const Stencil *stencil = (const Stencil *)system->array[PATCH_STENCILS + AXIS_Y] +
                             (pass->tile.row0 + j * pass->tile.row_step) % system->y_points;
    interpolate_rows(task, GRID_PERIOD, 0, system->parts * map_strips(system), stencil, pass->tile.row_step,
                     rows);
    const double error = patch_error(task);
    for (int r = 0; r < rows && !task_is_cancelled(task); r++) {
        const RowPart part = part_of_row(task, r, j + (uint32_t)r, job->first[AXIS_X] + column,
                                         job->first[AXIS_X] + end, error);
        if (system->mode == MODE_FLOQUET)
            write_propagators(task, part);
        else
            write_values(task, part);
    }
}
