#include "kernels/model/model.h"

#include <stdio.h>
#include <string.h>

int model_level_count(const Plan *plan) {
    return plan_model(plan)->levels;
}

uint32_t model_follows(const Model *model) {
    uint32_t follows = 0;
    for (int k = 0; k < model->terms; k++)
        follows |= model_instructions(model)[model_terms(model)[k].coefficient].follows;
    return follows;
}

bool model_is_periodic(const Plan *plan) {
    return !(model_follows(plan_model(plan)) & FOLLOWS_TIME);
}

void model_evaluate(const Model *model, const double *parameter, double time, double theta, double *values) {
    const Instruction *step = model_instructions(model);
    for (int i = 0; i < model->instructions; i++, step++)
        switch (step->operation) {
        case OPERATION_NUMBER: values[i] = step->number; break;
        case OPERATION_PARAMETER: values[i] = parameter[(int)step->number]; break;
        case OPERATION_TIME: values[i] = time; break;
        case OPERATION_THETA: values[i] = theta; break;
        default: values[i] = operate(step->operation, values[step->left], values[step->right]);
        }
}

static double theta_at(const Plan *plan, const double *parameter, double time) {
    double theta = plan->energy_scale * parameter[PARAMETER_FREQUENCY] * time + parameter[PARAMETER_PHASE];
    return theta - TWO_PI * floor(theta / TWO_PI);
}

void model_energy_levels(const Plan *plan, double time, double energies[MAX_LEVELS]) {
    const Model *model = plan_model(plan);
    double values[MAX_INSTRUCTIONS];
    model_evaluate(model, plan->parameter, time, theta_at(plan, plan->parameter, time), values);
    Operator hamiltonian = {0};
    for (int k = 0; k < model->hamiltonian_terms; k++) {
        const ModelTerm *term = &model_terms(model)[k];
        if (!isfinite(values[term->coefficient])) {
            for (int level = 0; level < model->levels; level++)
                energies[level] = (double)NAN;
            return;
        }
        operator_add(&hamiltonian, (Amplitude){values[term->coefficient], 0}, &term->matrix, model->levels);
    }
    operator_eigenvalues(&hamiltonian, model->levels, energies);
}

typedef struct {
    char text[320];
} Words;

// Such as " where epsilon = 2, t = 0.5"; empty where neither an axis nor the time matters.
static Words describe_point(const Plan *plan, const double *parameter, uint32_t follows, double time) {
    Words words = {""};
    const char *joint = " where";
    size_t length = 0;
    for (int a = 0; a < plan->axis_count; a++, joint = ",") {
        int p = plan->axis[a].parameter;
        length += (size_t)snprintf(words.text + length, sizeof words.text - length, "%s %s = %.6g", joint,
                                   plan_model(plan)->parameter_name[p], parameter[p]);
    }
    if (follows & FOLLOWS_TIME)
        snprintf(words.text + length, sizeof words.text - length, "%s t = %.6g", joint, time);
    else if (follows)
        snprintf(words.text + length, sizeof words.text - length, "%s theta = %.6g", joint,
                 theta_at(plan, parameter, time));
    return words;
}

// Follows a term's runaway value down to the instruction where it began.
static const Instruction *origin_of_fault(const Model *model, int term, const double *values) {
    const double runaway = 1e10;
    const Instruction *all = model_instructions(model), *at = &all[model_terms(model)[term].coefficient];
    while (operation_has_operands(at->operation)) {
        bool finite = isfinite(values[at - all]);
        int next = NO_INSTRUCTION;
        for (int side = 0; side < 2; side++) {
            int operand = side ? at->left : at->right;
            if (all[operand].term == term && !(fabs(values[operand]) < (finite ? runaway : HUGE_VAL)))
                next = operand;
        }
        if (next == NO_INSTRUCTION)
            break;
        at = &all[next];
    }
    return at;
}

static Words term_key(const Model *model, int term) {
    Words key;
    if (term < model->hamiltonian_terms)
        snprintf(key.text, sizeof key.text, "model.hamiltonian[%d].coefficient", term);
    else
        snprintf(key.text, sizeof key.text, "model.jumps[%d].rate", term - model->hamiltonian_terms);
    return key;
}

