// The ranges of the parameters, which must hold at every point.
#include "sim/scene/ranges.h"

#include <float.h>

#include "sim/scene/parameters.h"

// Lets values on a limit through, whatever rounding did to them.
#define ROUNDING (1 + 8 * DBL_EPSILON)

Phrase point_phrase(const Scene *scene, const Plan *plan, PointIndex at) {
    double parameter[MAX_PARAMETERS];
    parameters_at_point(plan, at, parameter);
    Phrase where = {""};
    for (int a = 0; a < plan->axis_count; a++)
        FOR_EACH_PARAMETER(p, axis_parameters(&plan->axis[a])) {
            phrase_add(&where, "%s %s = %.6g", *where.text ? "," : " where", scene->parameter[p].name,
                       parameter[p]);
        }
    return where;
}

// The σ of slow noise come after the scene's parameters, and have their paths for names.
static Phrase path_of(const Scene *scene, int parameter) {
    return phrase("%s%s", parameter < scene->parameter_count ? "parameters." : "",
                  scene->parameter[parameter].name);
}

static bool check_size(const Scene *scene, const Plan *plan, Selection selection, Error *error) {
    return !selection_is_too_large(plan, selection) ||
           error_set(error, STATUS_BAD_INPUT,
                     "%s follows several axes, which may have at most %.0f (2^27) points between "
                     "them; lower the points of an axis",
                     path_of(scene, lowest_parameter(selection.parameters)).text, MOST_SELECTED_POINTS);
}

static bool check_derived(const Scene *scene, const Plan *plan, int parameter, Error *error) {
    if (!check_size(scene, plan, selection_of_extremes(plan, parameter), error))
        return false;
    const ParameterInfo *info = &scene->parameter[parameter];
    Extremes extremes = parameter_extremes(plan, parameter);
    bool low = !range_holds(parameter_range(info), extremes.least);
    if (!low && range_holds(parameter_range(info), extremes.greatest))
        return true;
    double value = low ? extremes.least : extremes.greatest;
    Phrase where = {""};
    if (parameter_dependence(plan, parameter).axes)
        where = point_phrase(scene, plan, low ? extremes.least_at : extremes.greatest_at);
    return error_set(error, STATUS_BAD_INPUT, "%s is %s%s, but must be %s", path_of(scene, parameter).text,
                     isfinite(value) ? phrase("%.10g", value).text : "not finite", where.text,
                     range_phrase(parameter_range(info)).text);
}

// A limit on two parameters together, which is hardest to meet where each is at an extreme.
typedef struct {
    int parameter[2];
    bool (*holds)(const Plan *plan, const double value[2]);
    const Plan *plan;
    double value[2]; // where it fails
    Phrase where;    // that point, unless the two vary independently
    PointIndex at;
} JointLimit;

static bool holds_at_point(void *context, PointIndex at, const double *parameter) {
    JointLimit *limit = context;
    limit->at = at;
    for (int i = 0; i < 2; i++)
        limit->value[i] = parameter[limit->parameter[i]];
    return limit->holds(limit->plan, limit->value);
}

static Selection selection_of(const JointLimit *limit) {
    return (Selection){parameter_bit(limit->parameter[0]) | parameter_bit(limit->parameter[1]), false};
}

// Whether the limit holds everywhere. Where there are too many points to tell, the extremes decide.
static bool holds_everywhere(const Scene *scene, JointLimit *limit) {
    const Plan *plan = limit->plan;
    for (int i = 0; i < 2; i++) {
        Extremes extremes = parameter_extremes(plan, limit->parameter[i]);
        limit->value[i] = limit->parameter[i] == PARAMETER_T1 ? extremes.least : extremes.greatest;
    }
    if (limit->holds(plan, limit->value))
        return true;
    Selection selection = selection_of(limit);
    bool independent = !(selection.parameters & plan->derived) && plan->axis_count == scene->plan->axis_count;
    if (independent || selection_is_too_large(plan, selection))
        return false;
    if (sweep_visit(plan, selection, holds_at_point, limit))
        return true;
    limit->where = point_phrase(scene, plan, limit->at);
    return false;
}

static double periods_in(const Plan *plan, const double value[2]) {
    return value[0] * value[1] * (plan->energy_scale / TWO_PI);
}

static bool is_short_enough(const Plan *plan, const double value[2]) {
    return periods_in(plan, value) <= built_in_parameters[PARAMETER_PERIODS].maximum * ROUNDING;
}

static bool check_duration(const Scene *scene, const Plan *plan, Error *error) {
    if (!plan->uses_time || plan->mode == MODE_STEADY || plan->mode == MODE_FLOQUET)
        return true;
    JointLimit limit = {{PARAMETER_TIME, PARAMETER_FREQUENCY}, is_short_enough, .plan = plan};
    return holds_everywhere(scene, &limit) ||
           error_set(
               error, STATUS_BAD_INPUT,
               "time %g at frequency %g is %.4g periods%s, but at most %g are allowed; shorten time, or "
               "set measure.mode to \"steady\"",
               limit.value[0], limit.value[1], periods_in(plan, limit.value), limit.where.text,
               built_in_parameters[PARAMETER_PERIODS].maximum);
}

static double t1_of(const Plan *plan, const double value[2]) {
    return plan->uses_t1 ? value[1] : 1 / value[1];
}

static bool t2_is_allowed(const Plan *plan, const double value[2]) {
    return value[0] <= 2 * t1_of(plan, value) * ROUNDING;
}

static bool check_t2(const Scene *scene, const Plan *plan, Error *error) {
    if (!plan->uses_t2 || plan->model != MODEL_QUBIT)
        return true;
    int relaxation = plan->uses_t1 ? PARAMETER_T1 : PARAMETER_RELAXATION;
    JointLimit limit = {{PARAMETER_T2, relaxation}, t2_is_allowed, .plan = plan};
    if (holds_everywhere(scene, &limit))
        return true;
    bool at_a_point = *limit.where.text;
    int axis = at_a_point ? -1 : scene_axis_of(scene, PARAMETER_T2);
    Phrase subject =
        axis < 0 ? phrase("parameters.t2 is") : phrase("sweep.%s takes t2 up to", axis_key(axis));
    const char *unit = scene->units == UNITS_GHZ ? " ns" : "";
    return error_set(
        error, STATUS_BAD_INPUT, "%s %.10g%s%s, but t2 must be at most 2·T1, which %s %.10g%s; %s",
        subject.text, limit.value[0], unit, limit.where.text,
        at_a_point || !parameter_dependence(plan, relaxation).axes ? "is" : "falls in the sweep to",
        2 * t1_of(plan, limit.value), unit,
        plan->uses_t1 ? "lower t2 or raise t1" : "lower t2 or relaxation");
}

// An expression that is not finite spoils those that use it, so the earliest comes first.
bool check_ranges(const Scene *scene, const Plan *plan, Error *error) {
    for (uint64_t left = plan->derived; left;) {
        const int32_t *root = ((const Formulas *)plan_section(plan, SECTION_FORMULAS))->root;
        int earliest = lowest_parameter(left);
        FOR_EACH_PARAMETER(p, left) {
            earliest = root[p] < root[earliest] ? p : earliest;
        }
        if (!check_derived(scene, plan, earliest, error))
            return false;
        left &= ~parameter_bit(earliest);
    }
    return check_duration(scene, plan, error) && check_t2(scene, plan, error);
}
