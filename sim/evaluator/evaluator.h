// A device with the solver of the plan that it ran last. It is synchronous, and serves one thread at a time.
// Each of the runner's workers has one, on every rank, and so does each user of the library.
#pragma once

#include <stdatomic.h>

#include "kernels/solver.h"

// All zero but for the device is a new one.
typedef struct {
    Device *device;
    Plan *plan;
    Solver *solver; // for `plan`
    void *scratch;
    size_t scratch_bytes;
} Evaluator;

// Closes the device too.
void evaluator_close(Evaluator *evaluator);

// Memory on the device, which lasts until the next such call.
void *evaluator_scratch(Evaluator *evaluator, size_t bytes, Error *error);

// Makes a solver for a copy of the plan, unless it has that one already.
bool evaluator_load(Evaluator *evaluator, const Plan *plan, Error *error);

typedef struct {
    double seconds;
    double error_estimate;
    uint32_t cautions;
    size_t bytes; // written
} Outcome;

// Of the plan that is loaded. `cells` is in the device's memory.
bool evaluator_run_tile(Evaluator *evaluator, const Tile *tile, void *cells, Outcome *outcome,
                        const Cancel *cancel, Error *error);

// Another thread may read `done` and raise `cancel`.
typedef struct {
    Cancel cancel;
    _Atomic double done; // 0 to 1
    bool of_many_plans;  // so that their caller, and not each solve, moves `done` on
} Progress;

// In the host's memory, with a number for each of a plan's points.
typedef struct {
    double *values;
    double *errors; // standard errors, or NULL
    double error_estimate;
    uint32_t cautions;
} Solution;

// Loads a plan that has this cost, and solves all of it.
bool evaluator_solve(Evaluator *evaluator, const Plan *plan, Cost cost, Solution *solution,
                     Progress *progress, Error *error);
// Whether that is sure to end before a user could tell.
bool evaluator_is_quick(const Evaluator *evaluator, const Plan *plan, Cost cost);
