// The parts of a model's solver that run across vector lanes.
#pragma once

#include "kernels/cpu/isa.h"
#include "kernels/model/equations.h"

typedef struct {
    // Takes the batch's points of this precision through their intervals, a point in each lane.
    void (*step)(const Equations *equations, const Batch *batch);
    // The other two are in double precision only.
    // Finds a point's no-jump propagators, a step in each lane.
    void (*tabulate)(const Equations *equations, const Batch *batch, uint32_t point);
    // Applies a map to `count` columns, a row in each lane.
    void (*multiply)(const ModelForm *form, const double *map, const double *from, double *to, int count);
} ModelLanes;

extern const ModelLanes LANES_ALL(model_lanes);
