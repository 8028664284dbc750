// What a plan with MODEL_LEVELS shows of itself outside the solvers.
#pragma once

#include "kernels/error.h"
#include "kernels/model/bounds.h"
#include "kernels/plan.h"

BEGIN_C

int model_level_count(const Plan *plan);

// Whether no expression names `t`, so that the model repeats with theta.
bool model_is_periodic(const Plan *plan);

// Whether NVRTC can be loaded, without which a GPU solves no model that it has not solved before.
bool model_has_compiler(Error *why_not);

// The eigenvalues of H(time) in rising order, at the values in plan->parameter (axes are ignored). Times and
// energies are in the scene's own units. Takes microseconds, and gives NaN where a coefficient is not finite,
// as sin(t)/t is at 0.
void model_energy_levels(const Plan *plan, double time, double energies[MAX_LEVELS]);

END_C
