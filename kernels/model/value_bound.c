// How large a plan's values can be. An observable's coefficient is bounded by interval arithmetic, which may
// give too much, but misses no pulse.
#include "kernels/model/model.h"
#include "kernels/slow_noise.h"
#include "kernels/sweep.h"
#include "kernels/traits.h"

typedef struct {
    double low, high; // NaN where nothing is known
} Enclosure;

static Enclosure widened(Enclosure a, double value) {
    return (Enclosure){operate(OPERATION_MIN, a.low, value), operate(OPERATION_MAX, a.high, value)};
}

static bool holds_zero(Enclosure a) {
    return a.low <= 0 && a.high >= 0;
}

// But for those named, an operation has its extremes at its operands' ends, or where the first is 0.
static Enclosure enclose_operation(const Instruction *step, Enclosure a, Enclosure b) {
    const Operation operation = step->operation;
    if ((operation == OPERATION_SIN || operation == OPERATION_COS) && a.low != a.high)
        return (Enclosure){-1, 1};
    bool passes_pole = operation == OPERATION_TAN ? floor(a.low / PI + 0.5) != floor(a.high / PI + 0.5)
                       : operation == OPERATION_DIVIDE
                           ? holds_zero(b)
                           : operation == OPERATION_POWER && b.low < 0 && holds_zero(a);
    if (passes_pole)
        return (Enclosure){-HUGE_VAL, HUGE_VAL};
    const double firsts[] = {a.low, a.high, holds_zero(a) ? 0 : a.low};
    Enclosure result = {HUGE_VAL, -HUGE_VAL};
    for (size_t i = 0; i < 2 * COUNT_OF(firsts); i++) {
        double first = firsts[i / 2], second = step->left == step->right ? first : i % 2 ? b.high : b.low;
        result = widened(result, operate(operation, first, second));
    }
    return result;
}

static Enclosure enclose_on_map(const Plan *plan, int parameter) {
    Extremes extremes = parameter_extremes(plan, parameter);
    return (Enclosure){extremes.least, extremes.greatest};
}

// The parameters with their slow noise, as far as they have been asked for.
typedef struct {
    const Plan *plan;
    uint64_t known;
    Enclosure parameter[MAX_PARAMETERS];
} NoisyEnclosures;

static Enclosure enclose_with_noise(NoisyEnclosures *found, int parameter);

static Enclosure enclose_formula(NoisyEnclosures *found, int root) {
    const Formulas *formulas = plan_section(found->plan, SECTION_FORMULAS);
    const Instruction *step = (const Instruction *)(formulas + 1) + root;
    if (step->operation == OPERATION_PARAMETER)
        return enclose_with_noise(found, (int)step->number);
    if (!operation_has_operands(step->operation))
        return (Enclosure){step->number, step->number};
    Enclosure left = enclose_formula(found, step->left);
    return enclose_operation(step, left,
                             step->right == step->left ? left : enclose_formula(found, step->right));
}

// A range's end may be a pole, as zero is for the frequency, so the noise is not followed all the way there.
static Enclosure enclose_with_noise(NoisyEnclosures *found, int parameter) {
    const double farthest_sigmas = 8;
    const Plan *plan = found->plan;
    const SlowNoise *noise = plan_noise(plan);
    if (found->known & parameter_bit(parameter))
        return found->parameter[parameter];
    const Formulas *formulas = plan_section(plan, SECTION_FORMULAS);
    Enclosure value = {NAN, NAN};
    if (plan->derived & parameter_bit(parameter))
        value = enclose_formula(found, formulas->root[parameter]);
    if (!isfinite(value.high - value.low))
        value = enclose_on_map(plan, parameter);
    double sigma = 0;
    for (int k = 0; k < noise->sources; k++)
        sigma +=
            noise->source[k].parameter == parameter ? enclose_on_map(plan, noise->source[k].sigma).high : 0;
    const double halfway = (noise->range[parameter].least + value.low - GUARANTEED_SIGMAS * sigma) / 2;
    value.low = fmax(value.low - farthest_sigmas * sigma, fmin(halfway, value.low));
    value.high += farthest_sigmas * sigma;
    found->known |= parameter_bit(parameter);
    return found->parameter[parameter] = value;
}

