// A model needs a compiler to run on a GPU, and none on the processors.
#pragma once

#include "kernels/error.h"
#include "kernels/plan.h"

// Whether the processors should solve the plan although there is a GPU: it is a model, NVRTC is missing, and
// `devices` (as after --device, or NULL) leaves the choice open. The notice is then for the user.
bool model_falls_back(const Plan *plan, const char *devices, Error *notice);
