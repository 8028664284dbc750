// A fit changes the numbers and the axes of its scene's plan directly, without reading the scene again.
#pragma once

#include "sim/fit/position.h"

// Fails where the values break a limit of the scene, such as t2 ≤ 2·T1.
bool plan_set_position(Plan *plan, const Scene *scene, const Position *position, Error *error);
// The same, and where they break a limit of the solver.
bool plan_prepare_position(Plan *plan, const Scene *scene, const Position *position, Error *error);

// Puts a parameter on an axis, in place of its expression. It moves the plan, and fails only for lack of
// memory.
bool plan_sweep_list(Plan **plan, int axis, int parameter, const double *values, uint32_t count);

// The operations for all its points, roughly.
double plan_work(const Plan *plan);
