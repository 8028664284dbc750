#include "sim/scene/written_with_t.h"

#include <float.h>
#include <stdlib.h>

#include "kernels/model/model.h"
#include "kernels/sweep.h"

// How an instruction's value changes with t.
typedef enum {
    COURSE_WAVES,  // only through theta, and sines and cosines of what is linear; or not at all
    COURSE_LINEAR, // slope · t, plus the former
    COURSE_OTHER,
} Course;

// factor · frequency^power. The factor is NaN for anything else.
typedef struct {
    double factor;
    int power;
} Monomial;

typedef struct {
    Course course;
    Monomial monomial; // the slope of what is linear, and otherwise the value
} Behaviour;

static const Monomial NO_MONOMIAL = {(double)NAN, 0};

static Monomial combine(Operation operation, Monomial a, Monomial b) {
    const double factor = operate(operation, a.factor, b.factor);
    switch (operation) {
    case OPERATION_NEGATE: return (Monomial){factor, a.power};
    case OPERATION_ADD:
    case OPERATION_SUBTRACT: return a.power == b.power ? (Monomial){factor, a.power} : NO_MONOMIAL;
    case OPERATION_MULTIPLY:
    case OPERATION_DIVIDE: {
        int power = operation == OPERATION_MULTIPLY ? a.power + b.power : a.power - b.power;
        return abs(power) <= 2 ? (Monomial){factor, power} : NO_MONOMIAL;
    }
    default: return NO_MONOMIAL;
    }
}

static Behaviour of_linear_operands(const Instruction *all, const Instruction *step, Behaviour a,
                                    Behaviour b) {
    const Behaviour other = {COURSE_OTHER, NO_MONOMIAL};
    switch (step->operation) {
    case OPERATION_SIN:
    case OPERATION_COS: return (Behaviour){COURSE_WAVES, NO_MONOMIAL};
    case OPERATION_NEGATE: break;
    case OPERATION_ADD:
    case OPERATION_SUBTRACT:
        if (a.course != COURSE_LINEAR)
            a.monomial = (Monomial){0, b.monomial.power};
        if (b.course != COURSE_LINEAR)
            b.monomial = (Monomial){0, a.monomial.power};
        break;
    case OPERATION_MULTIPLY:
        if (all[step->left].follows && all[step->right].follows)
            return other;
        break;
    case OPERATION_DIVIDE:
        if (all[step->right].follows)
            return other;
        break;
    default: return other;
    }
    return (Behaviour){COURSE_LINEAR, combine(step->operation, a.monomial, b.monomial)};
}

static Behaviour behaviour_of(const Instruction *all, const Instruction *step, const Behaviour *earlier) {
    if (step->operation == OPERATION_TIME)
        return (Behaviour){COURSE_LINEAR, {1, 0}};
    if (step->operation == OPERATION_NUMBER)
        return (Behaviour){COURSE_WAVES, {step->number, 0}};
    if (step->operation == OPERATION_PARAMETER && step->number == PARAMETER_FREQUENCY)
        return (Behaviour){COURSE_WAVES, {1, 1}};
    if (!operation_has_operands(step->operation))
        return (Behaviour){COURSE_WAVES, NO_MONOMIAL};
    const Behaviour a = earlier[step->left], b = earlier[step->right];
    if (a.course == COURSE_OTHER || b.course == COURSE_OTHER)
        return (Behaviour){COURSE_OTHER, NO_MONOMIAL};
    if (a.course == COURSE_LINEAR || b.course == COURSE_LINEAR)
        return of_linear_operands(all, step, a, b);
    return (Behaviour){COURSE_WAVES, combine(step->operation, a.monomial, b.monomial)};
}

typedef struct {
    const Plan *plan;
    Behaviour of[MAX_INSTRUCTIONS];
    int waves, argument[MAX_INSTRUCTIONS]; // of each sine or cosine of what is linear in t
    bool names_theta;
    double at_0[MAX_INSTRUCTIONS], at_1[MAX_INSTRUCTIONS]; // the values at these times, with theta held
} Analysis;

