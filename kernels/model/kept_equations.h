// A model's equations do not depend on its parameters, and take longer to write than a point takes to solve.
// So those of the last few models are kept, and shared by every survey and solver of them.
#pragma once

#include "kernels/model/equations.h"

BEGIN_C

typedef struct KeptEquations KeptEquations;

// *equations lasts until the release, and must not be changed.
KeptEquations *equations_retain(const Plan *plan, const Equations **equations, Error *error);
void equations_release(KeptEquations *kept); // NULL is allowed

END_C
