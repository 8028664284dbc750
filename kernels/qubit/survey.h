// What a qubit's plan asks of the solvers, judged from the points that hold its extremes.
#pragma once

#include "kernels/qubit/program.h"

// The start or the final reading, where it lies along the instantaneous basis. Its basis_rounding is most
// where the map takes the field through zero.
typedef struct {
    bool above, below;
    double as_surveyed, at_crossing;
} End;

typedef struct {
    // The most at any point surveyed.
    double steps;           // in a period, or in the duration if that is shorter; the coarser of two
    double cells;           // likewise, in a table for jumps
    double all_cells;       // in the duration
    double candidates;      // jumps in a trajectory, rejected ones included
    double step_error;      // a bound on it, for jumps
    double rounding_growth; // a bound on a Bloch vector's error from rounding, in units of epsilon
    double periods, memory; // of the duration, and for which an error is remembered
    End end[2];

    // Sums over the map, to be divided by its weight.
    double weight, total_steps, total_cells, total_events;
} QubitSurvey;

QubitSurvey survey_plan(const Plan *plan, const Program *program);