// Whether t stands only in such waves.
static bool find_waves(Analysis *analysis) {
    const Model *model = plan_model(analysis->plan);
    const Instruction *all = model_instructions(model);
    for (int i = 0; i < model->instructions; i++) {
        analysis->of[i] = behaviour_of(all, &all[i], analysis->of);
        analysis->names_theta |= all[i].operation == OPERATION_THETA;
        if (operation_has_operands(all[i].operation) && analysis->of[i].course == COURSE_WAVES &&
            analysis->of[all[i].left].course == COURSE_LINEAR)
            analysis->argument[analysis->waves++] = all[i].left;
    }
    for (int e = 0; e < MAX_EXPRESSIONS; e++)
        if (model_root(model, e) != NO_INSTRUCTION &&
            analysis->of[model_root(model, e)].course != COURSE_WAVES)
            return false;
    return true;
}

static bool is_whole(double number, double share) {
    return fabs(number - round(number)) <= share * fabs(number);
}

static bool waves_are_harmonics(const Analysis *analysis) {
    const double most = 1024, rounding = 4 * DBL_EPSILON;
    for (int i = 0; i < analysis->waves; i++) {
        const Monomial slope = analysis->of[analysis->argument[i]].monomial;
        const double harmonic = slope.factor / analysis->plan->energy_scale;
        if (slope.power != 1 || !(fabs(harmonic) <= most) || !is_whole(harmonic, rounding))
            return false;
    }
    return true;
}

// How many periods the point lasts, where every wave is a low harmonic of the slowest; else 0.
static double periods_at(Analysis *analysis, PointIndex at) {
    const Plan *plan = analysis->plan;
    const double most = 64, typed_digits = 1e-6;
    double parameter[MAX_PARAMETERS];
    parameters_at_point(plan, at, parameter);
    model_evaluate(plan, parameter, 0, 0, analysis->at_0);
    model_evaluate(plan, parameter, 1, 0, analysis->at_1);
    const double omega = plan->energy_scale * parameter[PARAMETER_FREQUENCY];
    double slopes[MAX_INSTRUCTIONS + 1], slowest = HUGE_VAL;
    int count = 0;
    for (; count < analysis->waves; count++)
        slopes[count] =
            fabs(analysis->at_1[analysis->argument[count]] - analysis->at_0[analysis->argument[count]]);
    if (analysis->names_theta)
        slopes[count++] = omega;
    for (int i = 0; i < count; i++)
        slowest = fmin(slowest, slopes[i]);
    for (int i = 0; i < count; i++)
        if (!(slopes[i] / slowest <= most) || !is_whole(slopes[i] / slowest, typed_digits))
            return 0;
    return plan->uses_time ? parameter[PARAMETER_TIME] * slowest / TWO_PI
                           : parameter[PARAMETER_PERIODS] * slowest / omega;
}

// A map of one period pays only from some tens of periods on.
static bool could_be_quicker(Analysis *analysis) {
    const double many_periods = 50;
    PointIndex last;
    for (int a = 0; a < MAX_AXES; a++)
        last.along[a] = analysis->plan->axis[a].points - 1;
    const double at_first = periods_at(analysis, (PointIndex){0}), at_last = periods_at(analysis, last);
    return at_first > 0 && at_last > 0 && fmax(at_first, at_last) >= many_periods;
}

bool notice_periodic_drive(SceneDocument *document, Error *error) {
    Plan *plan = document->plan;
    if (model_is_periodic(plan))
        return true;
    Analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis)
        return error_out_of_memory(error);
    analysis->plan = plan;
    const bool only_in_waves = find_waves(analysis);
    if (only_in_waves && waves_are_harmonics(analysis))
        ((Model *)((char *)plan + plan->section[SECTION_MODEL].offset))->repeats_in_time = true;
    else if (only_in_waves && could_be_quicker(analysis))
        document_warn(document,
                      "the drive is periodic but is written with t, so every period is stepped through; set "
                      "frequency and write it with theta, as in cos(theta), which can be many times quicker");
    free(analysis);
    return true;
}
