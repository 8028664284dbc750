#include "kernels/patches/patch_solver.h"

#include "kernels/backend.h"

enum { KEPT_BYTES = 256 << 20, GPU_PIECE_BYTES = 512 << 20 };
enum { MOST_JOB_COLUMNS = 512, MOST_JOB_ROWS = 16 }; // of points
enum {
    BUFFER_SYSTEM,
    BUFFER_JOBS,
    BUFFER_PIECES,
    BUFFER_PERIODS,
    BUFFER_RESIDUALS,
    BUFFER_TASKS,
    PATCH_BUFFERS
};

struct PatchSolver {
    Device *device, *gpu; // the second is NULL on processors
    const PatchLayout *layout;
    Pass pass; // with the device's memory
    DeviceBuffer buffer[PATCH_BUFFERS];
    uint32_t slots, at_once; // patches that are kept, and that are integrated together
    GrowingArray jobs, new_jobs, cut_jobs;
    uint64_t held[]; // 1 + the number of each slot's patch
};

static bool publish_jobs(PatchSolver *solver, const PatchJob *jobs, uint32_t count, Error *error) {
    const GrowingArray list = {.data = (char *)jobs, .bytes = count * sizeof *jobs};
    const void *place;
    bool published = buffer_publish(solver->gpu, &solver->buffer[BUFFER_JOBS], &list, 1, &place, error);
    solver->pass.jobs = place, solver->pass.job_count = count;
    return published;
}

static bool run_pass(PatchSolver *solver, PassKind kind, int along_x, int along_y, double job_operations,
                     Error *error) {
    Pass *pass = &solver->pass;
    pass->kind = kind, pass->job_operations = job_operations;
    pass->extent[AXIS_X] = (uint32_t)along_x, pass->extent[AXIS_Y] = (uint32_t)along_y;
    return ON_DEVICE(solver->device, pass_on_processors, pass_on_gpu)(solver->device, pass,
                                                                      &solver->buffer[BUFFER_TASKS], error);
}

static bool find_maps(PatchSolver *solver, const PatchJob *jobs, uint32_t count, Error *error) {
    const PatchSystem *system = &solver->pass.system;
    const int32_t *few = system->most_nodes[GRID_PIECES], *many = system->most_nodes[GRID_PERIOD];
    const int across = system->width / STRIP, nodes = few[AXIS_X] * few[AXIS_Y];
    const double multiplying = (double)node_doubles(system, GRID_PIECES) * many[AXIS_Y] *
                               (nodes + many[AXIS_X] * (few[AXIS_X] + system->components));
    solver->pass.pieces = buffer_reserve(solver->gpu, &solver->buffer[BUFFER_PIECES],
                                         count * grid_doubles(system, GRID_PIECES) * sizeof(double), error);
    return solver->pass.pieces && publish_jobs(solver, jobs, count, error) &&
           run_pass(solver, PASS_INTEGRATE, system->pieces * across, nodes,
                    solver->layout->strip_operations * across * nodes, error) &&
           run_pass(solver, PASS_MULTIPLY, many[AXIS_X], many[AXIS_Y], multiplying, error) &&
           run_pass(solver, PASS_CHECK, 1, (system->pieces + 1) * PATCH_AXES,
                    4.0 * (double)(grid_doubles(system, GRID_PIECES) + grid_doubles(system, GRID_PERIOD)),
                    error);
}

static uint64_t patch_number(const PatchSystem *system, const PatchJob *job) {
    return ((uint64_t)job->frame * system->patches[AXIS_Y] + job->patch[AXIS_Y]) * system->patches[AXIS_X] +
           job->patch[AXIS_X];
}

static bool find_missing_maps(PatchSolver *solver, const PatchJob *jobs, uint32_t count, Error *error) {
    solver->new_jobs.bytes = 0;
    for (const PatchJob *job = jobs; job < jobs + count; job++)
        if (solver->held[job->slot] != 1 + patch_number(&solver->pass.system, job)) {
            solver->held[job->slot] = 0;
            array_append(&solver->new_jobs, job, sizeof *job);
        }
    if (solver->new_jobs.failed)
        return error_out_of_memory(error);
    const PatchJob *missing = (const PatchJob *)solver->new_jobs.data;
    for (uint32_t left = (uint32_t)(solver->new_jobs.bytes / sizeof *missing), batch; left > 0;
         left -= batch, missing += batch) {
        batch = left < solver->at_once ? left : solver->at_once;
        if (!find_maps(solver, missing, batch, error))
            return false;
        for (uint32_t j = 0; j < batch; j++)
            solver->held[missing[j].slot] = 1 + patch_number(&solver->pass.system, &missing[j]);
    }
    return true;
}

