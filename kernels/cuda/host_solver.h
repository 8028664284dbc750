// Serves a GPU with the processors, for a plan whose single points are too long for a launch.
#pragma once

#include "kernels/solver.h"

BEGIN_C
Solver *host_solver_for_gpu(Device *gpu, const Plan *plan, Error *error);
END_C
