// `parameters` and `sweep`: the value of every parameter at every point.
#include <inttypes.h>
#include <string.h>

#include "kernels/sweep.h"
#include "sim/scene/added_parameters.h"
#include "sim/scene/formulas.h"
#include "sim/text/ascii.h"

typedef struct {
    const char *name[MAX_PARAMETERS + 1];
} Names;

static Names parameter_names(const Scene *scene) {
    Names names = {0};
    for (int p = 0; p < scene->parameter_count; p++)
        names.name[p] = scene->parameter[p].name;
    return names;
}

bool draft_read_parameter_name(const Draft *draft, const Node *node, int *parameter, Error *error) {
    *parameter = scene_find_parameter(&draft->scene, trim(node->json->valuestring));
    if (*parameter < 0)
        return node_refuse_name(node, parameter_names(&draft->scene).name, NULL, error);
    cJSON_SetValuestring(node->json, draft->scene.parameter[*parameter].name);
    return true;
}

bool draft_read_value(const Draft *draft, const Node *node, int parameter, double *value, Error *error) {
    const ParameterInfo *info = &draft->scene.parameter[parameter];
    if (node_read_quantity(node, draft->scene.units, info->kind, parameter_range(info), value, error))
        return true;
    if (node->name && !equal_any_case(node->name, info->name)) {
        Error cause = *error;
        error_set(error, cause.status, "%s (it is a value of %s)", cause.message, info->name);
    }
    return false;
}

bool read_parameters(Draft *draft, Error *error) {
    Scene *scene = &draft->scene;
    scene->parameter_count = BUILT_IN_PARAMETERS;
    memcpy(scene->parameter, built_in_parameters, sizeof built_in_parameters);
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++)
        draft->plan->parameter[p] = built_in_parameters[p].fallback;

    if ((json_find(draft->root.json, "model") || has_formulas(draft)) && !add_parameters(draft, error))
        return false;

    Node parameters = node_member(&draft->root, "parameters");
    bool seen[MAX_PARAMETERS] = {0};
    for (cJSON *json = parameters.json->child; json; json = json->next) {
        Node node = {.json = json, .parent = &parameters, .name = json->string};
        int p = scene_find_parameter(scene, node.name);
        if (p < 0)
            return node_refuse_key(&node, parameter_names(scene).name, key_search(node.name).text, error);
        if (seen[p])
            return node_fail(&node, error, "is given twice; keep one");
        seen[p] = true;
        draft->given[p] = !cJSON_IsNull(json);
        if (is_formula(draft, json))
            draft->formula[p] = json->valuestring;
        else if (draft->given[p] && !(p < BUILT_IN_PARAMETERS ? draft_read_value : read_added_parameter)(
                                        draft, &node, p, &draft->plan->parameter[p], error))
            return false;
    }
    return true;
}

void write_parameters(Draft *draft) {
    cJSON *parameters = cJSON_CreateObject();
    for (int p = 0; p < draft->scene.parameter_count; p++)
        if (draft->formula[p])
            draft->formula[p] = cJSON_GetStringValue(
                cJSON_AddStringToObject(parameters, draft->scene.parameter[p].name, draft->formula[p]));
        else if (p >= BUILT_IN_PARAMETERS)
            cJSON_AddItemToObject(parameters, draft->scene.parameter[p].name,
                                  write_added_parameter(draft, p));
        else if (draft->given[p] || (draft->used[p] && scene_axis_of(&draft->scene, p) < 0))
            cJSON_AddNumberToObject(parameters, draft->scene.parameter[p].name, draft->plan->parameter[p]);
    json_set(draft->root.json, "parameters", parameters);
}

