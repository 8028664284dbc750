// The propagator's solver on each back end. Both take the setup. A cell has problem_cell_bytes.
#pragma once

#include "kernels/family.h"
#include "kernels/propagator/limits.h"

BEGIN_C
Solver *propagator_solver_on_processors(Device *device, PropagatorSetup *setup,
                                        const PropagatorSurvey *survey, Error *error);
Solver *propagator_solver_on_gpu(Device *device, PropagatorSetup *setup, const PropagatorSurvey *survey,
                                 Error *error);
END_C
