#pragma once

#include "kernels/propagator/setup.h"
#include "kernels/solver.h"

// As solver_create, but a cell has problem_cell_bytes. `given` may be NULL.
Solver *propagator_solver_create(Device *device, const Plan *plan, Purpose purpose,
                                 const GivenPropagators *given, Error *error);
