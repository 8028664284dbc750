// SECTION_MODEL of a plan: a Model, then its terms, then their matrices, then its instructions.
#pragma once

#include "kernels/instruction.h"
#include "kernels/model/bounds.h"
#include "kernels/model/operator.h"
#include "kernels/trace.h"

BEGIN_C

typedef struct {
    int64_t coefficient; // an instruction
} ModelTerm;

// The operator Σ coefficient · matrix over a run of the terms.
typedef struct {
    int32_t first, count;
} TermSum;

// The jump operator √strength · sum, or a bath that couples to the sum and has the spectrum `strength`.
typedef struct {
    TermSum sum;
    int64_t strength; // an instruction
} Channel;

typedef enum {
    INITIAL_STATE,
    INITIAL_DENSITY,    // its coefficients are taken at time 0, where its trace is 1
    INITIAL_EIGENSTATE, // of H₀
    INITIAL_THERMAL,
} InitialKind;

enum { NO_EIGENSTATE = -1 };

typedef enum { QUBIT_RELAXATION, QUBIT_EXCITATION, QUBIT_DEPHASING, QUBIT_CHANNELS } QubitChannel;

typedef struct {
    int32_t levels, terms, instructions;
    TermSum hamiltonian; // the first terms
    int32_t jumps, spectra;
    Channel jump[MAX_TERMS_OF_A_KIND], spectrum[MAX_SPECTRA];
    QubitChannel qubit_channel[QUBIT_CHANNELS]; // which of them each jump operator of the built-in qubit is

    InitialKind initial;
    int32_t initial_eigenstate;
    TermSum initial_density;
    Amplitude initial_state[MAX_LEVELS]; // normalised

    TermSum observable;
    int32_t observed_eigenstate; // of H₀, whose population stands in place of that sum; or NO_EIGENSTATE
    // Where the built-in qubit's parameters are 0 at every point, their terms are left out. Such a model is
    // wrong for any other value of these.
    uint64_t assumed_zero;
    bool repeats_in_time; // it names t, but only in harmonics of the frequency
    char parameter_name[MAX_PARAMETERS][MAX_PARAMETER_NAME]; // for messages
} Model;

static inline const Model *plan_model(const Plan *plan) {
    return (const Model *)plan_section(plan, SECTION_MODEL);
}

static inline const ModelTerm *model_terms(const Model *model) {
    return (const ModelTerm *)(model + 1);
}

// Entry [i][j] is at i · levels + j.
static inline const Amplitude *model_matrix(const Model *model, int term) {
    return (const Amplitude *)(model_terms(model) + model->terms) +
           (size_t)term * model->levels * model->levels;
}

static inline const Instruction *model_instructions(const Model *model) {
    return (const Instruction *)model_matrix(model, model->terms);
}

// A model's expressions are numbered, as in Instruction.term: the terms' coefficients from 0, then the jump
// operators' rates and the spectra from these.
enum { FIRST_RATE = MAX_TERMS, FIRST_SPECTRUM = FIRST_RATE + MAX_TERMS_OF_A_KIND };
enum { MAX_EXPRESSIONS = FIRST_SPECTRUM + MAX_SPECTRA };

// NO_INSTRUCTION where the model has no expression of that number.
int model_root(const Model *model, int expression);

static inline bool sum_holds(TermSum sum, int term) {
    return term >= sum.first && term < sum.first + sum.count;
}

// FOLLOWS_TIME and FOLLOWS_THETA, over all the coefficients and rates, the observable's too. What repeats in
// time counts as following theta.
uint32_t model_follows(const Model *model);

// Gives each instruction its value, with w = 0.
void model_evaluate(const Plan *plan, const double *parameter, double time, double theta, double *values);
// One of the spectra, at the energy w.
double model_spectrum(const Plan *plan, const double *parameter, int spectrum, double w);
// OPERATION_DRIVE_SAMPLES at θ in [0, 2π].
double drive_sample(const Plan *plan, double theta);
// In [0, 2π).
double model_theta(const Plan *plan, const double *parameter, double time);
// The sum's matrix, where the instructions have these values.
void model_sum(const Model *model, TermSum sum, const double *values, Amplitude *matrix);

// Bounds on the size of the observable, and of the plan's values, at all its points and times. Both are above
// 0.
double model_observable_bound(const Plan *plan);
double model_value_bound(const Plan *plan);

// What a JumpListener is told of one of the model's jump operators.
const char *model_channel_name(const Plan *plan, int jump);
// Gives the trace the columns time, p0, p1… and value, all zero.
bool model_trace_allocate(const Plan *plan, uint32_t samples, Trace *trace, Error *error);
// Once those are filled, raises CAUTION_TOP_LEVEL where any sample calls for it.
void model_trace_watch_top(const Plan *plan, Trace *trace);

// Says what went wrong at a point, whose parameters are given, with the expression whose root is the
// instruction `root`. For a fault of a spectrum, `time` is w. Returns false.
bool model_explain(const Plan *plan, const double *parameter, FaultKind kind, int root, double time,
                   Error *error);
// The same for a point that needs more than `most` steps, or harmonics.
bool model_explain_steps(const Plan *plan, const double *parameter, int most, bool in_a_period, double time,
                         Error *error);
bool model_explain_harmonics(const Plan *plan, const double *parameter, int most, Error *error);

END_C
