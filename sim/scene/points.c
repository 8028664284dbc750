#include "sim/scene/points.h"

#include <stdlib.h>

#include "kernels/model/model.h"
#include "sim/scene/finish_model.h"
#include "sim/scene/parameters.h"
#include "sim/scene/ranges.h"

static bool check_values(const Scene *scene, const ParameterValues *given, Error *error) {
    const ParameterInfo *info = &scene->parameter[given->parameter];
    const AllowedRange range = parameter_range(info);
    for (size_t i = 0; i < given->count; i++)
        if (!range_holds(range, given->values[i]))
            return error_set(error, STATUS_BAD_INPUT, "%s is %.10g%s, but must be %s", info->name,
                             given->values[i], given->count > 1 ? phrase(" at point %zu", i).text : "",
                             range_phrase(range).text);
    return true;
}

// Finds the axis on which the lists lie.
static bool check_lists(const Scene *scene, const ParameterValues *given, int count, Axis *axis,
                        Error *error) {
    uint64_t seen = 0;
    for (const ParameterValues *each = given; each < given + count; each++) {
        const char *name = scene->parameter[each->parameter].name;
        if ((seen | scene->plan->derived) & parameter_bit(each->parameter))
            return error_set(error, STATUS_BAD_INPUT, "%s is given twice; keep one", name);
        seen |= parameter_bit(each->parameter);
        if (each->count == 0 || each->count > MAX_POINTS)
            return error_set(error, STATUS_BAD_INPUT, "%s has %zu values, but must have 1 to %d (2^30)", name,
                             each->count, MAX_POINTS);
        if (each->count > 1 && axis->listed && each->count != axis->points)
            return error_set(error, STATUS_BAD_INPUT, "%s has %zu values, but %s has %u", name, each->count,
                             scene->parameter[axis->parameter].name, axis->points);
        if (!check_values(scene, each, error))
            return false;
        if (each->count == 1)
            continue;
        axis->listed |= parameter_bit(each->parameter);
        axis->parameter = lowest_parameter(axis->listed);
        axis->points = (uint32_t)each->count;
    }
    return true;
}

static void set_values(Plan *plan, const ParameterValues *given) {
    plan->parameter[given->parameter] = given->values[0] + 0.0; // −0 becomes 0, as in a scene
    double *list = given->count > 1 ? (double *)axis_list(plan, AXIS_X, given->parameter) : NULL;
    for (size_t i = 0; list && i < given->count; i++)
        list[i] = given->values[i] + 0.0;
}

// Those of the parameters that are not 0 at every point.
static uint64_t not_all_zero(const ParameterValues *given, int count, uint64_t parameters) {
    uint64_t found = 0;
    for (const ParameterValues *each = given; each < given + count; each++)
        for (size_t i = 0; parameters & ~found & parameter_bit(each->parameter) && i < each->count; i++)
            found |= each->values[i] != 0 ? parameter_bit(each->parameter) : 0;
    return found;
}

// The qubit's model lacks the terms of parameters that were 0, until the scene is read again.
static Plan *plan_with_more_terms(const Scene *scene, const ParameterValues *given, int count, Error *error) {
    const Scene *fuller =
        scene_edit(scene, (Edits){.may_vary = not_all_zero(given, count, UINT64_MAX)}, error);
    Plan *plan = fuller ? plan_of_points(fuller, given, count, error) : NULL;
    scene_release(fuller);
    return plan;
}

Plan *plan_of_points(const Scene *scene, const ParameterValues *given, int count, Error *error) {
    if (scene->plan->axis_count)
        return error_set(error, STATUS_BAD_INPUT, "a list of points needs a scene with no sweep"), NULL;
    Axis axis = {.points = 1};
    if (!check_lists(scene, given, count, &axis, error))
        return NULL;
    if (scene->plan->by_propagator && not_all_zero(given, count, plan_model(scene->plan)->assumed_zero))
        return plan_with_more_terms(scene, given, count, error);
    Plan *plan = plan_copy(scene->plan);
    if (!plan || (axis.listed && !plan_list_axis(&plan, AXIS_X, axis.listed, axis.points))) {
        free(plan);
        return error_out_of_memory(error), NULL;
    }
    for (int i = 0; i < count; i++)
        set_values(plan, &given[i]);
    if (axis.listed) {
        plan->axis_count = 1;
        plan->axis[AXIS_X].parameter = axis.parameter;
        plan_bound_axis(plan, AXIS_X);
    }
    plan_derive(plan);
    if (check_ranges(scene, plan, error) && finish_model(plan, error))
        return plan;
    free(plan);
    return NULL;
}
