// Counts a point's steps without taking them, and in a bounded time however many they are.
#pragma once

#include "kernels/model/engine.h"

// The steps that a point which has begun on a thread's engine needs for its period, or else for its duration.
// Where they are very many, some are counted and the rest inferred. Fails past the limit, or at a fault.
bool count_steps(Engine *engine, uint32_t point, double *steps, Error *error);
