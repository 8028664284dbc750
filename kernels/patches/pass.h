// One pass over some patches. A patch's share of it has two dimensions, and the back end cuts it into tasks.
#pragma once

#include "kernels/device_buffer.h"
#include "kernels/patches/system.h"

BEGIN_C

// What each does, and what its two dimensions count.
typedef enum {
    PASS_INTEGRATE, // finds the pieces' maps: their strips, by their nodes
    PASS_MULTIPLY,  // finds the period's maps: their nodes along x, by those along y
    PASS_CHECK,     // finds the residuals: 1, by their number
    PASS_POINTS,    // finds the values: the columns of the tile's lattice, by its rows
} PassKind;

enum {
    MOST_TASK_COLUMNS = 256, // of points, on processors
    RESIDUALS =
        (MOST_PIECES + 1) * PATCH_AXES, // of a patch: for each piece and then the period, along each axis
};

typedef struct {
    uint32_t patch[PATCH_AXES], frame;
    uint32_t slot;                                 // where its grid of the period is kept
    uint32_t first[PATCH_AXES], count[PATCH_AXES]; // the part of the tile's lattice that lies in it
} PatchJob;

// Each field only rises.
typedef struct {
    uint64_t error_estimate; // the bits of a double
    uint64_t passes_top_limit;
    uint64_t has_unsolved; // points, whose cells are NaN
} PatchReport;

typedef struct {
    PatchSystem system;
    PassKind kind;
    const PatchJob *jobs;
    uint32_t job_count;
    uint32_t extent[PATCH_AXES];    // of the largest job
    double job_operations;          // its multiply-adds
    uint32_t task_size[PATCH_AXES]; // see pass_cut
    uint32_t tasks[PATCH_AXES];     // of each job
    double *pieces;                 // a grid for each job
    double *periods;                // a grid for each slot
    uint64_t *residuals;            // RESIDUALS for each slot, as the bits of doubles
    Tile tile;
    double *cells; // values, or for the mode `floquet` as in propagator_doubles
    PatchReport *report;
    const Cancel *cancel; // on the host
} Pass;

PORTABLE uint32_t parts_of(uint32_t total, uint32_t part) {
    return (total + part - 1) / part;
}

// The size of the fewest equal parts that are no larger than `most`.
PORTABLE uint32_t even_part(uint32_t total, uint32_t most) {
    return parts_of(total, parts_of(total, most));
}

PORTABLE int at_most(int count, int most) {
    return count < most ? count : most;
}

PORTABLE void pass_cut(Pass *pass, uint32_t along_x, uint32_t along_y) {
    pass->task_size[AXIS_X] = along_x, pass->task_size[AXIS_Y] = along_y;
    for (int a = 0; a < PATCH_AXES; a++)
        pass->tasks[a] = parts_of(pass->extent[a], pass->task_size[a]);
}

PORTABLE uint32_t pass_tasks(const Pass *pass) {
    return pass->job_count * pass->tasks[AXIS_X] * pass->tasks[AXIS_Y];
}

// The grid that PASS_MULTIPLY or PASS_POINTS interpolates.
PORTABLE NodeGrid interpolated_grid(PassKind kind) {
    return kind == PASS_MULTIPLY ? GRID_PIECES : GRID_PERIOD;
}

typedef struct {
    const Pass *pass;
    const PatchSystem *system;
    PassKind kind;
    const PatchJob *job;
    const AxisPatch *along[PATCH_AXES];
    double *pieces, *period;                  // the job's grids
    int first[PATCH_AXES], count[PATCH_AXES]; // both counts are 0 beyond a smaller job's edge
} PatchTask;

PORTABLE const double *task_grid(const PatchTask *task, NodeGrid grid) {
    return grid == GRID_PIECES ? task->pieces : task->period;
}

PORTABLE int job_extent(const PatchTask *task, int axis) {
    if (task->kind == PASS_INTEGRATE && axis == AXIS_Y)
        return task->along[AXIS_X]->nodes[GRID_PIECES] * task->along[AXIS_Y]->nodes[GRID_PIECES];
    return task->kind == PASS_MULTIPLY ? task->along[axis]->nodes[GRID_PERIOD]
           : task->kind == PASS_POINTS ? (int)task->job->count[axis]
                                       : (int)task->pass->extent[axis];
}

// `kind` is the pass's, as a constant where a kernel knows it.
PORTABLE PatchTask patch_task(const Pass *pass, PassKind kind, uint32_t number) {
    const PatchSystem *system = &pass->system;
    const uint32_t across = pass->tasks[AXIS_X], down = pass->tasks[AXIS_Y],
                   job_number = number / across / down;
    const PatchJob *job = pass->jobs + job_number;
    PatchTask task = {
        pass,
        system,
        kind,
        job,
        {axis_patch(system, AXIS_X, job->patch[AXIS_X]), axis_patch(system, AXIS_Y, job->patch[AXIS_Y])},
        kind == PASS_POINTS ? NULL : pass->pieces + job_number * grid_doubles(system, GRID_PIECES),
        pass->periods + job->slot * grid_doubles(system, GRID_PERIOD),
        {(int)(number % across * pass->task_size[AXIS_X]),
         (int)(number / across % down * pass->task_size[AXIS_Y])},
        {0, 0}};
    const int columns = job_extent(&task, AXIS_X) - task.first[AXIS_X],
              rows = job_extent(&task, AXIS_Y) - task.first[AXIS_Y];
    if (columns > 0 && rows > 0)
        task.count[AXIS_X] = at_most(columns, (int)pass->task_size[AXIS_X]),
        task.count[AXIS_Y] = at_most(rows, (int)pass->task_size[AXIS_Y]);
    return task;
}

// A GPU's pass need not be finished on return.
bool pass_on_processors(Device *device, Pass *pass, DeviceBuffer *scratch, Error *error);
bool pass_on_gpu(Device *device, Pass *pass, DeviceBuffer *scratch, Error *error);

END_C
