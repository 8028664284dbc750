// A point's table of propagators in memory. Each lane reads or writes an entry of its own.
#pragma once

#include "kernels/math/records.h"
#include "kernels/qubit/density.h"
#include "kernels/qubit/grid.h"

typedef struct {
    real field[RECORD_FIELDS];
} TableEntry;

LANEWISE Propagator propagator_from(const real *e) {
    Propagator u = {{{e[0], e[1]}, {e[2], e[3]}}, {{e[4], e[5]}, {e[6], e[7]}}};
    return u;
}

LANEWISE Propagator table_load(Records table, word entry) {
    real fields[RECORD_FIELDS];
    records_load(table, entry, fields);
    return propagator_from(fields);
}

// The same entry in every lane.
LANEWISE Propagator table_load_one(Records table, int32_t entry) {
    real fields[RECORD_FIELDS];
    records_load_one(table, entry, fields);
    return propagator_from(fields);
}

#define FIELDS_OF(u)                                                                                         \
    {                                                                                                        \
        (u).of_up.up.re, (u).of_up.up.im, (u).of_up.down.re, (u).of_up.down.im, (u).of_down.up.re,           \
            (u).of_down.up.im, (u).of_down.down.re, (u).of_down.down.im                                      \
    }

LANEWISE void table_store(Records table, int32_t entry, Propagator u, int lane) {
    const real fields[RECORD_FIELDS] = FIELDS_OF(u);
    records_store(table, entry, fields, lane);
}

// Where the program has one basis, the nodes' entries end up as its poles. A stretch's last entry and
// the extra ones stay propagators.
LANEWISE Poles poles_from(const real *e) {
    Poles poles = {{e[0], e[1], e[2], e[3]}, {e[4], e[5], e[6], e[7]}};
    return poles;
}

// Turns the entries from `first` on into poles, one a lane, but none from `end` on.
LANEWISE void entries_to_poles(Records table, int32_t first, int32_t end, Pair pair) {
    real fields[RECORD_FIELDS], lane = lane_numbers();
    records_load(table, (uint32_t)first + word_of_real(lane), fields);
    Vector axis = {pair.x, splat(0), pair.z};
    Poles p = poles_through(propagator_from(fields), axis);
    const real poles[RECORD_FIELDS] = {p.first.up,  p.first.down,  p.first.re,  p.first.im,
                                       p.second.up, p.second.down, p.second.re, p.second.im};
    UNROLLED
    for (int f = 0; f < RECORD_FIELDS; f++)
        fields[f] = choose(lane < (scalar)(end - first), poles[f], fields[f]);
    records_store_all(table, first, fields);
}

// The entry of a period's node, as the end of the cell before it.
LANEWISE int32_t entry_after_cell(const TimeGrid *grid, int32_t cell) {
    return cell + cell / grid->stretch_cells + 1;
}

// The cells of the first period that the table needs.
LANEWISE int32_t cells_to_integrate(const TimeGrid *grid) {
    return grid->stretches == 1 && grid->stretch_cells < grid->period_cells ? grid->stretch_cells
                                                                            : grid->period_cells;
}

LANEWISE Propagator cell_propagator(const Program *program, const Point *point, Stepping stepping,
                                    const TimeGrid *grid, real cell) {
    return no_jump_propagator(program, point, stepping, cell_position(point, grid, cell),
                              cell_position(point, grid, cell + 1));
}

// From the start of the stretch that holds the nearest node, to a time between nodes, in cells from the
// start.
LANEWISE Propagator exact_entry(const Program *program, const Point *point, Stepping stepping,
                                const TimeGrid *grid, Records table, double cells) {
    double node = floor((double)(scalar)(cells + 0.5)), past = cells - node;
    double stretch = floor(node / grid->stretch_cells), within = node - stretch * grid->stretch_cells;
    double entry =
        (stretch - grid->stretches * floor(stretch / grid->stretches)) * (grid->stretch_cells + 1) + within;
    Propagator u = table_load_one(table, (int32_t)entry);
    if (past == 0)
        return u;
    // Counted within (0, period], so that a step back stays positive.
    double in_period = node - grid->period_cells * (past < 0 ? ceil(node / grid->period_cells) - 1
                                                             : floor(node / grid->period_cells));
    real at_node = cell_position(point, grid, splat((scalar)in_period));
    real there = cell_position(point, grid, splat((scalar)(in_period + past)));
    Propagator between =
        no_jump_propagator(program, point, stepping, real_min(at_node, there), real_max(at_node, there));
    return then(u, past > 0 ? between : backwards(between));
}

// Once the stretches are filled in.
LANEWISE void fill_extra_entries(const Program *program, const Point *point, Stepping stepping,
                                 const TimeGrid *grid, Records table) {
    int32_t first = stretch_entries(grid);
    table_store(table, first, exact_entry(program, point, stepping, grid, table, grid->end), 0);
    Propagator unit = table_load_one(table, grid->stretch_cells), power = identity_propagator();
    for (int32_t j = 0; j < grid->powers; j++) {
        if (j > 0 && j % LAP_RADIX == 0) {
            unit = power;
            power = identity_propagator();
        }
        table_store(table, first + 1 + j, power, 0);
        power = rescaled(then(power, unit));
    }
}
