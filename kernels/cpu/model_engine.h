// A model's stages on one thread.
#pragma once

#include "kernels/model/engine.h"

// Called with the Model's index of the jump operator.
typedef void (*TermListener)(void *context, uint32_t trajectory, int jump, double time);

// With room for this many points, each with this many trajectories. The setup must outlive it.
Engine *thread_engine_create(const ModelSetup *setup, uint32_t points, uint32_t trajectories, Error *error);
void thread_engine_destroy(Engine *engine);
void thread_engine_listen(Engine *engine, TermListener listener, void *context);

// A bound on what rounding has added to a point on the way that was last planned for it.
double thread_engine_rounding(const Engine *engine, uint32_t point);

// Plans a point that has begun to go on from the time `start` for `length` more.
void thread_engine_schedule(Engine *engine, uint32_t point, double start, double length, StageReport *needs);

// Moves a point that has begun on by a round of intervals, whose steps are counted towards a leg but not
// taken.
StageReport thread_engine_cut_intervals(Engine *engine, uint32_t point, ModelLeg leg);