// The steps run out on the way to a pole, before the coefficient is seen to be infinite.
static Words describe_largest_term(const Plan *plan, const double *parameter, double time) {
    const Model *model = plan_model(plan);
    const ModelTerm *terms = model_terms(model);
    double values[MAX_INSTRUCTIONS], theta = theta_at(plan, parameter, time);
    model_evaluate(model, parameter, time, theta, values);
    int largest = 0;
    for (int k = 1; k < model->terms; k++)
        if (fabs(values[terms[k].coefficient]) > fabs(values[terms[largest].coefficient]))
            largest = k;
    Words words = {""};
    if (model->terms == 0 || !isfinite(values[terms[largest].coefficient]))
        return words;
    uint32_t follows = model_instructions(model)[terms[largest].coefficient].follows;
    int length = snprintf(words.text, sizeof words.text, " (%.64s is %.3g", term_key(model, largest).text,
                          values[terms[largest].coefficient]);
    snprintf(words.text + length, sizeof words.text - (size_t)length, follows ? " at %s = %.6g)" : ")",
             follows & FOLLOWS_TIME ? "t" : "theta", follows & FOLLOWS_TIME ? time : theta);
    return words;
}

static bool explain_term(const Plan *plan, const double *parameter, FaultKind kind, int term, double time,
                         Error *error) {
    const Model *model = plan_model(plan);
    int64_t root = model_terms(model)[term].coefficient;
    Words where = describe_point(plan, parameter, model_instructions(model)[root].follows, time);
    Words key = term_key(model, term);
    if (kind == FAULT_NEGATIVE_RATE)
        return error_set(error, STATUS_BAD_INPUT, "%s turns negative%s, but a rate must be at least 0",
                         key.text, where.text);
    if (kind == FAULT_ROUGH)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s changes too abruptly to follow%s; write it in a smoother form", key.text,
                         where.text);
    double values[MAX_INSTRUCTIONS];
    model_evaluate(model, parameter, time, theta_at(plan, parameter, time), values);
    const Instruction *origin = origin_of_fault(model, term, values);
    if (origin->term != term)
        return error_set(error, STATUS_BAD_INPUT, "%s is not finite%s", key.text, where.text);
    return error_set(error, STATUS_BAD_INPUT, "%s is not finite%s: see character %d", key.text, where.text,
                     origin->place);
}

bool model_explain(const Plan *plan, const double *parameter, FaultKind kind, int term, double time,
                   Error *error) {
    Words where = describe_point(plan, parameter, 0, time);
    const char *duration = plan->uses_time ? "time" : "periods";
    bool constant = !model_follows(plan_model(plan)); // its period follows from its duration
    switch (kind == FAULT_STEPS_A_PERIOD && constant && plan->mode != MODE_STEADY ? FAULT_STEPS : kind) {
    case FAULT_STEPS_A_PERIOD:
        return error_set(
            error, STATUS_BAD_INPUT,
            "the model needs more than %d steps a period%s; raise frequency or solver.tolerance, "
            "or lower the model's largest energy or rate%s",
            MAX_MODEL_STEPS_A_PERIOD, where.text, describe_largest_term(plan, parameter, time).text);
    case FAULT_STEPS:
        return error_set(error, STATUS_BAD_INPUT,
                         "the model needs more than %d steps%s; lower %s or the model's largest energy or "
                         "rate, or raise solver.tolerance%s",
                         MAX_MODEL_STEPS, where.text, duration,
                         describe_largest_term(plan, parameter, time).text);
    case FAULT_JUMPS:
        return error_set(error, STATUS_BAD_INPUT,
                         "a trajectory may make more than %d jumps%s; lower %s or the rates in model.jumps, "
                         "or set solver.method to \"master\"",
                         MAX_MODEL_JUMPS, where.text, duration);
    default: return explain_term(plan, parameter, kind, term, time, error);
    }
}
