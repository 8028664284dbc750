// PASS_POINTS: each point's value from its own maps. The observable goes back in time, as a row that the maps
// multiply from the right. Values are in units of its norm.
#pragma once

#include "kernels/patches/lanes/nodes.h"

typedef struct {
    double value, error, top;
} PointValue;

// The memory of spare_doubles.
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
LANEWISE void add_row(const PatchSystem *system, double *row, bool keep, double factor, const double *more) {
    strip_wait();
    for (int c = 0; c < system->width; c += STRIP)
        strip_store(row + c, strip_add(keep ? strip_at(row + c) : strip_zero(), factor, strip_at(more + c)));
    strip_wait();
}

LANEWISE const double *integral_row(const PatchSystem *system, const double *map) {
    return map + system->components * system->width;
}

LANEWISE void swap_rows(Spare *spare) {
    double *old = spare->row;
    spare->row = spare->other_row, spare->other_row = old;
    strip_wait();
}

// row ← row·map, and with `integrates` plus the map's integral. Two sums hide each other's latency.
LANEWISE void pull_back(const PatchSystem *system, Spare *spare, const double *map, bool integrates) {
    const int components = system->components, width = system->width;
    for (int c = 0; c < width; c += STRIP) {
        Strip even = integrates ? strip_at(map + components * width + c) : strip_zero(), odd = strip_zero();
        for (int i = 0; i < components; i += 2) {
            even = strip_add(even, spare->row[i], strip_at(map + i * width + c));
            if (i + 1 < components)
                odd = strip_add(odd, spare->row[i + 1], strip_at(map + (i + 1) * width + c));
        }
        strip_store(spare->other_row + c, strip_add(even, 1, odd));
    }
    swap_rows(spare);
}

// The same, so many times, for a map of one strip. A GPU keeps that in its registers.
LANEWISE void pull_back_narrow(const PatchSystem *system, Spare *spare, const double *map, bool integrates,
                               uint64_t times) {
    const int components = system->components;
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
        swap_rows(spare);
    }
}

LANEWISE void pull_through_periods(const PatchSystem *system, Spare *spare, const double *map,
                                   uint64_t periods, bool integrates) {
    for (int turn = 0; pays_to_square(system, periods); periods /= 2, turn = 1 - turn) {
        if (periods % 2)
            pull_back(system, spare, map, integrates);
        double *squared = spare->maps + (size_t)turn * map_doubles(system);
        for (int c = 0; c < system->width; c += STRIP)
            multiply_strip(system, map, map + c, (size_t)system->width, squared + c);
        strip_wait();
        map = squared;
    }
    if (system->width == STRIP && periods > 0)
        pull_back_narrow(system, spare, map, integrates, periods);
    for (; system->width > STRIP && periods > 0; periods--)
        pull_back(system, spare, map, integrates);
}

LANEWISE const double *map_of_part(const PatchSystem *system, const double *maps, int part) {
    return maps + (size_t)part * map_doubles(system);
}

LANEWISE double value_at_end(const PatchSystem *system, Spare spare, const double *maps,
                             StateVector observed) {
    add_row(system, spare.row, false, 1, state_vector(system, observed));
    if (system->tail_part != NO_PART)
        pull_back(system, &spare, map_of_part(system, maps, system->tail_part), false);
    pull_through_periods(system, &spare, map_of_part(system, maps, system->parts - 1),
                         system->skipped + system->counted, false);
    return dot_product(system, spare.row, state_vector(system, VECTOR_START));
}

// The integral from the start of the period in which the window opens, less that up to its opening.
LANEWISE double mean_value(const PatchSystem *system, Spare spare, const double *maps) {
    const double *period = map_of_part(system, maps, system->parts - 1);
    const bool has_tail = system->tail_part != NO_PART;
    add_row(system, spare.row, false, has_tail,
            integral_row(system, has_tail ? map_of_part(system, maps, system->tail_part) : period));
    pull_through_periods(system, &spare, period, system->counted, true);
    if (system->skipped_part != NO_PART)
        add_row(system, spare.row, true, -1,
                integral_row(system, map_of_part(system, maps, system->skipped_part)));
    pull_through_periods(system, &spare, period, system->skipped, false);
    return dot_product(system, spare.row, state_vector(system, VECTOR_START)) / system->window;
}

// By Gauss and Jordan, in place and with no pivoting: 1 − P is nearly positive, and a residual shows any
// harm.
LANEWISE void invert(const PatchSystem *system, double *matrix, double *column) {
    const int components = system->components, width = system->width;
    for (int k = 0; k < components; k++) {
        strip_wait();
        FOR_EACH_OF(strip_team(), i, components) {
            column[i] = matrix[i * width + k], matrix[i * width + k] = i == k;
        }
        strip_wait();
        for (int c = 0; c < width; c += STRIP) {
            const Strip pivot = strip_times(1 / column[k], strip_at(matrix + k * width + c));
            for (int i = 0; i < components; i++)
                strip_store(matrix + i * width + c,
                            strip_add(strip_at(matrix + i * width + c), -column[i], pivot));
            strip_store(matrix + k * width + c, pivot);
        }
    }
    strip_wait();
}

