// A task interpolates a few rows along y, and then a few places of a row at a time, so that all stays in the
// cache.
#include "kernels/cpu/patch_lanes.h"

#if REAL_BITS == 64
#include "kernels/cpu/lanes/patch_series.h"
#include "kernels/patches/lanes/points.h"
#include "kernels/propagator/launch.h"

// At most so many of them, from `first`.
LANEWISE Stencils some_stencils(Stencils all, int first, int most) {
    const Stencils some = {all.first + (size_t)first * all.step, all.step, at_most(all.count - first, most)};
    return some;
}

// One strip of the maps at those places, from that strip at each node.
LANEWISE void interpolate(Stencils places, const double *nodes, double *to, size_t to_apart) {
    const Combination sums = {places.count,
                              places.first->count,
                              places.first->weight,
                              places.step * (sizeof(Stencil) / sizeof(double)),
                              nodes,
                              STRIP,
                              to,
                              to_apart};
    combine(&sums);
}

// Some of a grid's strips, at each node along x and each of the task's rows.
typedef struct {
    const PatchSystem *system;
    NodeGrid grid;
    int strips;
    double *memory;
} InterpolatedRows;

LANEWISE double *nodes_in_row(const InterpolatedRows *rows, int row, int strip) {
    return rows->memory + place_in_row(rows->system, rows->grid, row * rows->strips + strip, 0);
}

LANEWISE void interpolate_rows(const PatchTask *task, const InterpolatedRows *rows, int first_strip) {
    const Stencils places = task_stencils(task, AXIS_Y);
    for (int s = 0; s < rows->strips; s++)
        for (int x = 0; x < task->along[AXIS_X]->nodes[rows->grid]; x++)
            interpolate(places,
                        task_grid(task, rows->grid) +
                            place_in_grid(task->system, rows->grid, first_strip + s, x, 0),
                        nodes_in_row(rows, 0, s) + x * STRIP,
                        place_in_row(task->system, rows->grid, rows->strips, 0));
}

LANEWISE void interpolate_maps(const InterpolatedRows *rows, int row, Stencils places, double *maps) {
    for (int s = 0; s < rows->strips; s++)
        interpolate(places, nodes_in_row(rows, row, s), maps + s * STRIP, (size_t)rows->strips * STRIP);
}

// product ← map·product. `earlier` is room for one strip of its columns.
LANEWISE void append_piece(const PatchSystem *system, int piece, const double *map, double *product,
                           double *earlier) {
    for (int c = 0; c < system->width; c += STRIP) {
        for (int r = 0; r <= system->components; r++)
            strip_store(piece ? earlier + r * STRIP : product + r * system->width + c,
                        strip_at((piece ? product : map) + r * system->width + c));
        if (piece)
            multiply_strip(system, map, earlier, STRIP, product + c);
    }
}

LANEWISE void multiply_pieces(const PatchTask *task, double *memory) {
    const PatchSystem *system = task->system;
    const InterpolatedRows rows = {system, GRID_PIECES, map_strips(system), memory};
    const int columns = task->count[AXIS_X], at_once = places_at_once(system);
    const size_t doubles = map_doubles(system);
    double *products = nodes_in_row(&rows, task->count[AXIS_Y], 0),
           *maps = products + (size_t)(task->count[AXIS_Y] * columns) * doubles;
    for (int piece = 0; piece < system->pieces && !cancel_raised(task->pass->cancel); piece++) {
        interpolate_rows(task, &rows, piece * rows.strips);
        for (int node = 0; node < task->count[AXIS_Y] * columns; node++) {
            const int row = node / columns, column = node % columns;
            double *product = products + (size_t)node * doubles;
            if (column % at_once == 0)
                interpolate_maps(&rows, row, some_stencils(task_stencils(task, AXIS_X), column, at_once),
                                 maps);
            append_piece(system, piece, maps + (size_t)(column % at_once) * doubles, product,
                         maps + (size_t)at_once * doubles);
            for (int s = 0; s < rows.strips && ends_a_part(system, piece); s++)
                strip_store(strip_of_part(task, piece, s, node), strip_at(product + s * STRIP));
        }
    }
}