static bool read_list(Draft *draft, const Node *list, int axis, Error *error) {
    int parameter = draft->plan->axis[axis].parameter;
    double *values = plan_list_axis(&draft->plan, axis, parameter_bit(parameter),
                                    (uint32_t)cJSON_GetArraySize(list->json));
    draft->scene.plan = draft->plan;
    if (!values)
        return error_out_of_memory(error);
    FOR_EACH_ITEM(item, list) {
        if (!draft_read_value(draft, &item, parameter, &values[item.index], error))
            return false;
    }
    plan_bound_axis(draft->plan, axis);
    return true;
}

static bool read_axis(Draft *draft, const Node *node, int a, Error *error) {
    Node name = node_member(node, "parameter"), from = node_member(node, "from"),
         to = node_member(node, "to"), values = node_member(node, "values");
    Axis *axis = &draft->plan->axis[a];
    int parameter;
    if (!draft_read_parameter_name(draft, &name, &parameter, error))
        return false;
    int rival = draft_axis_of_pair(draft, parameter);
    if (rival >= 0)
        return node_refuse(&name, error, "another parameter, since sweep.%s varies %s already",
                           axis_key(rival), draft->scene.parameter[draft->plan->axis[rival].parameter].name);
    axis->parameter = parameter;
    if (values.json)
        return read_list(draft, &values, a, error);
    axis->points = (uint32_t)resolved_number(node, "points");
    axis->logarithmic = resolved_keyword(node, "scale");
    if (!draft_read_value(draft, &from, parameter, &axis->from, error) ||
        !draft_read_value(draft, &to, parameter, &axis->to, error))
        return false;
    if (axis->logarithmic && (axis->from <= 0 || axis->to <= 0))
        return node_refuse(axis->from <= 0 ? &from : &to, error, "above 0 on a log scale");
    return true;
}

// Of each pair, an axis counts before a value in `parameters`, and that before the default.
static bool choose_from_pairs(Draft *draft, Error *error) {
    for (int p = 0; p < draft->scene.parameter_count; p++)
        draft->used[p] = true;
    for (int second = 0; second < BUILT_IN_PARAMETERS; second++) {
        if (!parameter_is_alternative(second))
            continue;
        int first = parameter_partner(second);
        bool first_swept = scene_axis_of(&draft->scene, first) >= 0,
             second_swept = scene_axis_of(&draft->scene, second) >= 0;
        if (draft->given[first] && draft->given[second]) {
            if (!first_swept && !second_swept)
                return error_set(error, STATUS_BAD_INPUT,
                                 "parameters.%s and parameters.%s both set the same thing; keep one",
                                 built_in_parameters[first].name, built_in_parameters[second].name);
            int replaced = first_swept ? second : first;
            draft->given[replaced] = false;
            draft->formula[replaced] = NULL;
            draft->plan->parameter[replaced] = built_in_parameters[replaced].fallback;
        }
        draft->used[second] = second_swept || (draft->given[second] && !first_swept);
        draft->used[first] = !draft->used[second];
    }
    draft->plan->uses_t1 = draft->used[PARAMETER_T1];
    draft->plan->uses_t2 = draft->used[PARAMETER_T2];
    draft->plan->uses_time = draft->used[PARAMETER_TIME];
    return true;
}

bool read_sweep(Draft *draft, Error *error) {
    static const char *const paths[MAX_AXES] = {"sweep.x", "sweep.y", "sweep.z"};
    uint64_t points = 1;
    for (int a = 0; a < MAX_AXES; a++) {
        Node node = node_member(&draft->root, paths[a]);
        if (!node.json)
            continue;
        if (a > draft->plan->axis_count)
            return node_fail(&node, error, "is given without %s; the axes are x, then y, then z",
                             paths[draft->plan->axis_count]);
        if (!read_axis(draft, &node, a, error))
            return false;
        draft->plan->axis_count++;
        points *= draft->plan->axis[a].points;
    }
    if (points > MAX_POINTS)
        return error_set(
            error, STATUS_BAD_INPUT,
            "sweep has %" PRIu64
            " points in all, but may have at most %d (2^30); lower sweep.x.points or those of another axis",
            points, MAX_POINTS);
    return choose_from_pairs(draft, error);
}
