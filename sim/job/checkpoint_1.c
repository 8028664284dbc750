#include "sim/job/checkpoint_1.h"

#include <glib.h>
#include <string.h>

#include "kernels/model/model.h"

// These layouts must never change. Their numbers for keywords and parameters, and the samples that follow a
// qubit's plan, are still those of today's plans; tests/cli/test_released.py fails where they cease to be.
typedef struct {
    uint64_t bytes;
    uint32_t model;
    double parameter[64], energy_scale;
    bool uses_t1, uses_t2, uses_time;
    int32_t axis_count;
    struct {
        double from, to;
        int32_t parameter;
        uint32_t points;
        bool logarithmic;
    } axis[3];
    uint32_t mode;
    double skip, observable_norm;
    uint32_t method, precision;
    double tolerance;
    uint32_t trajectories;
    uint64_t seed;
    double calibration[2]; // zero in the first of a file's two plans
    uint32_t shape, interpolation, drive_axis;
    int32_t harmonic;
    uint32_t sample_count, relaxation_basis, dephasing_basis, observable, start;
    double bloch[3];
} Plan1;

enum { LEVELS_1 = 8 };

// After a model's plan, and followed by its terms and its instructions.
typedef struct {
    int32_t levels, hamiltonian_terms, terms, instructions;
    Amplitude start[LEVELS_1], observable[LEVELS_1][LEVELS_1];
    char parameter_name[64][48];
} Model1;

// The coefficient of a term of the Hamiltonian, or else the rate of a jump operator.
typedef struct {
    Amplitude matrix[LEVELS_1][LEVELS_1];
    int64_t coefficient;
} Term1;

typedef struct {
    double number;
    uint32_t operation;
    int32_t left, right, corner;
    uint32_t follows;
    int16_t term, place;
} Instruction1;

// By their numbers then.
static const Operation operations_1[] = {
    OPERATION_NUMBER, OPERATION_PARAMETER, OPERATION_TIME, OPERATION_THETA,    OPERATION_NEGATE,
    OPERATION_SIN,    OPERATION_COS,       OPERATION_TAN,  OPERATION_EXP,      OPERATION_LOG,
    OPERATION_SQRT,   OPERATION_ABS,       OPERATION_TANH, OPERATION_SIGN,     OPERATION_STEP,
    OPERATION_MIN,    OPERATION_MAX,       OPERATION_ADD,  OPERATION_SUBTRACT, OPERATION_MULTIPLY,
    OPERATION_DIVIDE, OPERATION_POWER};

static void write_matrix_1(const Model *model, int term, Amplitude old[LEVELS_1][LEVELS_1]) {
    for (int i = 0; i < model->levels * model->levels; i++)
        old[i / model->levels][i % model->levels] = model_matrix(model, term)[i];
}

static void append_instruction_1(GByteArray *bytes, const Instruction *step, int term) {
    Instruction1 old = {step->number,  0,          step->left, step->right, step->corner, step->follows,
                        (int16_t)term, step->place};
    while (old.operation < COUNT_OF(operations_1) && operations_1[old.operation] != step->operation)
        old.operation++;
    g_byte_array_append(bytes, (const guint8 *)&old, sizeof old);
}

static void append_model_1(GByteArray *bytes, const Model *model) {
    const int in_hamiltonian = model->hamiltonian.count;
    const Instruction *all = model_instructions(model);
    int last = all[model->instructions - 1].term;
    bool ends_with_added_one = last >= in_hamiltonian && last < FIRST_RATE; // the other terms' coefficient
    Model1 old = {.levels = model->levels,
                  in_hamiltonian,
                  in_hamiltonian + model->jumps,
                  model->instructions - ends_with_added_one};
    memcpy(old.start, model->initial_state, sizeof old.start);
    write_matrix_1(model, model->observable.first, old.observable);
    memcpy(old.parameter_name, model->parameter_name, sizeof old.parameter_name);
    g_byte_array_append(bytes, (const guint8 *)&old, sizeof old);
    for (int k = 0; k < old.terms; k++) {
        Term1 term = {.coefficient =
                          model_root(model, k < in_hamiltonian ? k : FIRST_RATE + k - in_hamiltonian)};
        write_matrix_1(model, k, term.matrix);
        g_byte_array_append(bytes, (const guint8 *)&term, sizeof term);
    }
    for (const Instruction *step = all; step < all + old.instructions; step++)
        append_instruction_1(bytes, step,
                             step->term < FIRST_RATE ? step->term : step->term - FIRST_RATE + in_hamiltonian);
}

// Field by field, so that the padding stays zero.
static void write_plan_1(const Plan *plan, Plan1 *old) {
    memset(old, 0, sizeof *old);
    memcpy(old->parameter, plan->parameter, sizeof old->parameter);
    memcpy(old->bloch, plan->qubit.bloch, sizeof old->bloch);
#define COPY(field) old->field = plan->field
    COPY(model), COPY(energy_scale), COPY(uses_t1), COPY(uses_t2), COPY(uses_time), COPY(axis_count);
    COPY(mode), COPY(skip), COPY(method), COPY(precision), COPY(tolerance), COPY(seed);
    for (size_t a = 0; a < COUNT_OF(old->axis); a++) {
        COPY(axis[a].from), COPY(axis[a].to), COPY(axis[a].parameter);
        COPY(axis[a].points), COPY(axis[a].logarithmic);
    }
#undef COPY
#define COPY(field) old->field = plan->qubit.field
    COPY(shape), COPY(interpolation), COPY(drive_axis), COPY(harmonic), COPY(sample_count);
    COPY(relaxation_basis), COPY(dephasing_basis), COPY(observable), COPY(start);
#undef COPY
}

bool format_1_holds_plan(const void *bytes, size_t size, const Plan *plan, uint32_t *trajectories) {
    bool has_later_features = plan->derived || plan->by_propagator || plan->section[SECTION_SLOW_NOISE].bytes;
    for (int a = 0; a < MAX_AXES; a++)
        has_later_features |= plan->axis[a].listed != 0;
    Plan1 old, stored;
    if (has_later_features || size < sizeof stored)
        return false;
    g_autoptr(GByteArray) system = g_byte_array_new();
    if (plan->model == MODEL_LEVELS)
        append_model_1(system, plan_model(plan));
    else
        g_byte_array_append(system, plan_section(plan, SECTION_SYSTEM),
                            (guint)plan->section[SECTION_SYSTEM].bytes);
    memcpy(&stored, bytes, sizeof stored);
    write_plan_1(plan, &old);
    old.bytes = sizeof old + system->len;
    old.observable_norm = stored.observable_norm; // it follows from the observable, but for rounding
    *trajectories = old.trajectories = stored.trajectories;
    return size == old.bytes && memcmp((const char *)&old, bytes, sizeof old) == 0 &&
           (!system->len || memcmp(system->data, (const char *)bytes + sizeof old, system->len) == 0);
}
