// The messages for a point that cannot be solved.
#include <stdio.h>

#include "kernels/model/model.h"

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
    else if (follows & FOLLOWS_ENERGY)
        snprintf(words.text + length, sizeof words.text - length, "%s w = %.6g", joint, time);
    else if (follows)
        snprintf(words.text + length, sizeof words.text - length, "%s theta = %.6g", joint,
                 model_theta(plan, parameter, time));
    return words;
}

// Follows an expression's runaway value down to the instruction where it began.
static const Instruction *origin_of_fault(const Model *model, int expression, const double *values) {
    const double runaway = 1e10;
    const Instruction *all = model_instructions(model), *at = &all[model_root(model, expression)];
    while (operation_has_operands(at->operation)) {
        bool finite = isfinite(values[at - all]);
        int next = NO_INSTRUCTION;
        for (int side = 0; side < 2; side++) {
            int operand = side ? at->left : at->right;
            if (all[operand].term == expression && !(fabs(values[operand]) < (finite ? runaway : HUGE_VAL)))
                next = operand;
        }
        if (next == NO_INSTRUCTION)
            break;
        at = &all[next];
    }
    return at;
}

// The jump operator that a term is part of, or −1.
static int jump_of_term(const Model *model, int term) {
    int jump = model->jumps - 1;
    while (jump >= 0 && !sum_holds(model->jump[jump].sum, term))
        jump--;
    return jump;
}

static Words expression_key(const Plan *plan, int expression) {
    const Model *model = plan_model(plan);
    int jump = expression >= FIRST_RATE ? expression - FIRST_RATE : jump_of_term(model, expression);
    Words key;
    if (expression >= FIRST_SPECTRUM)
        snprintf(key.text, sizeof key.text, "bath.spectra[%d].spectrum", expression - FIRST_SPECTRUM);
    else if (sum_holds(model->observable, expression))
        snprintf(key.text, sizeof key.text, "measure.observable%s",
                 model->observable.count == 1 ? ".coefficient" : "");
    else if (plan->model == MODEL_QUBIT)
        snprintf(key.text, sizeof key.text, "the qubit's %s",
                 jump >= 0 ? model_channel_name(plan, jump) : "energy");
    else if (jump < 0)
        snprintf(key.text, sizeof key.text, "model.hamiltonian[%d].coefficient", expression);
    else if (expression >= FIRST_RATE)
        snprintf(key.text, sizeof key.text, "model.jumps[%d].rate", jump);
    else
        snprintf(key.text, sizeof key.text, "model.jumps[%d].terms[%d].coefficient", jump,
                 expression - model->jump[jump].sum.first);
    return key;
}

// Equal expressions share their root, so this is the first of those that can have the fault. An instruction
// that is no root belongs to the expression in which it was first written.
static int expression_at_fault(const Model *model, FaultKind kind, int root) {
    bool of_spectrum = kind == FAULT_NEGATIVE_SPECTRUM || kind == FAULT_SPECTRUM_NOT_FINITE;
    for (int e = of_spectrum                   ? FIRST_SPECTRUM
                 : kind == FAULT_NEGATIVE_RATE ? FIRST_RATE
                                               : 0;
         e < MAX_EXPRESSIONS; e++)
        if (model_root(model, e) == root)
            return e;
    return model_instructions(model)[root].term;
}

// What an expression asks of the steps at one time, by its size or by the sines in it.
typedef struct {
    int expression;
    bool oscillates;
    double frequency; // radians in a unit of time
    double value;
} Demand;

static double largest_entry(const Model *model, int term, double shift) {
    const Amplitude *matrix = model_matrix(model, term);
    double largest = 0;
    for (int i = 0; i < model->levels * model->levels; i++)
        largest = fmax(largest, hypot(matrix[i].re - (i % (model->levels + 1) ? 0 : shift), matrix[i].im));
    return largest;
}

