// The stage of reading a scene that has a `model`.
#pragma once

#include "sim/scene/document.h"

// In place of read_qubit: `model`, `bath.spectra`, `initial` and the observable, as the plan's SECTION_MODEL.
bool read_model(SceneDocument *document, Error *error);
