#include "sim/job/compiling.h"

#include <stdlib.h>

// The process keeps the kernels, whichever solver they were made for.
static void *compile(void *argument) {
    Compiling *compiling = argument;
    Error ignored; // the first tile will meet the same fault
    Evaluator own = {.device = device_open_gpu(compiling->gpu, &ignored)};
    if (own.device) {
        evaluator_load(&own, compiling->plan, &ignored);
        evaluator_close(&own);
    }
    compiling->is_busy = false;
    return NULL;
}

static bool must_compile(Evaluator *evaluator, const Plan *plan) {
    Error error;
    device_forbid_compiling(evaluator->device, true);
    const bool loaded = evaluator_load(evaluator, plan, &error);
    device_forbid_compiling(evaluator->device, false);
    return !loaded && error.status == STATUS_INTERRUPTED;
}

bool compiling_holds_up(Compiling *compiling, Evaluator *evaluator, const Plan *plan) {
    const int gpu = device_info(evaluator->device)->gpu;
    const bool was_busy = compiling->is_busy;
    if (gpu == HOST_MEMORY || plan->model != MODEL_LEVELS || !must_compile(evaluator, plan))
        return false;
    if (was_busy)
        return true;
    if (compiling->plan && plan_equal(compiling->plan, plan)) // so compiling it has failed
        return false;
    compiling_close(compiling);
    Error ignored; // the worker then compiles it
    compiling->gpu = gpu;
    compiling->is_busy = true;
    if ((compiling->plan = plan_copy(plan)) && thread_start(&compiling->thread, compile, compiling, &ignored))
        return true;
    free(compiling->plan);
    compiling->plan = NULL;
    compiling->is_busy = false;
    return false;
}

void compiling_close(Compiling *compiling) {
    if (compiling->plan)
        pthread_join(compiling->thread, NULL);
    free(compiling->plan);
    compiling->plan = NULL;
}
