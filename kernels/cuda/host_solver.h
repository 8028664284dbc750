// Serves a GPU with the processors, for a plan whose single points are too long for a launch.
#pragma once

#include "kernels/solver.h"

BEGIN_C
Solver *host_solver_for_gpu(Device *gpu, const Plan *plan, Error *error);
// The same with a solver that is already made. It takes that, which is NULL after a failure, and its
// processors.
Solver *serve_gpu(Device *gpu, Device *processors, Solver *on_processors, size_t cell_bytes, Error *error);
END_C
