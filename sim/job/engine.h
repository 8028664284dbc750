// A worker's device, doing one tile after another. It is the same on every rank.
#pragma once

#include "kernels/solver.h"

typedef struct {
    const Plan *plan; // NULL for a tile of a matrix
    Tile tile;
    const void *question; // for a matrix, as in sim/matrix/tiles.h
} Order;

typedef struct {
    double seconds; // of the work alone, without making a solver
    double error_estimate;
    size_t bytes; // written
} Outcome;

typedef struct {
    Device *device;
    Plan *plan;
    Solver *solver; // for `plan`, kept from one tile to the next
} Engine;

// Whose memory must hold the order's output: a GPU's number or HOST_MEMORY.
int engine_output_memory(const Engine *engine, const Order *order);
bool engine_run(Engine *engine, const Order *order, void *output, Outcome *outcome, const Cancel *cancel,
                Error *error);
// Closes the device too.
void engine_close(Engine *engine);
