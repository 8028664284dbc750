// What a qubit's plan will take, judged from the ends and the middle of its axes.
#pragma once

#include "kernels/qubit/program.h"
#include "kernels/solver.h"

BEGIN_C

typedef struct {
    Program program; // with its precision and the room in its tables settled; for program_free
    size_t number_count, table_bytes;
    Cost cost;
    double mean_steps;     // in a period
    double error_estimate; // the plan's own, or the bound on rounding if that is larger

    // The most at any point surveyed.
    double steps;         // in a period, or in the duration if that is shorter
    double cells;         // likewise, in a table for jumps
    double candidates;    // jumps in a trajectory, rejected ones included
    double snapping;      // the bias from jumping on a grid
    double interpolating; // the bound on its error
    double rounding;      // the bound on its error, in the precision chosen
} Prepared;

bool qubit_prepare(const Plan *plan, Prepared *prepared, Error *error);
bool qubit_check_limits(const Plan *plan, Error *error);
// Whether the steps of a prepared plan are within the limits.
bool qubit_steps_allowed(const Prepared *prepared);

END_C