static void append_in_parts(GrowingArray *parts, const PatchJob *job) {
    const uint32_t most[PATCH_AXES] = {even_part(job->count[AXIS_X], MOST_JOB_COLUMNS), MOST_JOB_ROWS};
    for (uint32_t row = 0; row < job->count[AXIS_Y]; row += most[AXIS_Y])
        for (uint32_t column = 0; column < job->count[AXIS_X]; column += most[AXIS_X]) {
            const uint32_t before[PATCH_AXES] = {column, row};
            PatchJob part = *job;
            for (int a = 0; a < PATCH_AXES; a++) {
                part.first[a] += before[a];
                part.count[a] = (uint32_t)at_most((int)(job->count[a] - before[a]), (int)most[a]);
            }
            array_append(parts, &part, sizeof part);
        }
}

// Every job gets as many tasks as the largest needs, and so the large ones are cut first.
static bool solve_points(PatchSolver *solver, const PatchJob *jobs, uint32_t count, Error *error) {
    solver->cut_jobs.bytes = 0;
    for (const PatchJob *job = jobs; job < jobs + count; job++)
        append_in_parts(&solver->cut_jobs, job);
    if (solver->cut_jobs.failed)
        return error_out_of_memory(error);
    const PatchJob *parts = (const PatchJob *)solver->cut_jobs.data;
    const uint32_t part_count = (uint32_t)(solver->cut_jobs.bytes / sizeof *parts);
    uint32_t most[PATCH_AXES] = {0};
    for (uint32_t j = 0; j < part_count; j++)
        for (int a = 0; a < PATCH_AXES; a++)
            most[a] = parts[j].count[a] > most[a] ? parts[j].count[a] : most[a];
    const PatchSystem *system = &solver->pass.system;
    const double row_doubles = (double)grid_row_doubles(system, GRID_PERIOD);
    const double row_operations = row_doubles * system->most_nodes[GRID_PERIOD][AXIS_Y] +
                                  (row_doubles + solver->layout->point_operations) * most[AXIS_X];
    return publish_jobs(solver, parts, part_count, error) &&
           run_pass(solver, PASS_POINTS, (int)most[AXIS_X], (int)most[AXIS_Y], row_operations * most[AXIS_Y],
                    error);
}

// The jobs that wait have a slot each.
static bool run_jobs(PatchSolver *solver, Error *error) {
    const PatchJob *jobs = (const PatchJob *)solver->jobs.data;
    const uint32_t count = (uint32_t)(solver->jobs.bytes / sizeof *jobs);
    solver->jobs.bytes = 0;
    if (solver->jobs.failed)
        return error_out_of_memory(error);
    return count == 0 ||
           (find_missing_maps(solver, jobs, count, error) && solve_points(solver, jobs, count, error));
}

// The first place on a lattice that is at `point` or after it.
static uint32_t place_from(uint32_t point, uint32_t origin, uint32_t step) {
    return point <= origin ? 0 : parts_of(point - origin, step);
}

static uint32_t patch_holding(const PatchSystem *system, int axis, uint32_t point) {
    uint32_t patch = 0;
    while (point >= axis_patch(system, axis, patch)->first + axis_patch(system, axis, patch)->count)
        patch++;
    return patch;
}

// Adds a job for each patch that has some of these rows of the tile's lattice. They all lie in one run along
// y.
static bool add_jobs(PatchSolver *solver, PatchJob job, Error *error) {
    const PatchSystem *system = &solver->layout->system;
    const Tile *tile = &solver->pass.tile;
    const uint32_t row_start = job.first[AXIS_Y] * tile->columns, tile_end = tile->first + tile->count;
    const bool one_row = job.count[AXIS_Y] == 1;
    const uint32_t first = one_row && tile->first > row_start ? tile->first - row_start : 0;
    const uint32_t end =
        one_row && tile_end - row_start < tile->columns ? tile_end - row_start : tile->columns;
    for (job.patch[AXIS_X] = 0; job.patch[AXIS_X] < system->patches[AXIS_X]; job.patch[AXIS_X]++) {
        const AxisPatch *run = axis_patch(system, AXIS_X, job.patch[AXIS_X]);
        const uint32_t from = place_from(run->first, tile->x0, tile->x_step),
                       to = place_from(run->first + run->count, tile->x0, tile->x_step);
        job.first[AXIS_X] = from > first ? from : first;
        if (job.first[AXIS_X] >= to || job.first[AXIS_X] >= end)
            continue;
        job.count[AXIS_X] = (to < end ? to : end) - job.first[AXIS_X];
        const uint64_t number = patch_number(system, &job);
        job.slot = (uint32_t)(number % solver->slots);
        if (solver->jobs.bytes &&
            number - patch_number(system, (const PatchJob *)solver->jobs.data) >= solver->slots &&
            !run_jobs(solver, error))
            return false;
        array_append(&solver->jobs, &job, sizeof job);
    }
    return true;
}

