// The assignment problem.
#pragma once

#include "kernels/model/bounds.h"

// Gives each row its own column, for the largest Σ gain[row · size + column[row]]. The size is at most
// MAX_LEVELS.
void best_matching(const double *gain, int size, int *column);
