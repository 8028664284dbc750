// A tile of a map or of a matrix, as a worker on any rank gets it.
#pragma once

#include "sim/evaluator/evaluator.h"

typedef struct {
    const Plan *plan; // NULL for a tile of a matrix
    Tile tile;
    const void *question; // for a matrix, as in sim/matrix/tiles.h
} Order;

// Whose memory must hold the order's output: a GPU's number or HOST_MEMORY.
int order_output_memory(const Evaluator *evaluator, const Order *order);
bool order_run(Evaluator *evaluator, const Order *order, void *output, Outcome *outcome, const Cancel *cancel,
               Error *error);
