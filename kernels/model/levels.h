// What a plan with MODEL_LEVELS shows of itself outside the solvers.
#pragma once

#include "kernels/error.h"
#include "kernels/model/bounds.h"
#include "kernels/plan.h"

BEGIN_C

// "0" to "63" with a prefix, for an initialiser.
#define TEN_NAMES(p) p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
#define LEVEL_NAMES(p)                                                                                       \
    TEN_NAMES(p), TEN_NAMES(p "1"), TEN_NAMES(p "2"), TEN_NAMES(p "3"), TEN_NAMES(p "4"), TEN_NAMES(p "5"),  \
        p "60", p "61", p "62", p "63"

int model_level_count(const Plan *plan);

// The top level's population above which too few levels are kept; infinite where it is a state like any
// other. Of any plan.
double model_top_limit(const Plan *plan);

// Whether every expression repeats with theta.
bool model_is_periodic(const Plan *plan);

// Of any plan.
bool plan_has_spectra(const Plan *plan);

// Whether NVRTC can be loaded, without which a GPU solves no model that it has not solved before.
bool model_has_compiler(Error *why_not);

// The eigenvalues of H(time) in rising order, at the values in plan->parameter (axes are ignored). Times and
// energies are in the scene's own units. Takes microseconds for a few levels and a millisecond for 64, and
// gives NaN where a coefficient is not finite, as sin(t)/t is at 0.
void model_energy_levels(const Plan *plan, double time, double energies[MAX_LEVELS]);

END_C
