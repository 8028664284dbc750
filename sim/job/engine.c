#include "sim/job/engine.h"

#include <glib.h>

#include "kernels/clock.h"
#include "sim/matrix/tiles.h"

int engine_output_memory(const Engine *engine, const Order *order) {
    return order->plan ? device_info(engine->device)->gpu : HOST_MEMORY;
}

static void drop_solver(Engine *engine) {
    if (engine->solver)
        solver_destroy(engine->solver);
    g_free(engine->plan);
    engine->solver = NULL;
    engine->plan = NULL;
}

static bool make_solver(Engine *engine, const Plan *plan, Error *error) {
    if (engine->solver && plan_equal(plan, engine->plan))
        return true;
    drop_solver(engine);
    engine->plan = g_memdup2(plan, plan->bytes);
    engine->solver = solver_create(engine->device, engine->plan, error);
    return engine->solver != NULL;
}

bool engine_run(Engine *engine, const Order *order, void *output, Outcome *outcome, const Cancel *cancel,
                Error *error) {
    *outcome = (Outcome){0};
    if (!cancel_check(cancel, error) || (order->plan && !make_solver(engine, order->plan, error)))
        return false;
    double start = clock_seconds();
    bool done;
    if (order->plan) {
        outcome->bytes = order->tile.count * plan_cell_bytes(order->plan);
        done = solver_run(engine->solver, &order->tile, output, &outcome->error_estimate, cancel, error);
    } else {
        done = matrix_tile_answer(engine->device, order->question, output, &outcome->bytes, error);
    }
    outcome->seconds = clock_seconds() - start;
    return done;
}

void engine_close(Engine *engine) {
    drop_solver(engine);
    device_close(engine->device);
    engine->device = NULL;
}
