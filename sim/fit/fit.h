// Fits a scene's free parameters to a measured map, anywhere inside their ranges. docs/fitting.md gives the
// method. The same scene, data and seed give the same answer on one model of device, with any threads.
#pragma once

#include "sim/fit/linear_terms.h"
#include "sim/scene/scene.h"
#include "sim/text/warnings.h"

typedef struct {
    const Plan *plan;
    double *values; // in the host's memory, with room for the plan's points
    double error_estimate;
    uint32_t cautions;
    bool refused; // the solver took it as bad input, which does not fail the batch but fills in its error
} PlanToSolve;

// Solves plans that do not depend on each other, and returns when all are done.
typedef bool BatchSolver(void *context, PlanToSolve *batch, int count, const Cancel *cancel, Error *error);

typedef enum { FIT_SEARCHING, FIT_REFINING } FitStage;

typedef struct {
    FitStage stage;
    double done; // a guess, which rises from 0 to 1
    int solves;
    int improvements;                  // rises whenever the two below change; they hold once it is above 0
    double value[MAX_FREE_PARAMETERS]; // the best so far, in the order of fit.free
    double rms;                        // of its residual, on the part of the data that it was compared with
} FitProgress;

typedef struct {
    const Scene *scene; // with its data
    BatchSolver *solve;
    void *solver; // its context
    int threads;  // for the search's own arithmetic; 0 means the cores allowed
    const Cancel *cancel;
    // Called after every batch, on the thread that called fit_scene. May be NULL.
    void (*on_progress)(void *context, const FitProgress *progress);
    void *context;
} FitRequest;

typedef struct {
    const Scene *scene; // with the fitted values
    int count;
    // In the order of fit.free. The covariance has `count` rows of `count` numbers, with no gaps.
    double value[MAX_FREE_PARAMETERS], standard_error[MAX_FREE_PARAMETERS];
    double covariance[MAX_FREE_PARAMETERS * MAX_FREE_PARAMETERS];
    LinearTerms terms;
    double gain_error, offset_error;
    double error_estimate; // the solver's, at the fitted values
    int solves;
    bool interrupted; // the values are then the best so far, and every error is NaN
    Warnings warnings;
} Fit;

// Says why a scene cannot be fitted, with no solve. fit_scene starts with it.
bool fit_check(const Scene *scene, Error *error);

// Once it is cancelled it returns the best so far, or fails with STATUS_INTERRUPTED where there is none yet.
Fit *fit_scene(const FitRequest *request, Error *error);
void fit_free(Fit *fit); // NULL is allowed

// The scene with these values for its free parameters, such as a FitProgress's.
const Scene *scene_with_free_values(const Scene *scene, const double *value, Error *error);

static inline const char *fit_parameter_name(const Scene *scene, int index) {
    return scene->parameter[scene->fit.free[index].parameter].name;
}

typedef struct {
    const char *name;
    double value, standard_error; // the error is NaN where it is not known
} Estimated;

enum { MOST_ESTIMATED = MAX_FREE_PARAMETERS + 3 };

// The free parameters, and then fit.gain, fit.offset and fit.rms. Returns how many there are.
int fit_table(const Fit *fit, Estimated rows[MOST_ESTIMATED]);

// From −1 to 1.
double fit_correlation(const Fit *fit, int first, int second);
