// The jumps of a trace's trajectories, which advance together and so must be put in order.
#pragma once

#include "kernels/growing_array.h"
#include "kernels/trace.h"

// All zero is an empty one.
typedef struct {
    GrowingArray list;
} JumpLog;

// `jump` is the Model's index of the operator.
void jump_log_add(void *log, uint32_t trajectory, int jump, double time);
// Hands them to the request's listener, and empties the log.
bool jump_log_tell(JumpLog *log, const Plan *plan, const TraceRequest *request, Error *error);
