#include "kernels/model/model.h"

#include <string.h>

#include "kernels/family.h"

int model_level_count(const Plan *plan) {
    return plan_model(plan)->levels;
}

int model_root(const Model *model, int expression) {
    int jump = expression - FIRST_RATE, spectrum = expression - FIRST_SPECTRUM;
    if (spectrum >= 0)
        return spectrum < model->spectra ? (int)model->spectrum[spectrum].strength : NO_INSTRUCTION;
    if (jump >= 0)
        return jump < model->jumps ? (int)model->jump[jump].strength : NO_INSTRUCTION;
    return expression < model->terms ? (int)model_terms(model)[expression].coefficient : NO_INSTRUCTION;
}

uint32_t model_follows(const Model *model) {
    uint32_t follows = 0;
    for (int e = 0; e < FIRST_RATE + model->jumps; e++)
        if (model_root(model, e) != NO_INSTRUCTION && !sum_holds(model->initial_density, e))
            follows |= model_instructions(model)[model_root(model, e)].follows;
    return model->repeats_in_time ? FOLLOWS_THETA : follows;
}

bool model_is_periodic(const Plan *plan) {
    return !(model_follows(plan_model(plan)) & FOLLOWS_TIME);
}

bool plan_has_spectra(const Plan *plan) {
    return plan->by_propagator && plan_model(plan)->spectra > 0;
}

double drive_sample(const Plan *plan, double theta) {
    const double *samples = plan_section(plan, SECTION_SYSTEM), on_a_sample = 1e-11; // but for rounding
    const uint32_t count = plan->qubit.sample_count;
    double place = fmin(fmax(theta / TWO_PI, 0), 1) * count;
    uint32_t before = (uint32_t)(place + on_a_sample);
    double from = samples[before % count], to = samples[(before + 1) % count];
    return plan->qubit.interpolation == INTERPOLATION_STEP ? from : from + (place - before) * (to - from);
}

static void evaluate(const Plan *plan, const double *parameter, double time, double theta, double w,
                     double *values) {
    const Model *model = plan_model(plan);
    const Instruction *step = model_instructions(model);
    for (int i = 0; i < model->instructions; i++, step++)
        switch (step->operation) {
        case OPERATION_NUMBER: values[i] = step->number; break;
        case OPERATION_PARAMETER: values[i] = parameter[(int)step->number]; break;
        case OPERATION_TIME: values[i] = time; break;
        case OPERATION_THETA: values[i] = theta; break;
        case OPERATION_DRIVE_SAMPLES: values[i] = drive_sample(plan, theta); break;
        case OPERATION_ENERGY: values[i] = w; break;
        default: values[i] = operate(step->operation, values[step->left], values[step->right]);
        }
}

void model_evaluate(const Plan *plan, const double *parameter, double time, double theta, double *values) {
    evaluate(plan, parameter, time, theta, 0, values);
}

double model_spectrum(const Plan *plan, const double *parameter, int spectrum, double w) {
    double values[MAX_INSTRUCTIONS];
    evaluate(plan, parameter, 0, 0, w, values);
    return values[plan_model(plan)->spectrum[spectrum].strength];
}

double model_theta(const Plan *plan, const double *parameter, double time) {
    double theta = plan->energy_scale * parameter[PARAMETER_FREQUENCY] * time + parameter[PARAMETER_PHASE];
    return theta - TWO_PI * floor(theta / TWO_PI);
}

void model_sum(const Model *model, TermSum sum, const double *values, Amplitude *matrix) {
    const size_t entries = (size_t)model->levels * model->levels;
    memset(matrix, 0, entries * sizeof *matrix);
    for (int k = sum.first; k < sum.first + sum.count; k++) {
        const Amplitude *term = model_matrix(model, k);
        double coefficient = values[model_terms(model)[k].coefficient];
        for (size_t i = 0; i < entries; i++) {
            matrix[i].re += coefficient * term[i].re;
            matrix[i].im += coefficient * term[i].im;
        }
    }
}

void model_energy_levels(const Plan *plan, double time, double energies[MAX_LEVELS]) {
    const Model *model = plan_model(plan);
    double values[MAX_INSTRUCTIONS];
    Amplitude hamiltonian[MAX_LEVELS * MAX_LEVELS];
    model_evaluate(plan, plan->parameter, time, model_theta(plan, plan->parameter, time), values);
    model_sum(model, model->hamiltonian, values, hamiltonian);
    bool finite = isfinite(hamiltonian[0].re); // every term adds to it, be that ∞ · 0
    if (finite)
        hermitian_eigensystem(hamiltonian, model->levels, energies, NULL);
    for (int level = 0; !finite && level < model->levels; level++)
        energies[level] = (double)NAN;
}

const char *model_channel_name(const Plan *plan, int jump) {
    static const char *const of_qubit[QUBIT_CHANNELS] = {"relaxation", "excitation", "dephasing"};
    static const char *const numbers[MAX_TERMS_OF_A_KIND] = {LEVEL_NAMES("")};
    return plan->model == MODEL_QUBIT ? of_qubit[plan_model(plan)->qubit_channel[jump]] : numbers[jump];
}

bool model_trace_allocate(const Plan *plan, uint32_t samples, Trace *trace, Error *error) {
    _Static_assert(MAX_TRACE_COLUMNS >= MAX_LEVELS + 2, "a trace holds every population");
    const char *names[MAX_TRACE_COLUMNS] = {"time", LEVEL_NAMES("p")};
    names[1 + model_level_count(plan)] = "value";
    return trace_allocate(trace, samples, names, model_level_count(plan) + 2, error);
}
