// One pass over some patches. It is cut into tasks, each for a crew of teams, and a team works on a strip.
// On processors a crew is one thread. On a GPU it is a block, and a team has a thread for each column.
#pragma once

#include "kernels/device_buffer.h"
#include "kernels/patches/system.h"

BEGIN_C

typedef enum {
    PASS_INTEGRATE, // the pieces, at their nodes
    PASS_MULTIPLY,  // them, at the period's nodes
    PASS_CHECK,     // both grids' residuals
    PASS_POINTS,
} PassKind;

enum {
    MOST_TASK_ROWS = 4,
    PROPAGATORS_AT_ONCE = 4,
    MOST_TASK_COLUMNS = 256,
    TASK_STRIPS = 4, // that are integrated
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
    uint32_t tasks_a_job, column_tasks;
    int32_t task_rows, task_columns, points_at_once;
    double *pieces;      // a grid for each job
    double *periods;     // a grid for each slot
    uint64_t *residuals; // RESIDUALS for each slot, as the bits of doubles
    Tile tile;
    double *cells; // values, or for the mode `floquet` as in propagator_doubles
    PatchReport *report;
    const Cancel *cancel; // on processors
} Pass;

PORTABLE size_t whole_strips(size_t doubles) {
    return (doubles + STRIP - 1) / STRIP * STRIP;
}

// The memory that a crew's teams share.
PORTABLE size_t crew_doubles(const Pass *pass) {
    const PatchSystem *system = &pass->system;
    switch (pass->kind) {
    case PASS_INTEGRATE:
        return whole_strips((size_t)system->entries + (size_t)system->terms + (size_t)system->waveforms + 1);
    case PASS_MULTIPLY:
        return (size_t)(pass->task_rows * (system->most_nodes[GRID_PIECES][AXIS_X] + pass->task_columns)) *
               map_doubles(system);
    case PASS_POINTS: return (size_t)pass->task_rows * grid_row_doubles(system, GRID_PERIOD);
    default: return 0;
    }
}

// That of each team. Those that integrate all work in the first one's.
PORTABLE size_t team_doubles(const Pass *pass) {
    const PatchSystem *system = &pass->system;
    const size_t rows = (size_t)system->components + 1, at_once = (size_t)pass->points_at_once;
    const size_t spare_maps = system->mode == MODE_STEADY                                 ? 1
                              : pays_to_square(system, system->skipped + system->counted) ? 2
                                                                                          : 0;
    switch (pass->kind) {
    case PASS_INTEGRATE:
        return (size_t)(3 * banded_rows(system) + system->varying_blocks * BAND * system->history) * STRIP;
    case PASS_MULTIPLY: return at_once * map_doubles(system) + rows * STRIP;
    case PASS_POINTS:
        return system->mode == MODE_FLOQUET
                   ? (size_t)PROPAGATORS_AT_ONCE * STRIP
                   : at_once * node_doubles(system, GRID_PERIOD) + spare_maps * map_doubles(system) +
                         3 * (size_t)system->width;
    default: return STRIP;
    }
}

// Each runs tasks 0 to `tasks`, of about so many operations each. A GPU's need not be finished on return.
bool pass_on_processors(Device *device, const Pass *pass, uint32_t tasks, double operations,
                        DeviceBuffer *scratch, Error *error);
bool pass_on_gpu(Device *device, const Pass *pass, uint32_t tasks, double operations, DeviceBuffer *scratch,
                 Error *error);

END_C
