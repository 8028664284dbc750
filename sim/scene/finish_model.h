// The last stage for a plan with SECTION_MODEL, which needs the parameters at all its points.
#pragma once

#include "kernels/error.h"
#include "kernels/plan.h"

// Refuses what no solver can do with the model, and sets the plan's observable_norm. Any other plan passes.
bool finish_model(Plan *plan, Error *error);
