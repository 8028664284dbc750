// How many points of a row may share one set of nodes.
#pragma once

#include "kernels/qubit/program.h"

// Sets span_points, interpolation_error and any places. No point remembers an error for more than `memory`
// periods.
void program_cut_spans(Program *program, double memory);
