#include "kernels/noise/ranges.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/noise/inner_plan.h"
#include "kernels/solver.h"

enum { MOST_OUTSTANDING = 27 + 2 * MAX_PARAMETERS, OFFSETS_OF_ONE = 11, OFFSETS_OF_EACH = 3 };

typedef struct {
    const SlowNoise *noise;
    const Plan *inner;
    uint64_t checked;
    bool joins_t2; // t2 ≤ 2·T1 is checked too
    Error *error;
} RangeCheck;

static uint64_t parameters_with_ranges(const Plan *plan) {
    const SlowNoise *noise = plan_noise(plan);
    uint64_t all = noise->read | plan->derived;
    for (int k = 0; k < noise->sources; k++)
        all = (all | parameter_bit(noise->source[k].parameter)) & ~parameter_bit(noise->source[k].sigma);
    return all;
}

static int relaxation_of(const Plan *plan) {
    return plan->uses_t1 ? PARAMETER_T1 : PARAMETER_RELAXATION;
}

static RangeCheck range_check(const Plan *plan, const Plan *inner, Error *error) {
    return (RangeCheck){plan_noise(plan), inner, parameters_with_ranges(plan),
                        plan->uses_t2 && plan->model == MODEL_QUBIT, error};
}

static bool refuse_value(const RangeCheck *check, int p, double value, const char *relation, double limit) {
    return error_set(check->error, STATUS_BAD_INPUT,
                     "bath.slow takes %s to %.6g within 5σ, but it must be %s %.6g; lower sigma",
                     check->noise->range[p].name, value, relation, limit);
}

static bool holds_at(void *context, PointIndex at, const double *parameter) {
    (void)at;
    const RangeCheck *check = context;
    FOR_EACH_PARAMETER(p, check->checked) {
        const ParameterRange *range = &check->noise->range[p];
        if (!isfinite(parameter[p]))
            return error_set(check->error, STATUS_BAD_INPUT,
                             "bath.slow takes %s to where it is not finite within 5σ; lower sigma",
                             range->name);
        if (parameter[p] < range->least)
            return refuse_value(check, p, parameter[p], range->least > 0 ? "above" : "at least", 0);
        if (parameter[p] > range->greatest)
            return refuse_value(check, p, parameter[p], "at most", range->greatest);
    }
    if (!check->joins_t2)
        return true;
    double t1 = check->inner->uses_t1 ? parameter[PARAMETER_T1] : 1 / parameter[PARAMETER_RELAXATION];
    return parameter[PARAMETER_T2] <= 2 * t1 * (1 + 8 * DBL_EPSILON) ||
           refuse_value(check, PARAMETER_T2, parameter[PARAMETER_T2], "at most 2·T1, which is then", 2 * t1);
}

// What does not follow x is as it is without noise.
bool check_inner_ranges(const Plan *plan, const Plan *inner, Error *error) {
    RangeCheck check = range_check(plan, inner, error);
    FOR_EACH_PARAMETER(p, check.checked) {
        check.checked &= parameter_dependence(inner, p).axes & FOLLOWS_X ? UINT64_MAX : ~parameter_bit(p);
    }
    uint64_t joined = parameter_bit(PARAMETER_T2) | parameter_bit(relaxation_of(plan));
    check.joins_t2 = check.joins_t2 && check.checked & joined;
    return sweep_visit(inner, (Selection){check.checked | (check.joins_t2 ? joined : 0), false}, holds_at,
                       &check);
}

bool point_is_allowed(const Plan *plan, const Plan *point) {
    Error ignored;
    RangeCheck check = range_check(plan, point, &ignored);
    return holds_at(&check, (PointIndex){{0, 0, 0}}, point->parameter) && plan_check_limits(point, &ignored);
}

bool noise_reach(const Plan *plan, const double *parameter, double *reach, Error *error) {
    if (fabs(*reach) <= GUARANTEED_SIGMAS)
        return true;
    Plan *point = plan_without_sources(plan, (int)plan_noise(plan)->sources, error);
    if (!point)
        return false;
    const double close_enough = 1e-4; // the Gaussian holds less than 10⁻⁹ in that, so far out
    double z[MAX_NOISE_SOURCES] = {*reach}, inside = 0, outside = *reach;
    for (; fabs(outside - inside) > close_enough; z[0] = (inside + outside) / 2) {
        plan_move_to(point, plan, parameter, z);
        *(point_is_allowed(plan, point) ? &inside : &outside) = z[0];
    }
    *reach = inside;
    free(point);
    return true;
}