// The most that a unit of a coefficient of H, or of a rate, does to the state. A shift of all the levels does
// nothing.
static double expression_weight(const Plan *plan, int expression, const double *values) {
    const Model *model = plan_model(plan);
    if (expression < FIRST_RATE)
        return plan->energy_scale * largest_entry(model, expression, model_matrix(model, expression)->re);
    TermSum sum = model->jump[expression - FIRST_RATE].sum;
    double size = 0;
    for (int k = sum.first; k < sum.first + sum.count; k++)
        size += fabs(values[model_root(model, k)]) * largest_entry(model, k, 0);
    return size * size;
}

static Demand greatest_demand(const Plan *plan, const double *parameter, double time) {
    const Model *model = plan_model(plan);
    const Instruction *all = model_instructions(model);
    double omega = plan->energy_scale * parameter[PARAMETER_FREQUENCY], instant = 1e-10 * (time + 1 / omega);
    double theta = model_theta(plan, parameter, time);
    double values[MAX_INSTRUCTIONS], later[MAX_INSTRUCTIONS], fastest_angle[MAX_INSTRUCTIONS];
    model_evaluate(plan, parameter, time, theta, values);
    model_evaluate(plan, parameter, time + instant, theta + omega * instant, later);
    for (int i = 0; i < model->instructions; i++) {
        Operation operation = all[i].operation;
        int left = all[i].left, right = all[i].right;
        fastest_angle[i] =
            operation_has_operands(operation) ? fmax(fastest_angle[left], fastest_angle[right]) : 0;
        if (operation == OPERATION_SIN || operation == OPERATION_COS || operation == OPERATION_TAN)
            fastest_angle[i] = fmax(fastest_angle[i], fabs(later[left] - values[left]) / instant);
    }
    Demand greatest = {0};
    for (int e = 0; e < FIRST_RATE + model->jumps; e++) {
        int root = model_root(model, e);
        if (root == NO_INSTRUCTION)
            continue;
        bool moves_state = e >= FIRST_RATE || sum_holds(model->hamiltonian, e);
        double size = moves_state ? fabs(values[root]) * expression_weight(plan, e, values) : 0;
        double angle = size > 0 || !moves_state ? fastest_angle[root] : 0;
        if (fmax(size, angle) > greatest.frequency)
            greatest = (Demand){e, angle > size, fmax(size, angle), values[root]};
    }
    return greatest;
}

// The steps also run out on the way to a pole, before the coefficient is seen to be infinite.
bool model_explain_steps(const Plan *plan, const double *parameter, int most, bool in_a_period, double time,
                         Error *error) {
    const Model *model = plan_model(plan);
    Demand demand = greatest_demand(plan, parameter, time);
    Words where = describe_point(plan, parameter, 0, time), when = {""}, cause = {""};
    if (demand.frequency > 0 && isfinite(demand.value)) {
        uint32_t follows = model_instructions(model)[model_root(model, demand.expression)].follows;
        if (follows)
            snprintf(when.text, sizeof when.text, " at %s = %.6g", follows & FOLLOWS_TIME ? "t" : "theta",
                     follows & FOLLOWS_TIME ? time : model_theta(plan, parameter, time));
        snprintf(cause.text, sizeof cause.text,
                 demand.oscillates ? " (%.64s oscillates at %.3g radians per unit of time%.64s)"
                                   : " (%.64s is %.3g%.64s)",
                 expression_key(plan, demand.expression).text,
                 demand.oscillates ? demand.frequency : demand.value, when.text);
    }
    const char *duration = plan->uses_time ? "time" : "periods";
    if (in_a_period)
        return error_set(
            error, STATUS_BAD_INPUT, "the model needs more than %d steps a period%s; %s%s", most, where.text,
            demand.oscillates
                ? "slow its fastest coefficient"
                : "raise frequency or solver.tolerance, or lower the model's largest energy or rate",
            cause.text);
    return error_set(error, STATUS_BAD_INPUT, "the model needs more than %d steps%s; lower %s or %s%s", most,
                     where.text, duration,
                     demand.oscillates ? "slow its fastest coefficient"
                                       : "the model's largest energy or rate, or raise solver.tolerance",
                     cause.text);
}

