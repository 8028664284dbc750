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
    const size_t room =
        sizeof words.text - 3 * (size_t)MAX_PARAMETER_NAME; // a list of points may change many
    for (int a = 0; a < plan->axis_count; a++)
        FOR_EACH_PARAMETER(p, length < room ? axis_parameters(&plan->axis[a]) : 0) {
            length += (size_t)snprintf(words.text + length, sizeof words.text - length, "%s %s = %.6g", joint,
                                       plan_model(plan)->parameter_name[p], parameter[p]);
            joint = ",";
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

// What a term asks of the steps at one time, by its size or by the sines in it.
typedef struct {
    int term;
    bool oscillates;
    double frequency; // radians in a unit of time
    double value;
} Demand;

// The most that a unit of its coefficient does to the state. A shift of all the levels does nothing.
static double term_weight(const Plan *plan, int term) {
    const Model *model = plan_model(plan);
    const Operator *matrix = &model_terms(model)[term].matrix;
    bool is_jump = term >= model->hamiltonian_terms;
    double largest = 0;
    for (int i = 0; i < model->levels; i++)
        for (int j = 0; j < model->levels; j++) {
            double shift = i == j && !is_jump ? matrix->at[0][0].re : 0;
            largest = fmax(largest, hypot(matrix->at[i][j].re - shift, matrix->at[i][j].im));
        }
    return is_jump ? largest * largest : plan->energy_scale * largest;
}

static Demand greatest_demand(const Plan *plan, const double *parameter, double time) {
    const Model *model = plan_model(plan);
    const Instruction *all = model_instructions(model);
    double omega = plan->energy_scale * parameter[PARAMETER_FREQUENCY], instant = 1e-10 * (time + 1 / omega);
    double theta = theta_at(plan, parameter, time);
    double values[MAX_INSTRUCTIONS], later[MAX_INSTRUCTIONS], fastest_angle[MAX_INSTRUCTIONS];
    model_evaluate(model, parameter, time, theta, values);
    model_evaluate(model, parameter, time + instant, theta + omega * instant, later);
    for (int i = 0; i < model->instructions; i++) {
        Operation operation = all[i].operation;
        int left = all[i].left, right = all[i].right;
        fastest_angle[i] =
            operation_has_operands(operation) ? fmax(fastest_angle[left], fastest_angle[right]) : 0;
        if (operation == OPERATION_SIN || operation == OPERATION_COS || operation == OPERATION_TAN)
            fastest_angle[i] = fmax(fastest_angle[i], fabs(later[left] - values[left]) / instant);
    }
    Demand greatest = {0};
    for (int k = 0; k < model->terms; k++) {
        int64_t root = model_terms(model)[k].coefficient;
        double size = fabs(values[root]) * term_weight(plan, k), angle = size > 0 ? fastest_angle[root] : 0;
        if (fmax(size, angle) > greatest.frequency)
            greatest = (Demand){k, angle > size, fmax(size, angle), values[root]};
    }
    return greatest;
}

// The steps also run out on the way to a pole, before the coefficient is seen to be infinite.
static bool explain_steps(const Plan *plan, const double *parameter, bool in_a_period, double time,
                          Error *error) {
    const Model *model = plan_model(plan);
    Demand demand = greatest_demand(plan, parameter, time);
    Words where = describe_point(plan, parameter, 0, time), when = {""}, cause = {""};
    if (demand.frequency > 0 && isfinite(demand.value)) {
        uint32_t follows = model_instructions(model)[model_terms(model)[demand.term].coefficient].follows;
        if (follows)
            snprintf(when.text, sizeof when.text, " at %s = %.6g", follows & FOLLOWS_TIME ? "t" : "theta",
                     follows & FOLLOWS_TIME ? time : theta_at(plan, parameter, time));
        snprintf(cause.text, sizeof cause.text,
                 demand.oscillates ? " (%.64s oscillates at %.3g radians per unit of time%.64s)"
                                   : " (%.64s is %.3g%.64s)",
                 term_key(model, demand.term).text, demand.oscillates ? demand.frequency : demand.value,
                 when.text);
    }
    const char *duration = plan->uses_time ? "time" : "periods";
    if (in_a_period)
        return error_set(
            error, STATUS_BAD_INPUT, "the model needs more than %d steps a period%s; %s%s",
            MAX_MODEL_STEPS_A_PERIOD, where.text,
            demand.oscillates
                ? "slow its fastest coefficient"
                : "raise frequency or solver.tolerance, or lower the model's largest energy or rate",
            cause.text);
    return error_set(error, STATUS_BAD_INPUT, "the model needs more than %d steps%s; lower %s or %s%s",
                     MAX_MODEL_STEPS, where.text, duration,
                     demand.oscillates ? "slow its fastest coefficient"
                                       : "the model's largest energy or rate, or raise solver.tolerance",
                     cause.text);
}

// Whether the t or theta that a term follows is 0, but for the sliver in which a pole there is found.
static bool is_at_zero(const Plan *plan, const double *parameter, uint32_t follows, double time) {
    double omega = plan->energy_scale * parameter[PARAMETER_FREQUENCY];
    double duration =
        plan->uses_time ? parameter[PARAMETER_TIME] : TWO_PI * parameter[PARAMETER_PERIODS] / omega;
    return follows & FOLLOWS_TIME ? time <= 1e-15 * duration
                                  : follows && theta_at(plan, parameter, time) <= 1e-12;
}

static bool explain_term(const Plan *plan, const double *parameter, FaultKind kind, int term, double time,
                         Error *error) {
    const Model *model = plan_model(plan);
    uint32_t follows = model_instructions(model)[model_terms(model)[term].coefficient].follows;
    Words where = describe_point(plan, parameter, follows, time);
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
    Words place = {""}, advice = {""};
    if (origin->term == term)
        snprintf(place.text, sizeof place.text, ": see character %d", origin->place);
    if (is_at_zero(plan, parameter, follows, time)) {
        where = describe_point(plan, parameter, follows, follows & FOLLOWS_TIME ? 0 : time);
        snprintf(advice.text, sizeof advice.text,
                 "; step over the pole with a small offset, as in (%s + 0.001)",
                 follows & FOLLOWS_TIME ? "t" : "theta");
    }
    return error_set(error, STATUS_BAD_INPUT, "%s is not finite%s%s%s", key.text, where.text, place.text,
                     advice.text);
}

bool model_explain(const Plan *plan, const double *parameter, FaultKind kind, int term, double time,
                   Error *error) {
    Words where = describe_point(plan, parameter, 0, time);
    const char *duration = plan->uses_time ? "time" : "periods";
    bool constant = !model_follows(plan_model(plan)); // its period follows from its duration
    switch (kind) {
    case FAULT_STEPS_A_PERIOD:
        return explain_steps(plan, parameter, !constant || plan->mode == MODE_STEADY, time, error);
    case FAULT_STEPS: return explain_steps(plan, parameter, false, time, error);
    case FAULT_JUMPS:
        return error_set(error, STATUS_BAD_INPUT,
                         "a trajectory may make more than %d jumps%s; lower %s or the rates in model.jumps, "
                         "or set solver.method to \"master\"",
                         MAX_MODEL_JUMPS, where.text, duration);
    default: return explain_term(plan, parameter, kind, term, time, error);
    }
}
