// Settles how a qubit's plan is to be solved, and whether it is within the limits.
#pragma once

#include "kernels/qubit/survey.h"
#include "kernels/solver.h"

BEGIN_C

typedef struct {
    Program program; // with its precision, its spans and the room in its tables settled; for program_free
    size_t number_count, table_bytes;
    Survey survey;
    Cost cost;
    double interpolating, rounding; // bounds on their errors, in the precision chosen
    double error_estimate;          // the plan's own, or the bound on rounding if that is larger
} Prepared;

bool qubit_prepare(const Plan *plan, Prepared *prepared, Error *error);
bool qubit_check_limits(const Plan *plan, Error *error);
// Whether the steps of a prepared plan are within the limits.
bool qubit_steps_allowed(const Prepared *prepared);

END_C
