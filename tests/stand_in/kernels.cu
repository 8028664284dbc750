// What the program's kernels do, on the host. Those that are not named here do nothing.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kernels/cuda/qubit_launch.cuh"
#include "kernels/frame/backends.h"
#include "tests/stand_in/stand_in.h"

void (*stand_in_watcher)(const Tile *tile);

void solve_in_kernel(const Tile *tile, void *address, bool jumps) {
    void *cells = memory_in_kernel(address);
    uint64_t count = tile->trajectories;
    Tally more = {count, int64_t(count * tile->first_trajectory + count * (count - 1) / 2), 0, 0};
    for (uint32_t i = 0; i < tile->count; i++)
        if (jumps)
            tally_merge((Tally *)cells + i, &more);
        else
            ((double *)cells)[i] = stand_in_value(tile_point(tile, i));
    if (const char *rate = getenv("STAND_IN_RATE"))
        usleep(useconds_t(1e6 * tile->count * (jumps ? count : 1) / atof(rate)));
    if (stand_in_watcher)
        stand_in_watcher(tile);
}

template <typename T> static T *array_argument(void *argument) {
    return (T *)memory_in_kernel(*(void **)argument);
}

static Cells cells_argument(void *argument) {
    Cells cells = *(Cells *)argument;
    cells.cells = memory_in_kernel(cells.cells);
    cells.known = (uint8_t *)memory_in_kernel(cells.known);
    return cells;
}

static void merge_cells(Cells cells, const Tile *tile, const void *packed) {
    for (uint32_t at = 0; at < tile->count; at++)
        cell_merge(&cells, cells_index(&cells, tile_point(tile, at)), packed, at);
}

static void resolve_cells(Cells cells, uint32_t finest_step, double *values, double *errors) {
    CellSummary summary = summary_empty();
    for (uint32_t at = 0; at < cells_count(&cells); at++) {
        size_t source = cells_source(&cells, finest_step, at % cells.columns, at / cells.columns);
        values[at] = cell_estimate(&cells, source, &summary).value;
        if (errors)
            errors[at] = 0;
    }
}

void run_kernel(const char *name, void **arguments) {
    bool jumps = strstr(name, "jumps_kernel");
    if (jumps || strstr(name, "master_kernel") || strstr(name, "span_kernel")) {
        const QubitLaunch *launch = (QubitLaunch *)arguments[0];
        memory_in_kernel(launch->program.numbers);
        memory_in_kernel(launch->tables);
        solve_in_kernel(&launch->tile, launch->cells, jumps);
    } else if (strstr(name, "merge_cells")) {
        merge_cells(cells_argument(arguments[0]), (Tile *)arguments[1], array_argument<void>(arguments[2]));
    } else if (strstr(name, "resolve_cells")) {
        resolve_cells(cells_argument(arguments[0]), *(uint32_t *)arguments[1],
                      array_argument<double>(arguments[2]), array_argument<double>(arguments[3]));
    }
}
