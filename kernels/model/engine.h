// Takes a batch through its stages. The order is the same everywhere; a back end only runs each stage.
#pragma once

#include "kernels/family.h"
#include "kernels/model/setup.h"

BEGIN_C

typedef enum {
    STAGE_BEGIN, // course.h
    STAGE_PACE,  // pace.h
    // The master equation.
    STAGE_STEP,   // step.h, for the points in the batch's precision
    STAGE_RAISE,  // raise.h
    STAGE_FINISH, // error_control.h
    // Jumps.
    STAGE_TABULATE, // step.h
    STAGE_MULTIPLY, // walk.h, like the rest
    STAGE_WALK,
    STAGE_TALLY, // adds to the batch's cells
} Stage;

typedef struct Engine Engine;
struct Engine {
    bool (*run)(Engine *engine, Stage stage, Error *error);
    // Waits for the stages so far, and takes their report.
    bool (*collect)(Engine *engine, Report *report, Error *error);
    const Setup *setup;
    Batch batch;
    const Cancel *cancel;
    double error_estimate; // the largest so far
};

// Solves the batch's tile into its cells.
bool engine_solve(Engine *engine, Error *error);

// The parts of that, for a trace, which schedules its own courses. `needs` says which legs and precisions
// occur.
bool engine_begin(Engine *engine, Report *needs, Error *error);
bool engine_follow_legs(Engine *engine, const Report *needs, Error *error);
bool engine_walk_tables(Engine *engine, Error *error);

// Each takes the setup, even on failure.
Solver *model_solver_on_processors(Device *device, Setup *setup, Error *error);
Solver *model_solver_on_gpu(Device *device, Setup *setup, Error *error);

bool model_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                 Error *error);

END_C