LANEWISE double frobenius_norm(const PatchSystem *system, const double *matrix, double *columns) {
    for (int c = 0; c < system->width; c += STRIP) {
        Strip squares = strip_zero();
        for (int i = 0; i < system->components; i++)
            squares = strip_add_squares(squares, strip_at(matrix + i * system->width + c));
        strip_store(columns + c, squares);
    }
    strip_wait();
    double sum = 0;
    for (int i = 0; i < system->components; i++)
        sum += columns[i];
    return sqrt(sum);
}

// With the start u and the trace t, the fixed point of P is x = R·u for R = (1 − P + u·tᵀ)⁻¹. An error δ in P
// moves the value r·x by at most δ·‖y‖/(1 − δ·‖R‖), where y = r·R − (r·x)·t. If there are several steady
// states, or nearly so, δ·‖R‖ is not small.
LANEWISE PointValue steady_value(const PatchSystem *system, Spare spare, const double *map, double error) {
    const double *start = state_vector(system, VECTOR_START), *trace = state_vector(system, VECTOR_TRACE);
    double *inverse = spare.maps;
    for (int i = 0; i < system->components; i++)
        for (int c = 0; c < system->width; c += STRIP)
            strip_store(
                inverse + i * system->width + c,
                strip_add(strip_add(strip_of_identity(i, c), -1, strip_at(map + i * system->width + c)),
                          start[i], strip_at(trace + c)));
    invert(system, inverse, spare.numbers);
    const double feedback = error * frobenius_norm(system, inverse, spare.numbers);
    PointValue found = {0, 0, 0};
    if (isfinite(system->top_limit)) {
        add_row(system, spare.row, false, 1, state_vector(system, VECTOR_TOP));
        pull_back(system, &spare, inverse, false);
        found.top = dot_product(system, spare.row, start);
    }
    add_row(system, spare.row, false, 1, integral_row(system, map));
    pull_back(system, &spare, inverse, false);
    found.value = dot_product(system, spare.row, start);
    add_row(system, spare.row, true, -found.value, trace);
    const double sensitivity = sqrt(dot_product(system, spare.row, spare.row));
    pull_back(system, &spare, map, true); // the residual is y·P + r − y − (r·x)·t
    add_row(system, spare.row, true, -1, spare.other_row);
    add_row(system, spare.row, true, -found.value, trace);
    found.error =
        feedback < 0.5
            ? (sqrt(dot_product(system, spare.row, spare.row)) + error * (1 + sensitivity)) / (1 - feedback)
            : HUGE_VAL;
    return found;
}

LANEWISE PointValue point_value(const PatchSystem *system, double *memory, const double *maps, double error) {
    const Spare spare = {memory, memory + system->width, memory + 2 * system->width,
                         memory + 3 * system->width};
    if (system->mode == MODE_STEADY)
        return steady_value(system, spare, maps, error);
    PointValue found = {0, error * system->magnification, 0};
    found.value = system->mode == MODE_MEAN ? mean_value(system, spare, maps)
                                            : value_at_end(system, spare, maps, VECTOR_OBSERVABLE);
    if (isfinite(system->top_limit))
        found.top = value_at_end(system, spare, maps, VECTOR_TOP);
    return found;
}

// The cell of one of the task's points. The tile's first and last rows may lack it, and then this is past the
// last cell.
LANEWISE uint32_t cell_of(const PatchTask *task, int column, int row) {
    const Tile *tile = &task->pass->tile;
    return (task->job->first[AXIS_Y] + (uint32_t)(task->first[AXIS_Y] + row)) * tile->columns +
           task->job->first[AXIS_X] + (uint32_t)(task->first[AXIS_X] + column) - tile->first;
}

// Returns the error of a value that was good enough, and otherwise 0.
LANEWISE double write_cell(const Pass *pass, uint32_t cell, PointValue found) {
    const PatchSystem *system = &pass->system;
    const double value = found.value * system->norm, error = found.error * system->norm;
    const bool solved = error <= system->tolerance && isfinite(value);
    pass->cells[cell] = solved ? fmin(fmax(value, system->lowest), system->highest) + 0.0 : (double)NAN;
    raise_at_once(&pass->report->has_unsolved, !solved);
    raise_at_once(&pass->report->passes_top_limit, solved && found.top > system->top_limit);
    return solved ? error : 0;
}
