#pragma once

#include "kernels/solver.h"

BEGIN_C
Solver *qubit_solver_on_gpu(Device *device, const Plan *plan, Error *error);
END_C
