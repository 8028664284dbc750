#pragma once

#include "kernels/solver.h"

// plan_calibrate for the built-in qubit.
bool qubit_calibrate(Plan *plan, const Cancel *cancel, Error *error);
