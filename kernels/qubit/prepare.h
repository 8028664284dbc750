// Settles how a qubit's plan is to be solved, and whether it is within the limits.
#pragma once

#include "kernels/qubit/survey.h"
#include "kernels/solver.h"

BEGIN_C

typedef struct {
    Program program; // with its precision, its spans and the room in its tables settled; for program_free
    size_t number_count, table_bytes;
    QubitSurvey survey;
    Cost cost;
    double error_estimate; // for jumps; each point of the master equation has its own
    bool may_turn_double;  // in the second pass
} Prepared;

bool qubit_prepare(const Plan *plan, Prepared *prepared, Error *error);
// For the points that the master equation's first pass left: each by itself, and in double precision unless
// the plan says single. It borrows the first's numbers.
Prepared qubit_second_pass(const Prepared *first);
bool qubit_check_limits(const Plan *plan, Error *error);

END_C
