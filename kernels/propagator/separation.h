// Writes each of a model's expressions as a sum of amplitudes, which do not follow time, times waveforms,
// which follow no swept parameter if that can be helped. So a·cos(θ) + e has the waveform cos(θ) at every
// point.
#pragma once

#include "kernels/model/model.h"

enum { MOST_FACTOR_PAIRS = 8 };

typedef struct {
    int32_t amplitude, waveform; // instructions; a waveform of NO_INSTRUCTION is 1
} FactorPair;

typedef struct {
    int count;
    FactorPair pair[MOST_FACTOR_PAIRS];
} Separated;

typedef struct {
    const Plan *plan;
    int count;
    Instruction *instruction; // the model's, and then new ones
    uint64_t *reads;          // the parameters that each depends on
    Separated *separated;     // for each of the model's
    uint64_t varying;         // the parameters that change from point to point
} Separation;

bool separation_create(Separation *separation, const Plan *plan, Error *error);
void separation_destroy(Separation *separation);

// There is room for 16 more instructions. A leaf's `number` is as in Instruction.
int separation_add_leaf(Separation *separation, Operation operation, double number);
int separation_add(Separation *separation, Operation operation, int left, int right);

// Lists the instructions that some roots need, with their corners, in order. Returns the count.
int separation_list(const Separation *separation, const int32_t *roots, int count, int32_t *needed);

typedef struct {
    const double *parameter;
    double time, theta, energy;
} Arguments;

// Gives the listed instructions their values.
void separation_evaluate(const Separation *separation, const int32_t *needed, int count, Arguments arguments,
                         double *value);

// The axes that any of the parameters follows.
uint32_t axes_of_parameters(const Plan *plan, uint64_t parameters);
