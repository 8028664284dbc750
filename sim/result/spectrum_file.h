// Spectra as .npz files.
#pragma once

#include "sim/evaluator/spectrum.h"

// Whole or not at all.
bool spectrum_write(const Spectrum *spectrum, const char *path, Error *error);

// Fills in a spectrum that is all zero. spectrum_clear frees it, also after a failure.
bool spectrum_read(const char *path, Spectrum *spectrum, Error *error);
