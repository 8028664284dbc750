#include "sim/job/order.h"

#include "kernels/clock.h"
#include "sim/matrix/tiles.h"

int order_output_memory(const Evaluator *evaluator, const Order *order) {
    return order->plan ? device_info(evaluator->device)->gpu : HOST_MEMORY;
}

bool order_run(Evaluator *evaluator, const Order *order, void *output, Outcome *outcome, const Cancel *cancel,
               Error *error) {
    if (order->plan)
        return cancel_check(cancel, error) && evaluator_load(evaluator, order->plan, error) &&
               evaluator_run_tile(evaluator, &order->tile, output, outcome, cancel, error);
    *outcome = (Outcome){0};
    double start = clock_seconds();
    bool done = cancel_check(cancel, error) &&
                matrix_tile_answer(evaluator->device, order->question, output, &outcome->bytes, error);
    outcome->seconds = clock_seconds() - start;
    return done;
}