static Enclosure enclose_parameter(const Plan *plan, int parameter) {
    return plan_has_noise(plan) ? enclose_with_noise(&(NoisyEnclosures){.plan = plan}, parameter)
                                : enclose_on_map(plan, parameter);
}

static double longest_duration(const Plan *plan) {
    if (plan->uses_time)
        return enclose_parameter(plan, PARAMETER_TIME).high;
    return TWO_PI * enclose_parameter(plan, PARAMETER_PERIODS).high /
           (plan->energy_scale * enclose_parameter(plan, PARAMETER_FREQUENCY).low);
}

// Where the bound fails, as for sin(t)/t near 0, the largest of a few finite samples stands in, with a
// margin.
static double sampled_size(const Plan *plan, int root, double time, double theta) {
    enum { SAMPLES = 5, MARGIN = 4 };
    double parameter[MAX_PARAMETERS], values[MAX_INSTRUCTIONS], size = 0;
    for (uint32_t i = 0; i < SAMPLES; i++) {
        PointIndex at;
        for (int a = 0; a < MAX_AXES; a++)
            at.along[a] = (uint32_t)((plan->axis[a].points - UINT64_C(1)) * i / (SAMPLES - 1));
        parameters_at_point(plan, at, parameter);
        model_evaluate(plan, parameter, time, theta, values);
        size = isfinite(values[root]) ? fmax(size, fabs(values[root])) : size;
    }
    return MARGIN * size;
}

// Time is cut into pieces, or else theta is.
static double coefficient_bound(const Plan *plan, int root) {
    const Instruction *all = model_instructions(plan_model(plan));
    const int pieces = all[root].follows ? 64 : 1;
    const bool follows_time = all[root].follows & FOLLOWS_TIME;
    const double duration = follows_time ? longest_duration(plan) : 0;
    bool needed[MAX_INSTRUCTIONS] = {0};
    needed[root] = true;
    for (int i = root; i >= 0; i--)
        if (needed[i] && operation_has_operands(all[i].operation))
            needed[all[i].left] = needed[all[i].right] = true;
    Enclosure value[MAX_INSTRUCTIONS] = {0};
    double bound = 0;
    for (int piece = 0; piece < pieces; piece++) {
        double from = (double)piece / pieces, to = (piece + 1.0) / pieces, middle = (from + to) / 2;
        for (int i = 0; i <= root; i++) {
            const Instruction *step = &all[i];
            if (!needed[i] || (piece > 0 && !step->follows))
                continue;
            switch (step->operation) {
            case OPERATION_NUMBER: value[i] = (Enclosure){step->number, step->number}; break;
            case OPERATION_PARAMETER: value[i] = enclose_parameter(plan, (int)step->number); break;
            case OPERATION_TIME: value[i] = (Enclosure){from * duration, to * duration}; break;
            case OPERATION_THETA:
                value[i] = follows_time ? (Enclosure){0, TWO_PI} : (Enclosure){from * TWO_PI, to * TWO_PI};
                break;
            default: value[i] = enclose_operation(step, value[step->left], value[step->right]);
            }
        }
        double size = operate(OPERATION_MAX, -value[root].low, value[root].high);
        bound =
            fmax(bound, isfinite(size) ? size : sampled_size(plan, root, middle * duration, middle * TWO_PI));
    }
    return bound;
}

double model_observable_bound(const Plan *plan) {
    const Model *model = plan_model(plan);
    if (model->observable.count != 1) // a population: of an eigenstate, or of one of the qubit's pairs
        return 1;
    double eigenvalues[MAX_LEVELS];
    hermitian_eigenvalues(model_matrix(model, model->observable.first), model->levels, eigenvalues);
    double bound = fmax(-eigenvalues[0], eigenvalues[model->levels - 1]) *
                   coefficient_bound(plan, model_root(model, model->observable.first));
    return isnormal(bound) ? bound : 1;
}

double model_value_bound(const Plan *plan) {
    if (plan->mode != MODE_FLOQUET || plan->quantity == FLOQUET_OBSERVABLE)
        return model_observable_bound(plan);
    bool is_energy = plan->quantity == FLOQUET_QUASIENERGY || plan->quantity == FLOQUET_GAP;
    return is_energy ? enclose_parameter(plan, PARAMETER_FREQUENCY).high : 1;
}
