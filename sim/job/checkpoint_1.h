// Checkpoints of format 1, which name their scene by the bytes of its plan as version 0.1.0 laid it out.
#pragma once

#include "kernels/plan.h"

// Whether the bytes, which need not be aligned, are this plan but for the trajectories. It gives their
// number.
bool format_1_holds_plan(const void *bytes, size_t size, const Plan *plan, uint32_t *trajectories);
