// A model as sparse real matrices, for the master equation or for jumps. Parameters play no part in it.
#pragma once

#include "kernels/model/batch.h"
#include "kernels/model/model.h"

BEGIN_C

typedef struct {
    uint16_t column;
    uint16_t slot; // in the flow: twice the slot that holds the entry, plus 1 for its negative
    double weight; // elsewhere
} SparseEntry;

typedef struct {
    int rows;
    uint32_t *end; // of each row's entries; a row starts where the one before it ends
    SparseEntry *entry;
} Sparse;

typedef struct {
    const Plan *plan;
    const Model *model;
    ModelForm form;
    int32_t output[MAX_SPARSE_TERMS + MAX_CORNERS]; // the instruction that gives each
    LevelPair pair[MAX_PAIRS];
    uint8_t population_level[MAX_SPARSE_LEVELS];
    Sparse angles;    // from the terms to the phases of levels 1…, in turns
    Sparse slots;     // from the terms, and then the constant 1, to the flow's distinct entries
    Sparse flow;      // all that changes the state, but for the diagonal of H
    Sparse operators; // for jumps: each term's operator and then the observable, one below another
} Equations;

// The plan must outlive them. Without `by_propagator`, its model starts in a state, and its observable and
// each jump operator are one matrix.
Equations *equations_create(const Plan *plan, Error *error);
void equations_destroy(Equations *equations);

static inline uint32_t sparse_start(const Sparse *sparse, int row) {
    return row ? sparse->end[row - 1] : 0;
}

END_C
