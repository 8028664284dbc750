// The solver that averages by quadrature. It finds the cuts that a tile touches, and picks the tile from
// them.
#include <stdlib.h>

#include "kernels/noise/averaging.h"
#include "kernels/noise/families.h"

enum { POINTS_AT_A_TIME = 1 << 20, CUTS_OF_A_SKETCH = 2048 };

typedef struct {
    Solver solver;
    Device *device;
    Strategy strategy;
    Lattices *lattices;
} QuadratureSolver;

// The points of a tile that lie in one row, and the points of that row that are averaged for them.
typedef struct {
    uint32_t count;
    uint32_t first, step, averaged; // by their numbers in the plan
    uint32_t skipped, stride;       // where the tile's lie among those
} RowPart;

static RowPart row_part(const Strategy *strategy, const Tile *tile, uint32_t index) {
    const uint32_t columns = strategy->plan->axis[AXIS_X].points;
    const uint32_t in_row = tile->columns - (tile->first + index) % tile->columns;
    const uint32_t count = in_row < tile->count - index ? in_row : tile->count - index;
    const uint32_t together = strategy->points_a_cut * strategy->cuts_a_group;
    const MapPoint at = tile_point(tile, index);
    if (together == 1)
        return (RowPart){count, at.row * columns + at.x, tile->x_step, count, 0, 1};
    const uint32_t first = at.x - at.x % together;
    const uint32_t end = ((at.x + (count - 1) * tile->x_step) / together + 1) * together;
    return (RowPart){
        count,       at.row * columns + first, 1, (end < columns ? end : columns) - first, at.x - first,
        tile->x_step};
}

// With `cut` NULL, it only counts them.
static uint32_t list_cuts(const Strategy *strategy, const Tile *tile, uint32_t *cut) {
    uint32_t count = 0;
    for (uint32_t index = 0; index < tile->count;) {
        const RowPart part = row_part(strategy, tile, index);
        for (uint32_t i = 0; i < part.averaged; i += strategy->points_a_cut, count++)
            if (cut)
                cut[count] = (part.first + i * part.step) / strategy->points_a_cut;
        index += part.count;
    }
    return count;
}

// Moves the tile's values to the front.
static void pick_tile(const Strategy *strategy, const Tile *tile, double *values) {
    const double *averaged = values;
    for (uint32_t index = 0; index < tile->count;) {
        const RowPart part = row_part(strategy, tile, index);
        for (uint32_t i = 0; i < part.count; i++)
            values[index++] = averaged[part.skipped + i * part.stride];
        averaged += part.averaged;
    }
}

// A sketch need not repeat its bits, so all its cuts are refined together, which saves a GPU many launches.
static uint32_t group_size(const Averaging *averaging, uint32_t first) {
    const Strategy *strategy = averaging->strategy;
    if (strategy->plan->point_by_point)
        return averaging->count - first < CUTS_OF_A_SKETCH ? averaging->count - first : CUTS_OF_A_SKETCH;
    const uint32_t cuts_a_row = strategy->plan->axis[AXIS_X].points / strategy->points_a_cut;
    const uint32_t left = cuts_a_row - averaging->cut[first] % cuts_a_row;
    return left < strategy->cuts_a_group ? left : strategy->cuts_a_group;
}

// Halves panels for the cuts that no lattice has settled, and picks the tile.
static bool finish_on_host(Averaging *averaging, const Tile *tile, double *cells, Error *error) {
    const size_t bytes = (size_t)averaging->count * averaging->strategy->points_a_cut * sizeof(double);
    const double *on_device = averaging->values;
    double *values = averaging->values = host_allocate(bytes, error);
    bool solved = values && (averaging->unsettled == averaging->count ||
                             device_copy(averaging->device, values, on_device, bytes, error));
    for (uint32_t first = 0, size; solved && first < averaging->count; first += size) {
        size = group_size(averaging, first);
        solved = average_by_halving(averaging, first, first + size, error);
    }
    if (solved) {
        pick_tile(averaging->strategy, tile, values);
        solved = device_copy(averaging->device, cells, values, tile->count * sizeof *values, error);
    }
    free(values);
    return solved;
}

// A tile of whole cuts, as most are, gets its means in place.
static bool average(QuadratureSolver *solver, Averaging *averaging, const Tile *tile, double *cells,
                    Error *error) {
    const size_t points = (size_t)averaging->count * solver->strategy.points_a_cut;
    const bool in_place = points == tile->count;
    double *means = in_place ? cells : device_allocate(solver->device, points * sizeof *means, error);
    averaging->values = means;
    bool solved = means && average_on_lattices(solver->lattices, averaging, error) &&
                  ((in_place && !averaging->unsettled) || finish_on_host(averaging, tile, cells, error));
    if (!in_place)
        device_free(solver->device, means);
    return solved;
}

static bool run_part(QuadratureSolver *solver, const Tile *tile, double *cells, double *error_estimate,
                     const Cancel *cancel, Error *error) {
    const Strategy *strategy = &solver->strategy;
    const uint32_t count = list_cuts(strategy, tile, NULL);
    uint32_t *cut = host_allocate(count * sizeof *cut, error);
    bool *settled = calloc((size_t)count + 1, sizeof *settled);
    Averaging averaging = {strategy, solver->device, cancel, count, cut, settled, .unsettled = count};
    bool solved = (cut && settled) || error_out_of_memory(error);
    if (solved) {
        list_cuts(strategy, tile, cut);
        solved = average(solver, &averaging, tile, cells, error);
    }
    *error_estimate = fmax(*error_estimate,
                           averaging.inner.error_estimate + averaging.error + strategy->rule.cut_off_error);
    solver->solver.cautions |= averaging.inner.cautions;
    free(cut), free(settled);
    return solved;
}

static bool run(Solver *base, const Tile *tile, void *cells, double *error_estimate, const Cancel *cancel,
                Error *error) {
    uint32_t most = tile->x_step < POINTS_AT_A_TIME ? POINTS_AT_A_TIME / tile->x_step : 1;
    if (tile->columns > 0 && most > tile->columns) // whole rows
        most -= most % tile->columns;
    *error_estimate = 0;
    bool solved = cancel_check(cancel, error);
    for (uint32_t done = 0; solved && done < tile->count; done += most) {
        Tile part = *tile;
        part.first += done;
        part.count = tile->count - done < most ? tile->count - done : most;
        solved =
            run_part((QuadratureSolver *)base, &part, (double *)cells + done, error_estimate, cancel, error);
    }
    return solved;
}

static void destroy(Solver *base) {
    QuadratureSolver *solver = (QuadratureSolver *)base;
    lattices_destroy(solver->lattices);
    free(solver);
}

Solver *quadrature_solver(Device *device, const Plan *plan, Error *error) {
    QuadratureSolver *solver = malloc(sizeof *solver);
    if (!solver)
        return error_out_of_memory(error), NULL;
    *solver = (QuadratureSolver){.solver = {.run = run, .destroy = destroy}, .device = device};
    if (strategy_choose(plan, &solver->strategy, error) &&
        (solver->lattices = lattices_create(device, &solver->strategy, error)))
        return &solver->solver;
    destroy(&solver->solver);
    return NULL;
}

Cost quadrature_cost(const Plan *plan) {
    Strategy strategy;
    Error ignored; // solver_create will report it
    return strategy_choose(plan, &strategy, &ignored) ? strategy.cost : (Cost){.per_point = 1e6};
}