// The points of one of the task's rows that are in the tile.
typedef struct {
    int row;
    uint32_t first_cell;
    Stencils places;
    double error; // of their maps
} RowPart;

LANEWISE RowPart part_of_row(const PatchTask *task, int row, double error) {
    const uint32_t cells = task->pass->tile.count;
    int first = 0, end = task->count[AXIS_X];
    while (first < end && cell_of(task, first, row) >= cells)
        first++;
    while (first < end && cell_of(task, end - 1, row) >= cells)
        end--;
    return (RowPart){row, cell_of(task, first, row),
                     some_stencils(task_stencils(task, AXIS_X), first < end ? first : 0, end - first), error};
}

// Only the map's first columns are needed, which are those of U(T). A strip's nodes stay in the cache for all
// the points.
LANEWISE void write_propagators(const Pass *pass, const InterpolatedRows *rows, RowPart part,
                                double *memory) {
    const int levels = pass->system.levels, across = (levels + STRIP - 1) / STRIP;
    const size_t doubles = propagator_doubles(levels);
    double *cells = pass->cells + part.first_cell * doubles;
    for (int strip = 0; strip < 2 * levels * across; strip++) {
        const int row = strip / across, column = strip % across * STRIP;
        const double *nodes = nodes_in_row(rows, part.row, (row * pass->system.width + column) / STRIP);
        for (int first = 0; first < part.places.count; first += PROPAGATORS_AT_ONCE) {
            const Stencils places = some_stencils(part.places, first, PROPAGATORS_AT_ONCE);
            interpolate(places, nodes, memory, STRIP);
            for (int k = 0; k < places.count; k++)
                for (int c = 0; c < at_most(levels - column, STRIP); c++)
                    cells[(size_t)(first + k) * doubles + (size_t)(row * levels + column + c)] =
                        memory[k * STRIP + c];
        }
    }
    for (int k = 0; k < part.places.count; k++)
        cells[(size_t)(k + 1) * doubles - 1] = part.error;
}

LANEWISE void write_values(const Pass *pass, const InterpolatedRows *rows, RowPart part, double *maps) {
    const PatchSystem *system = &pass->system;
    const int at_once = places_at_once(system);
    const size_t doubles = node_doubles(system, GRID_PERIOD);
    double worst = 0;
    for (int k = 0; k < part.places.count; k++) {
        if (k % at_once == 0)
            interpolate_maps(rows, part.row, some_stencils(part.places, k, at_once), maps);
        const PointValue found = point_value(system, maps + (size_t)at_once * doubles,
                                             maps + (size_t)(k % at_once) * doubles, part.error);
        worst = fmax(worst, write_cell(pass, part.first_cell + (uint32_t)k, found));
    }
    raise_double_at_once(&pass->report->error_estimate, worst);
}

LANEWISE void solve_rows(const PatchTask *task, double *memory) {
    const PatchSystem *system = task->system;
    const InterpolatedRows rows = {system, GRID_PERIOD, system->parts * map_strips(system), memory};
    double *rest = nodes_in_row(&rows, task->count[AXIS_Y], 0);
    interpolate_rows(task, &rows, 0);
    const double error = patch_error(task);
    for (int r = 0; r < task->count[AXIS_Y] && !cancel_raised(task->pass->cancel); r++) {
        const RowPart part = part_of_row(task, r, error);
        if (part.places.count > 0 && system->mode == MODE_FLOQUET)
            write_propagators(task->pass, &rows, part, rest);
        else if (part.places.count > 0)
            write_values(task->pass, &rows, part, rest);
    }
}

static void run(const Pass *pass, uint32_t number, double *memory) {
    const PatchTask task = patch_task(pass, pass->kind, number);
    if (task.count[AXIS_X] == 0)
        return;
    switch (pass->kind) {
    case PASS_INTEGRATE: integrate_pieces(&task, memory); break;
    case PASS_MULTIPLY: multiply_pieces(&task, memory); break;
    case PASS_CHECK: *task_residual(&task) = 0, check_residual(&task, strip_team()); break;
    case PASS_POINTS: solve_rows(&task, memory);
    }
}

const PatchLanes LANES_NAME(patch_lanes) = {run};
#else
const PatchLanes LANES_NAME(patch_lanes) = {NULL};
#endif
