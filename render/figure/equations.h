// A scene's Hamiltonian, bath and parameters, written out in the notation of text.h.
#pragma once

#include "sim/scene/scene.h"

// A line for each equation, and last the present values, with a new line between them. Both are for g_free.
char *equations_of_scene(const Scene *scene);
// Whether it has an effect and one value. Rates, the temperature and the second tone go without saying at 0.
bool parameter_is_worth_naming(const Scene *scene, int parameter);
// Such as "$\Delta$ = 0.3,  $\omega$ = 1", of all those.
char *label_of_parameters(const Scene *scene);
