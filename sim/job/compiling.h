// Compiles a model for a GPU on a thread of its own, so that the GPU's worker can go on showing pictures.
#pragma once

#include <stdatomic.h>

#include "sim/evaluator/evaluator.h"
#include "sim/evaluator/threads.h"

// All zero is a new one.
typedef struct {
    Plan *plan; // the last that a thread was started for
    int gpu;
    pthread_t thread;
    atomic_bool is_busy;
} Compiling;

// Whether the evaluator would have to wait for the compiler to load the plan. That is then at work, on this
// plan or on an earlier one.
bool compiling_holds_up(Compiling *compiling, Evaluator *evaluator, const Plan *plan);
// Waits for the thread.
void compiling_close(Compiling *compiling);
