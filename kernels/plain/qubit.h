// The qubit's master equation by the plainest means: a density matrix, the jump operators as the manual
// writes them, and adaptive Runge-Kutta steps through every period. It shares no arithmetic with the solvers,
// which tests and benchmarks hold against it. It is slow.
#pragma once

#include "kernels/tile.h"

// The value is good to about ten times `step_error`. The steady mode needs some relaxation.
double plain_qubit_value(const Plan *plan, MapPoint at, double step_error);
