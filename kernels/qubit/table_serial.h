// Fills in a point's table on one processor thread.
#pragma once

#include "kernels/qubit/table.h"

// Cells are integrated a lane each, and then multiplied up in order.
LANEWISE void fill_first_period(const Program *program, const Point *point, Stepping stepping,
                                const TimeGrid *grid, Records table) {
    int32_t cells = cells_to_integrate(grid);
    for (int32_t first = 0; first < cells && !interrupted(program); first += LANES) {
        real cell = real_min((scalar)first + lane_numbers(), splat((scalar)(cells - 1)));
        Propagator u = cell_propagator(program, point, stepping, grid, cell);
        for (int lane = 0; lane < LANES && first + lane < cells; lane++)
            table_store(table, entry_after_cell(grid, first + lane), u, lane);
    }
    for (int32_t stretch = 0; stretch < grid->stretches; stretch++) {
        int32_t entry = stretch * (grid->stretch_cells + 1);
        int32_t last = entry + (grid->stretches == 1 ? cells : grid->stretch_cells);
        Propagator so_far = identity_propagator();
        table_store(table, entry, so_far, 0);
        while (entry++ < last) {
            so_far = then(so_far, table_load_one(table, entry));
            table_store(table, entry, so_far, 0);
        }
    }
}

// A later period's entry is the one a period before it, preceded by a whole period.
LANEWISE void fill_later_periods(const TimeGrid *grid, Records table) {
    int32_t period = grid->period_cells, last = grid->stretch_cells, stride = period < LANES ? period : LANES;
    if (last <= period)
        return;
    Propagator whole = table_load_one(table, period);
    for (int32_t first = period + 1; first <= last; first += stride) {
        word earlier =
            word_of_real(real_min((scalar)(first - period) + lane_numbers(), splat((scalar)(first - 1))));
        Propagator u = then(whole, table_load(table, earlier));
        const real fields[RECORD_FIELDS] = FIELDS_OF(u);
        records_store_all(table, first, fields); // lanes past the stride or the end are written over later
    }
}

LANEWISE void stretches_to_poles(const TimeGrid *grid, Records table, Pair pair) {
    for (int32_t start = 0; start < stretch_entries(grid); start += grid->stretch_cells + 1)
        for (int32_t first = start; first < start + grid->stretch_cells; first += LANES)
            entries_to_poles(table, first, start + grid->stretch_cells, pair);
}

LANEWISE_CALLED void fill_table(const Program *program, const Point *point, Stepping stepping,
                                const TimeGrid *grid, Records table) {
    fill_first_period(program, point, stepping, grid, table);
    fill_later_periods(grid, table);
    fill_extra_entries(program, point, stepping, grid, table);
    if (program->one_basis)
        stretches_to_poles(grid, table, pair_of(program, point, program->relaxation_basis, point->bias));
}
