#include "kernels/families/sharing.h"

#include "kernels/families/propagator.h"
#include "kernels/patches/patch_solver.h"
#include "kernels/propagator/limits.h"

// Unsolved points that are nearer than this go on together.
enum { GAP_ON_PROCESSORS = 8, GAP_ON_GPU = 1 << 16 };

typedef struct {
    Solver solver;
    Device *device;
    PatchLayout *layout;
    PatchSolver *patches;
    SolverMaker *alone;
    Solver *next; // for the points that are left; made when there are some
    // For the mode `floquet`, the next solver takes every point, with its propagator.
    DeviceBuffer propagators;
    GivenPropagators given;
} SharingSolver;

// An operation in double precision counts as two.
Cost cost_with_sharing(const Plan *plan, Cost alone) {
    PatchLayout *layout = patch_layout_create(plan, false);
    Cost cost = alone;
    if (layout && (!plan->point_by_point || layout->is_dear_alone))
        cost = (Cost){.per_point = 2 * layout->operations,
                      .sharing_points = layout->is_dear_alone
                                            ? 0
                                            : (uint32_t)fmin(axis_patch(&layout->system, AXIS_X, 0)->count,
                                                             MOST_TASK_COLUMNS),
                      .point_by_point = alone.per_point};
    if (layout && cost.sharing_points && plan->mode == MODE_FLOQUET)
        cost.per_point += point_cost(&layout->setup->problem, STAGE_GIVEN, 1).per_point;
    patch_layout_destroy(layout);
    return cost;
}

static Solver *solver_of_layout(Device *device, PatchLayout *layout, SolverMaker *alone, Error *error);

static bool make_next(SharingSolver *solver, Error *error) {
    const Plan *plan = solver->layout->setup->plan;
    PatchLayout *finer = solver->next || solver->layout->is_finest ? NULL : patch_layout_create(plan, true);
    if (!solver->next)
        solver->next = finer ? solver_of_layout(solver->device, finer, solver->alone, error)
                             : solver->alone(solver->device, plan, error);
    return solver->next != NULL;
}

// `values` and `again` are on the host, and `cells` is free to be written.
static bool solve_the_rest(SharingSolver *solver, const Tile *tile, double *cells, double *values,
                           double *again, double *error_estimate, const Cancel *cancel, Error *error) {
    const uint32_t gap = device_info(solver->device)->gpu == HOST_MEMORY ? GAP_ON_PROCESSORS : GAP_ON_GPU;
    for (uint32_t first = 0; first < tile->count; first++) {
        if (!isnan(values[first]))
            continue;
        Tile run = *tile;
        run.first += first, run.count = 1;
        for (uint32_t i = 1; first + i < tile->count && i < run.count + gap; i++)
            run.count = isnan(values[first + i]) ? i + 1 : run.count;
        double estimate;
        if (!solver_run(solver->next, &run, cells, &estimate, cancel, error) ||
            !device_copy(solver->device, again, cells, run.count * sizeof *again, error))
            return false;
        *error_estimate = fmax(*error_estimate, estimate);
        for (uint32_t i = 0; i < run.count; i++)
            values[first + i] = isnan(values[first + i]) ? again[i] : values[first + i];
    }
    solver->solver.cautions |= solver_cautions(solver->next);
    return true;
}

static bool run_tile(Solver *base, const Tile *tile, void *cells, double *error_estimate,
                     const Cancel *cancel, Error *error) {
    SharingSolver *solver = (SharingSolver *)base;
    PatchReport report;
    if (!patch_solver_run(solver->patches, tile, cells, &report, cancel, error))
        return false;
    memcpy(error_estimate, &report.error_estimate, sizeof *error_estimate);
    base->cautions |= report.passes_top_limit ? CAUTION_TOP_LEVEL : 0;
    if (!report.has_unsolved)
        return true;
    const size_t bytes = tile->count * sizeof(double);
    double *values = make_next(solver, error) ? host_allocate(2 * bytes, error) : NULL;
    bool solved =
        values && device_copy(solver->device, values, cells, bytes, error) &&
        solve_the_rest(solver, tile, cells, values, values + tile->count, error_estimate, cancel, error) &&
        device_copy(solver->device, cells, values, bytes, error);
    free(values);
    return solved;
}

static Device *gpu_of(const SharingSolver *solver) {
    return device_info(solver->device)->gpu == HOST_MEMORY ? NULL : solver->device;
}

// In parts, which bound the memory of their propagators.
static bool run_tile_of_modes(Solver *base, const Tile *tile, void *cells, double *error_estimate,
                              const Cancel *cancel, Error *error) {
    SharingSolver *solver = (SharingSolver *)base;
    const DeviceInfo *device = device_info(solver->device);
    const size_t bytes = propagator_doubles(solver->layout->system.levels) * sizeof(double);
    const double room =
        gpu_of(solver) ? (double)device->memory_bytes / 64 : device->cores * (double)(16 << 20);
    const uint32_t most = (uint32_t)fmin(tile->count, room / (double)bytes);
    double *propagators = buffer_reserve(gpu_of(solver), &solver->propagators, most * bytes, error);
    if (!propagators || (!solver->next && !(solver->next = propagator_solver_create(
                                                solver->device, solver->layout->setup->plan, FOR_VALUES,
                                                &solver->given, error))))
        return false;
    *error_estimate = 0;
    Tile part = *tile;
    for (uint32_t done = 0; done < tile->count; done += part.count, part.first += part.count) {
        PatchReport report;
        double estimate;
        part.count = tile->count - done < most ? tile->count - done : most;
        solver->given = (GivenPropagators){propagators, part.first};
        if (!patch_solver_run(solver->patches, &part, propagators, &report, cancel, error) ||
            !solver_run(solver->next, &part, (double *)cells + done, &estimate, cancel, error))
            return false;
        *error_estimate = fmax(*error_estimate, estimate);
    }
    base->cautions = solver_cautions(solver->next);
    return true;
}

static void destroy(Solver *base) {
    SharingSolver *solver = (SharingSolver *)base;
    solver_destroy(solver->next);
    buffer_release(gpu_of(solver), &solver->propagators);
    patch_solver_destroy(solver->patches);
    patch_layout_destroy(solver->layout);
    free(solver);
}

// Takes the layout.
static Solver *solver_of_layout(Device *device, PatchLayout *layout, SolverMaker *alone, Error *error) {
    SharingSolver *solver = malloc(sizeof *solver);
    if (!solver)
        return patch_layout_destroy(layout), error_out_of_memory(error), NULL;
    *solver = (SharingSolver){
        .solver = {layout->system.mode == MODE_FLOQUET ? run_tile_of_modes : run_tile, destroy, 0},
        .device = device,
        .layout = layout,
        .patches = patch_solver_create(device, layout, error),
        .alone = alone};
    if (solver->patches)
        return &solver->solver;
    destroy(&solver->solver);
    return NULL;
}

// Even for a sparse tile, a GPU finds every patch's maps sooner than it could compile a model.
Solver *solver_with_sharing(Device *device, const Plan *plan, SolverMaker *alone, Error *error) {
    PatchLayout *layout = patch_layout_create(plan, false);
    if (layout && (!plan->point_by_point || layout->is_dear_alone || device_info(device)->gpu != HOST_MEMORY))
        return solver_of_layout(device, layout, alone, error);
    patch_layout_destroy(layout);
    return alone(device, plan, error);
}
