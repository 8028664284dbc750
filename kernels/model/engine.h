// Takes a batch through its stages. The order is the same everywhere; a back end only runs each stage.
#pragma once

#include "kernels/family.h"
#include "kernels/model/setup.h"

BEGIN_C

typedef enum {
    STAGE_BEGIN, // evolution.h
    STAGE_CUT,   // intervals.h
    // The master equation.
    STAGE_STEP,   // step.h, for the points in the batch's precision
    STAGE_RAISE,  // raise.h
    STAGE_FINISH, // error_control.h
    // Jumps.
    STAGE_TABULATE, // step.h
    STAGE_MULTIPLY, // trajectories.h, like the rest
    STAGE_ADVANCE,
    STAGE_TALLY, // adds to the batch's cells
} ModelStage;

typedef struct Engine Engine;
struct Engine {
    bool (*run)(Engine *engine, ModelStage stage, Error *error);
    // Waits for the stages so far, and takes their report.
    bool (*collect)(Engine *engine, StageReport *report, Error *error);
    const ModelSetup *setup;
    Batch batch;
    const Cancel *cancel;
    double error_estimate; // the largest so far
    uint32_t cautions;
};

// Solves the batch's tile into its cells.
bool engine_solve(Engine *engine, Error *error);

// The parts of that, for a trace, which schedules its own evolutions. `needs` says which legs and precisions
// occur.
bool engine_begin(Engine *engine, StageReport *needs, Error *error);
bool engine_follow_legs(Engine *engine, const StageReport *needs, Error *error);
bool engine_run_trajectories(Engine *engine, Error *error);

// Each takes the setup, even on failure.
Solver *model_solver_on_processors(Device *device, ModelSetup *setup, Error *error);
Solver *model_solver_on_gpu(Device *device, ModelSetup *setup, Error *error);

bool model_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                 Error *error);

END_C
