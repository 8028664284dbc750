// Lets a family's points share their maps where that pays, and leaves it the points for which they are not
// exact enough.
#pragma once

#include "kernels/solver.h"

typedef Solver *SolverMaker(Device *device, const Plan *plan, Error *error);

// `alone` is for the family's own solver.
Cost cost_with_sharing(const Plan *plan, Cost alone);
Solver *solver_with_sharing(Device *device, const Plan *plan, SolverMaker *alone, Error *error);
