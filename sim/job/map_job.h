// The inside of a map's job.
#pragma once

#include "sim/job/job.h"
#include "sim/job/map.h"
#include "sim/job/snapshot.h"

typedef struct {
    Job job;
    FramesRequest request; // its scene is retained, and changes under the runner's lock
    Plan *plan;
    Grid grid; // of one frame
    Tile whole;
    Cells cells;

    // Under `merging`.
    Cells owners;           // in the host's memory: a worker's number for each point, where they are tracked
    uint32_t finest_step;   // of the passes that have begun
    Tile first_pass;        // of a map that refines
    double first_pass_left; // samples
    double next_snapshot_at;
    Values *values; // the newest
} MapJob;

// map.c. The first fills the ledger with ever finer passes, for workers of that rate.
void map_lay_out_passes(MapJob *map, Ledger *ledger, double rate);
bool map_allocate_cells(MapJob *map, Error *error);
void map_free_cells(MapJob *map);

// previews.c, on the worker that prepares the job. The first shows the first pass, solved point by point.
bool map_sketch(MapJob *map, int worker, Evaluator *evaluator, Error *error);
// Where a GPU must wait for the compiler, shows the processors' values until it is ready.
bool map_draw_while_compiling(MapJob *map, int worker, Evaluator *gpu, Error *error);
