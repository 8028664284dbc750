// Solves plans directly on a device, with no job runner.
#pragma once

#include "kernels/solver.h"

typedef struct {
    size_t count;
    double *values, *errors; // the errors are zero for the master equation
    double error_estimate;
} SolvedPlan;

// The plan of a scene, which may use ' for " to spare the backslashes. For free().
Plan *plan_of(const char *format, ...) __attribute__((format(printf, 1, 2)));
SolvedPlan solve_plan(Device *device, const Plan *plan);
void solution_free(SolvedPlan *solution);
// A tile's cells in the host's memory, for free().
void *solve_tile(Device *device, const Plan *plan, const Tile *tile, double *error_estimate);
// The tolerance, and with jumps five standard errors and the weight of ten trajectories.
double allowed_difference(const Plan *plan, const SolvedPlan *solution, size_t point);
