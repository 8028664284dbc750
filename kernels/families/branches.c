#include "kernels/branches.h"

#include "kernels/families/propagator.h"
#include "kernels/propagator/matching.h"

enum { MOST_TILE_BYTES = 64 << 20 };

typedef struct {
    Branches *branches;
    double *last; // the last point's cell, in the order of the branches
    double *gain;
} Joining;

static double squared_overlap(const double *a, const double *b, int levels) {
    double re = 0, im = 0;
    for (int i = OF_MODE_AMPLITUDES; i < OF_MODE_AMPLITUDES + 2 * levels; i += 2)
        re += a[i] * b[i] + a[i + 1] * b[i + 1], im += a[i] * b[i + 1] - a[i + 1] * b[i];
    return isfinite(re + im) ? re * re + im * im : 0;
}

static void order_by_energy(const double *cell, int levels, int *mode) {
    const double *energy = cell + OF_MODE_ENERGY;
    const size_t apart = mode_doubles(levels);
    for (int a = 0; a < levels; a++) {
        int place = a;
        for (; place > 0 && energy[(size_t)mode[place - 1] * apart] > energy[(size_t)a * apart]; place--)
            mode[place] = mode[place - 1];
        mode[place] = a;
    }
}

static void join_point(Joining *joining, uint32_t point, const double *cell) {
    Branches *branches = joining->branches;
    const int levels = branches->count;
    const size_t apart = mode_doubles(levels);
    int mode[MAX_LEVELS];
    for (int e = 0; point > 0 && e < levels * levels; e++)
        joining->gain[e] = squared_overlap(joining->last + (size_t)(e / levels) * apart,
                                           cell + (size_t)(e % levels) * apart, levels);
    if (point > 0)
        best_matching(joining->gain, levels, mode);
    else
        order_by_energy(cell, levels, mode);
    for (int b = 0; b < levels; b++) {
        const double *of_mode =
            memcpy(joining->last + (size_t)b * apart, cell + (size_t)mode[b] * apart, apart * sizeof *cell);
        const size_t at = (size_t)point * (size_t)levels + (size_t)b;
        branches->quasienergy[at] = of_mode[OF_MODE_QUASIENERGY] + 0.0;
        branches->value[at] = of_mode[OF_MODE_VALUE] + 0.0;
        branches->overlap[at] = of_mode[OF_MODE_OVERLAP];
    }
}

static bool join_tiles(Device *device, Solver *solver, Tile whole, Joining *joining, const Cancel *cancel,
                       Error *error) {
    Branches *branches = joining->branches;
    const size_t doubles = (size_t)branches->count * mode_doubles(branches->count),
                 cell_bytes = doubles * sizeof(double);
    const uint32_t most = (uint32_t)fmin(whole.count, (double)MOST_TILE_BYTES / (double)cell_bytes);
    double *in_host = host_allocate(most * cell_bytes, error);
    void *cells = in_host ? device_allocate(device, most * cell_bytes, error) : NULL;
    bool joined = cells != NULL;
    for (Tile tile = whole; joined && tile.first < whole.count; tile.first += tile.count) {
        double estimate = 0;
        tile.count = whole.count - tile.first < most ? whole.count - tile.first : most;
        joined = solver_run(solver, &tile, cells, &estimate, cancel, error) &&
                 device_copy(device, in_host, cells, tile.count * cell_bytes, error);
        branches->error_estimate = fmax(branches->error_estimate, estimate);
        for (uint32_t i = 0; joined && i < tile.count; i++)
            join_point(joining, tile.first + i, in_host + i * doubles);
    }
    device_free(device, cells);
    free(in_host);
    return joined;
}

bool branches_compute(Device *device, const Plan *plan, Branches *branches, const Cancel *cancel,
                      Error *error) {
    const size_t levels = (size_t)plan_model(plan)->levels;
    if (!branches_create(branches, plan->axis[AXIS_X].points, (int)levels, error))
        return false;
    double *scratch = malloc(levels * (mode_doubles((int)levels) + levels) * sizeof *scratch);
    Solver *solver = scratch ? propagator_solver_create(device, plan, FOR_BRANCHES, NULL, error)
                             : (error_out_of_memory(error), NULL);
    bool joined =
        solver && join_tiles(device, solver, tile_of_plan(plan),
                             &(Joining){branches, scratch + levels * levels, scratch}, cancel, error);
    solver_destroy(solver);
    free(scratch);
    if (!joined)
        branches_free(branches);
    return joined;
}

bool branches_create(Branches *branches, uint32_t points, int count, Error *error) {
    const size_t modes = (size_t)points * (size_t)count;
    double *numbers = malloc(3 * modes * sizeof *numbers);
    *branches =
        numbers ? (Branches){points, count, numbers, numbers + modes, numbers + 2 * modes, 0} : (Branches){0};
    return numbers || error_out_of_memory(error);
}

void branches_free(Branches *branches) {
    free(branches->quasienergy);
    *branches = (Branches){0};
}
