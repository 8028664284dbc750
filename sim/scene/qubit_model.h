// The built-in qubit as a model of two levels, for the solvers that know only models.
#pragma once

#include "sim/scene/document.h"

// Adds SECTION_MODEL to a plan that has the qubit's settings, with any spectra and observed operator.
bool write_qubit_model(SceneDocument *document, Error *error);