typedef struct {
    PointIndex at[MOST_OUTSTANDING];
    int count;
} Outstanding;

static void add_point(Outstanding *points, PointIndex at) {
    for (int i = 0; i < points->count; i++)
        if (memcmp(&points->at[i], &at, sizeof at) == 0)
            return;
    points->at[points->count++] = at;
}

bool visit_outstanding_points(const Plan *plan, bool (*visit)(void *context, const double *parameter),
                              void *context) {
    Outstanding points = {.count = 0};
    uint32_t place[MAX_AXES][3];
    uint64_t irregular = plan->derived;
    for (int a = 0; a < MAX_AXES; a++) {
        axis_ends(plan, a, place[a]);
        place[a][2] = plan->axis[a].points / 2;
        irregular |= plan->axis[a].listed;
    }
    for (int i = 0; i < 27; i++)
        add_point(&points,
                  (PointIndex){{place[AXIS_X][i % 3], place[AXIS_Y][i / 3 % 3], place[AXIS_Z][i / 9]}});
    FOR_EACH_PARAMETER(p, irregular) {
        Extremes extremes = parameter_extremes(plan, p);
        add_point(&points, extremes.least_at);
        add_point(&points, extremes.greatest_at);
    }
    bool going = true;
    for (int i = 0; going && i < points.count; i++) {
        double parameter[MAX_PARAMETERS];
        parameters_at_point(plan, points.at[i], parameter);
        going = visit(context, parameter);
    }
    return going;
}

// The outstanding points, each with the sources at evenly spaced offsets from −5σ to 5σ.
typedef struct {
    const Plan *plan;
    Plan *point, *list;
    uint32_t each, offsets, count; // offsets of each source and of all together, and points so far
} Envelope;

static bool count_offsets(void *context, const double *parameter) {
    (void)parameter;
    Envelope *envelope = context;
    envelope->count += envelope->offsets;
    return true;
}

static bool list_offsets(void *context, const double *parameter) {
    Envelope *envelope = context;
    for (uint32_t i = 0; i < envelope->offsets; i++) {
        double z[MAX_NOISE_SOURCES];
        for (uint32_t k = 0, rest = i; k < MAX_NOISE_SOURCES; k++, rest /= envelope->each)
            z[k] = GUARANTEED_SIGMAS * (2.0 * (rest % envelope->each) / (envelope->each - 1) - 1);
        plan_move_to(envelope->point, envelope->plan, parameter, z);
        point_list_set(envelope->list, envelope->count++, envelope->point->parameter);
    }
    return true;
}

static bool check_envelope(const Plan *plan, Error *error) {
    const int sources = (int)plan_noise(plan)->sources;
    Envelope envelope = {plan, .each = sources == 1 ? OFFSETS_OF_ONE : OFFSETS_OF_EACH, .offsets = 1};
    for (int k = 0; k < sources; k++)
        envelope.offsets *= envelope.each;
    visit_outstanding_points(plan, count_offsets, &envelope);
    bool allowed = (envelope.point = plan_without_sources(plan, sources, error)) &&
                   (envelope.list = point_list_create(plan, sources, envelope.count, error));
    if (allowed) {
        envelope.count = 0;
        visit_outstanding_points(plan, list_offsets, &envelope);
        point_list_finish(envelope.list);
        allowed =
            check_inner_ranges(plan, envelope.list, error) &&
            (plan_check_limits(envelope.list, error) || error_prefix(error, "with bath.slow, within 5σ"));
    }
    free(envelope.point), free(envelope.list);
    return allowed;
}

bool noise_check_limits(const Plan *plan, Error *error) {
    Plan *quiet = plan_without_noise(plan, error);
    bool allowed = quiet && plan_check_limits(quiet, error) && check_envelope(plan, error);
    free(quiet);
    return allowed;
}
