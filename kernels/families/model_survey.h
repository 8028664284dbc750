// What a sample of a plan's points shows of the work that the plan needs.
#pragma once

#include "kernels/model/setup.h"
#include "kernels/solver.h"

typedef struct {
    Cost cost;
    uint32_t capacity; // for jumps, the steps that a table should hold
} ModelSurvey;

// Fails where a point has a fault or is past a limit.
bool model_survey(const Plan *plan, ModelSurvey *survey, Error *error);