bool patch_solver_run(PatchSolver *solver, const Tile *tile, double *cells, PatchReport *report,
                      const Cancel *cancel, Error *error) {
    const PatchSystem *system = &solver->layout->system;
    Pass *pass = &solver->pass;
    pass->tile = *tile, pass->cells = cells, pass->cancel = cancel;
    solver->jobs.bytes = 0;
    if (!buffer_clear(solver->gpu, pass->report, sizeof *report, error))
        return false;
    const uint32_t rows = tile->count ? parts_of(tile->first + tile->count, tile->columns) : 0;
    for (PatchJob job = {.first = {0, tile->first / tile->columns}}; job.first[AXIS_Y] < rows;
         job.first[AXIS_Y] += job.count[AXIS_Y]) {
        const uint32_t row = tile->row0 + job.first[AXIS_Y] * tile->row_step;
        job.frame = row / system->y_points,
        job.patch[AXIS_Y] = patch_holding(system, AXIS_Y, row % system->y_points);
        const AxisPatch *run = axis_patch(system, AXIS_Y, job.patch[AXIS_Y]);
        const uint32_t end =
            place_from(job.frame * system->y_points + run->first + run->count, tile->row0, tile->row_step);
        job.count[AXIS_Y] = (end < rows ? end : rows) - job.first[AXIS_Y];
        if (!add_jobs(solver, job, error))
            return false;
    }
    return run_jobs(solver, error) && buffer_copy(solver->gpu, report, pass->report, sizeof *report, error);
}

// Processors keep a frame's patches, for a window that fills in its rows by turns. A GPU takes several frames
// at once.
static uint32_t slots_for(const PatchLayout *layout, const DeviceInfo *device) {
    const PatchSystem *system = &layout->system;
    const bool on_gpu = device->gpu != HOST_MEMORY;
    const double wanted = (double)system->patches[AXIS_X] * system->patches[AXIS_Y] *
                          (on_gpu ? layout->setup->problem.points[AXIS_Z] : 1);
    return (uint32_t)fmin(wanted,
                          fmax(KEPT_BYTES / ((double)grid_doubles(system, GRID_PERIOD) * sizeof(double)),
                               system->patches[AXIS_X]));
}

PatchSolver *patch_solver_create(Device *device, const PatchLayout *layout, Error *error) {
    const DeviceInfo *info = device_info(device);
    const PatchSystem *system = &layout->system;
    const uint32_t slots = slots_for(layout, info);
    PatchSolver *solver = calloc(1, sizeof *solver + slots * sizeof *solver->held);
    if (!solver)
        return error_out_of_memory(error), NULL;
    Device *gpu = info->gpu == HOST_MEMORY ? NULL : device;
    const double piece_bytes = (double)grid_doubles(system, GRID_PIECES) * sizeof(double);
    solver->device = device, solver->gpu = gpu, solver->layout = layout, solver->slots = slots;
    solver->at_once = (uint32_t)fmax(fmin(GPU_PIECE_BYTES / piece_bytes, gpu ? slots : info->cores / 4.0), 1);
    Pass *pass = &solver->pass;
    *pass = (Pass){.system = *system};
    const size_t report_bytes = aligned_bytes(sizeof(PatchReport));
    if (buffer_publish(gpu, &solver->buffer[BUFFER_SYSTEM], layout->array, PATCH_ARRAYS, pass->system.array,
                       error) &&
        (pass->periods = buffer_reserve(gpu, &solver->buffer[BUFFER_PERIODS],
                                        slots * grid_doubles(system, GRID_PERIOD) * sizeof(double), error)) &&
        (pass->report = buffer_reserve(gpu, &solver->buffer[BUFFER_RESIDUALS],
                                       report_bytes + (size_t)slots * RESIDUALS * sizeof(uint64_t), error))) {
        pass->residuals = (uint64_t *)((char *)pass->report + report_bytes);
        return solver;
    }
    patch_solver_destroy(solver);
    return NULL;
}

void patch_solver_destroy(PatchSolver *solver) {
    if (!solver)
        return;
    for (int b = 0; b < PATCH_BUFFERS; b++)
        buffer_release(solver->gpu, &solver->buffer[b]);
    free(solver->jobs.data);
    free(solver->new_jobs.data);
    free(solver->cut_jobs.data);
    free(solver);
}
