// Some or all of the data's rows and columns, and the scene's theory on them. A search needs only a few.
#pragma once

#include "sim/fit/descent.h"
#include "sim/fit/fit.h"
#include "sim/process/process.h"

// Runs the scene's `process` on the thread that calls it. All zero is a new one.
typedef struct {
    Device *device;
    Processor *processor;
    double *raw;
} HostProcessor;

// In place, and always on the same grid.
bool host_process(HostProcessor *host, const Scene *scene, const Grid *grid, double *values, Error *error);
void host_processor_free(HostProcessor *host);

typedef struct Subset Subset;

// What all the stages of one fit share.
typedef struct {
    const FitRequest *request;
    const Scene *scene; // the request's, with a number for each free parameter
    FitProgress progress;
    double stage_end;      // what progress.done creeps towards
    const Subset *leading; // the one with the best position so far, or NULL
    Error refusal;         // why the last position that broke a limit did so
} Fitter;

// Through the request's solver, with a report of the progress.
bool fitter_solve(Fitter *fitter, PlanToSolve *batch, int count, Error *error);

struct Subset {
    Fitter *fitter;
    const Measured *data;
    Measured thinned; // empty where it has all the data
    Plan *plan;
    Regression regression;
    HostProcessor processor;
    double *scratch;

    // The best position that it has been solved at.
    Position best;
    double best_squares, *best_theory;
    double error_estimate; // the largest in the last batch
    uint32_t cautions;     // of that batch
};

// Takes about that many points. It must not move, and needs subset_free even if this fails.
bool subset_create(Subset *subset, Fitter *fitter, size_t points, double tolerance, Error *error);
void subset_free(Subset *subset);

// Of one solve. Where the position breaks a limit, it is that at the scene's own values.
double subset_work(const Subset *subset, const Position *position);
// Over all the free parameters.
Objective subset_objective(Subset *subset);
// Fills in the squares of each at its position.
bool subset_score(Subset *subset, Candidate *candidates, int count, Error *error);
