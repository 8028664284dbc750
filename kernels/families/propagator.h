#pragma once

#include "kernels/propagator/setup.h"
#include "kernels/solver.h"

// As solver_create, but a cell has problem_cell_bytes.
Solver *propagator_solver_create(Device *device, const Plan *plan, Purpose purpose, Error *error);
