// `bath.slow`. Each σ is a parameter of the plan, after all the scene's own, so a formula can give it.
#pragma once

#include "sim/scene/document.h"

// Comes before read_formulas.
bool read_sigmas(SceneDocument *document, Error *error);
// Writes the plan's section, once it is known which parameters have an effect.
bool read_noise(SceneDocument *document, Error *error);

// The parameters that `bath.slow` makes noisy, and those that hold its σ.
uint64_t noisy_parameters(const SceneDocument *document);
uint64_t sigma_parameters(const SceneDocument *document);