bool model_explain_harmonics(const Plan *plan, const double *parameter, int most, Error *error) {
    return error_set(error, STATUS_BAD_INPUT,
                     "bath.spectra needs more than %d harmonics of the drive%s; raise frequency or "
                     "solver.tolerance, or lower %s",
                     most, describe_point(plan, parameter, 0, 0).text,
                     plan->model == MODEL_QUBIT ? "the amplitude and the other energies"
                                                : "model.levels or the model's largest energy");
}

// Whether the t or theta that an expression follows is 0, but for the sliver in which a pole there is found.
static bool is_at_zero(const Plan *plan, const double *parameter, uint32_t follows, double time) {
    double omega = plan->energy_scale * parameter[PARAMETER_FREQUENCY];
    double duration =
        plan->uses_time ? parameter[PARAMETER_TIME] : TWO_PI * parameter[PARAMETER_PERIODS] / omega;
    return follows & FOLLOWS_TIME ? time <= 1e-15 * duration
                                  : follows && model_theta(plan, parameter, time) <= 1e-12;
}

static bool explain_expression(const Plan *plan, const double *parameter, FaultKind kind, int expression,
                               double time, Error *error) {
    const Model *model = plan_model(plan);
    uint32_t follows = model_instructions(model)[model_root(model, expression)].follows;
    Words where = describe_point(plan, parameter, follows, time);
    Words key = expression_key(plan, expression);
    if (kind == FAULT_NEGATIVE_RATE)
        return error_set(error, STATUS_BAD_INPUT, "%s turns negative%s, but a rate must be at least 0",
                         key.text, where.text);
    if (kind == FAULT_NEGATIVE_SPECTRUM)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is negative%s, but a spectrum must be at least 0 for w of either sign; an Ohmic "
                         "one is written with ohmic(w)",
                         key.text, where.text);
    if (kind == FAULT_SPECTRUM_NOT_FINITE)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is not finite%s; 1/f noise belongs in bath.slow, and ohmic(w) stands for "
                         "w/(1 - exp(-w/temperature)) with its limit at 0",
                         key.text, where.text);
    if (kind == FAULT_ROUGH)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s changes too abruptly to follow%s; write it in a smoother form", key.text,
                         where.text);
    double values[MAX_INSTRUCTIONS];
    model_evaluate(plan, parameter, time, model_theta(plan, parameter, time), values);
    const Instruction *origin = origin_of_fault(model, expression, values);
    Words place = {""}, advice = {""};
    if (origin->term == expression && origin->place > 0)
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

bool model_explain(const Plan *plan, const double *parameter, FaultKind kind, int root, double time,
                   Error *error) {
    Words where = describe_point(plan, parameter, 0, time);
    const char *duration = plan->uses_time ? "time" : "periods";
    bool constant = !model_follows(plan_model(plan)); // its period follows from its duration
    switch (kind) {
    case FAULT_STEPS_A_PERIOD:
        if (!constant || plan->mode == MODE_STEADY)
            return model_explain_steps(plan, parameter, MAX_MODEL_STEPS_A_PERIOD, true, time, error);
        __attribute__((fallthrough));
    case FAULT_STEPS: return model_explain_steps(plan, parameter, MAX_MODEL_STEPS, false, time, error);
    case FAULT_JUMPS:
        return error_set(error, STATUS_BAD_INPUT,
                         "a trajectory may make more than %d jumps%s; lower %s or the rates%s, "
                         "or set solver.method to \"master\"",
                         MAX_MODEL_JUMPS, where.text, duration,
                         plan->model == MODEL_QUBIT ? "" : " in model.jumps");
    default:
        return explain_expression(plan, parameter, kind, expression_at_fault(plan_model(plan), kind, root),
                                  time, error);
    }
}
