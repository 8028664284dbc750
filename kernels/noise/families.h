// The parts of the two families of slow noise, as kernels/family.h describes them.
#pragma once

#include "kernels/family.h"

// By quadrature.
Cost quadrature_cost(const Plan *plan);
Solver *quadrature_solver(Device *device, const Plan *plan, Error *error);
bool quadrature_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                      Error *error);

// Each trajectory draws its own noise, so the standard error covers that too.
Cost drawing_cost(const Plan *plan);
Solver *drawing_solver(Device *device, const Plan *plan, Error *error);
bool drawing_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                   Error *error);

// Moves `point`, as plan_move_to does, to where one trajectory of the point with this number runs.
void draw_noise(Plan *point, const Plan *plan, const double *parameter, uint32_t number, uint32_t trajectory);
