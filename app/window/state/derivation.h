// Computes a derived quantity with the matrix kernels, as a task, in the memory where the snapshots are.
#pragma once

#include "app/window/state/recipe.h"

typedef struct Derivation Derivation;
Derivation *derivation_create(Runner *runner);
void derivation_destroy(Derivation *derivation);

// From the start until derivation_finish.
bool derivation_is_busy(const Derivation *derivation);
void derivation_start(Derivation *derivation, const Recipe *recipe);
bool derivation_has_ended(const Derivation *derivation);
// Once it has ended. The picture lasts until the next start.
bool derivation_finish(Derivation *derivation, Picture *picture, Error *error);
