// The parts of a scene that are operators with an expression.
#pragma once

#include "sim/scene/model_draft.h"

// `model.hamiltonian` and `model.jumps`.
bool read_hamiltonian(ModelDraft *draft, Error *error);
bool read_jumps(ModelDraft *draft, Error *error);

// The qubit has these too: `bath.spectra`, and a `measure.observable` with an operator.
bool read_spectra(ModelDraft *draft, Error *error);
bool read_observed_operator(ModelDraft *draft, Error *error);
