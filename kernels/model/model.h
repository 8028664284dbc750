// SECTION_SYSTEM of a plan with MODEL_LEVELS: a Model, then its terms, then its instructions.
#pragma once

#include "kernels/instruction.h"
#include "kernels/model/bounds.h"
#include "kernels/model/operator.h"

BEGIN_C

// coefficient · matrix in the Hamiltonian, or the jump operator √coefficient · matrix.
typedef struct {
    Operator matrix;
    int64_t coefficient; // an instruction
} ModelTerm;

typedef struct {
    int32_t levels;
    int32_t hamiltonian_terms, terms; // the jumps follow the Hamiltonian's terms
    int32_t instructions;
    Amplitude start[MAX_LEVELS]; // normalised
    Operator observable;
    char parameter_name[MAX_PARAMETERS][MAX_PARAMETER_NAME]; // for messages
} Model;

static inline const Model *plan_model(const Plan *plan) {
    return (const Model *)plan_section(plan, SECTION_SYSTEM);
}

static inline const ModelTerm *model_terms(const Model *model) {
    return (const ModelTerm *)(model + 1);
}

static inline const Instruction *model_instructions(const Model *model) {
    return (const Instruction *)(model_terms(model) + model->terms);
}

// FOLLOWS_TIME and FOLLOWS_THETA, over all the coefficients.
uint32_t model_follows(const Model *model);

// Gives each instruction its value.
void model_evaluate(const Model *model, const double *parameter, double time, double theta, double *values);

// Says what went wrong with a term at a point, whose parameters are given. Returns false.
bool model_explain(const Plan *plan, const double *parameter, FaultKind kind, int term, double time,
                   Error *error);

END_C
