// What every batch of a plan shares.
#pragma once

#include "kernels/model/kept_equations.h"
#include "kernels/model/point_sample.h"

BEGIN_C

typedef struct {
    const Plan *plan;
    KeptEquations *kept;
    const Equations *equations;
    ParameterTable *tables; // as in Batch
    size_t table_bytes;
    PointSample sample; // which its batch has along x; empty for the whole plan
    Batch batch;        // with the host's pointers, and no points or memory yet
} ModelSetup;

// The plan must outlive it.
ModelSetup *setup_create(const Plan *plan, bool sample, Error *error);
void setup_destroy(ModelSetup *setup);

// See plan_step_tolerance.
double model_step_tolerance(const Plan *plan);
// For jumps. The capacity is a power of two.
void setup_size_tables(ModelSetup *setup, uint32_t capacity);

// Lays out room for this many points, each with this many trajectories, from `memory` (which may be NULL).
// Returns the bytes needed.
size_t batch_place(Batch *batch, const ModelForm *form, void *memory, size_t points, size_t trajectories);

// Explains a fault at one of a tile's points. Returns false.
bool setup_explain(const ModelSetup *setup, const Tile *tile, const StageReport *report, Error *error);

END_C
