// The amplitudes of a problem at its points, each in a table over the axes that it follows.
#pragma once

#include "kernels/propagator/setup.h"

// Fills ARRAY_TABLES and ARRAY_AMPLITUDES, and each amplitude's peak.
bool tabulate_amplitudes(PropagatorSetup *setup, Error *error);
