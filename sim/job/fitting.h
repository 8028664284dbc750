// Lets a fit solve on a runner's devices and ranks.
#pragma once

#include "sim/fit/fit.h"
#include "sim/job/runner.h"

typedef struct {
    Runner *runner;
    int priority;
    double *points_of_worker; // what each has solved is added here; may be NULL
} RunnerSolver;

// For FitRequest, with a RunnerSolver as its context. Any thread may call it, a task's included.
BatchSolver solve_on_runner;
