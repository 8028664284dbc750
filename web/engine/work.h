// One frame of a map while it is computed. The keeper lends its tiles to the solvers, coarse passes first,
// and merges what they send back.
#pragma once

#include "kernels/frame/cells.h"
#include "sim/job/ledger.h"

typedef enum { SKETCH_NONE, SKETCH_WAITING, SKETCH_LENT } SketchState;

typedef struct {
    Device *device;
    uint32_t job; // counts the plans and frames so far, so that late tiles are told apart
    Plan *plan;
    Tile whole, first_pass;
    SketchState sketch;
    Ledger ledger;
    Cells cells;
    uint32_t finest_step; // among the passes that have begun to arrive
    double error_estimate;
    uint32_t cautions;
    Speed speed[FAMILIES];
} MapWork;

extern MapWork work;

// Carries on if that is what it is computing already. On failure it carries on as well.
bool work_start(const Plan *plan, uint32_t frame, Error *error);
// From 0 to 1, which it reaches only at the end; or -1 until the first pass is whole.
double work_done(void);
