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

bool document_read_parameter_name(const SceneDocument *document, const Node *node, int *parameter,
                                  Error *error) {
    *parameter = scene_find_parameter(&document->scene, trim(node->json->valuestring));
    if (*parameter < 0)
        return node_refuse_name(node, parameter_names(&document->scene).name, NULL, error);
    cJSON_SetValuestring(node->json, document->scene.parameter[*parameter].name);
    return true;
}

bool document_read_value(const SceneDocument *document, const Node *node, int parameter, double *value,
                         Error *error) {
    const ParameterInfo *info = &document->scene.parameter[parameter];
    if (node_read_quantity(node, document->scene.units, info->kind, parameter_range(info), value, error))
        return true;
    if (node->name && !equal_any_case(node->name, info->name)) {
        Error cause = *error;
        error_set(error, cause.status, "%s (it is a value of %s)", cause.message, info->name);
    }
    return false;
}

static bool has_expressions(const SceneDocument *document) {
    const cJSON *root = document->root.json;
    return json_find(root, "model") || json_find(root, "bath.spectra[0]") ||
           json_find(root, "measure.observable.coefficient") || has_formulas(document);
}

bool read_parameters(SceneDocument *document, Error *error) {
    Scene *scene = &document->scene;
    scene->parameter_count = BUILT_IN_PARAMETERS;
    memcpy(scene->parameter, built_in_parameters, sizeof built_in_parameters);
    for (int p = 0; p < BUILT_IN_PARAMETERS; p++)
        document->plan->parameter[p] = built_in_parameters[p].fallback;

    if (has_expressions(document) && !add_parameters(document, error))
        return false;

    Node parameters = node_member(&document->root, "parameters");
    bool seen[MAX_PARAMETERS] = {0};
    for (cJSON *json = parameters.json->child; json; json = json->next) {
        Node node = {.json = json, .parent = &parameters, .name = json->string};
        int p = scene_find_parameter(scene, node.name);
        if (p < 0)
            return node_refuse_key(&node, parameter_names(scene).name, key_search(node.name).text, error);
        if (seen[p])
            return node_fail(&node, error, "is given twice; keep one");
        seen[p] = true;
        document->given[p] = !cJSON_IsNull(json);
        if (is_formula(document, json))
            document->formula[p] = json->valuestring;
        else if (document->given[p] &&
                 !(p < BUILT_IN_PARAMETERS ? document_read_value : read_added_parameter)(
                     document, &node, p, &document->plan->parameter[p], error))
            return false;
    }
    return true;
}

void write_parameters(SceneDocument *document) {
    cJSON *parameters = cJSON_CreateObject();
    for (int p = 0; p < document->scene.parameter_count; p++)
        if (document->formula[p])
            document->formula[p] = cJSON_GetStringValue(
                cJSON_AddStringToObject(parameters, document->scene.parameter[p].name, document->formula[p]));
        else if (p >= BUILT_IN_PARAMETERS)
            cJSON_AddItemToObject(parameters, document->scene.parameter[p].name,
                                  write_added_parameter(document, p));
        else if (document->given[p] || (document->used[p] && scene_axis_of(&document->scene, p) < 0))
            cJSON_AddNumberToObject(parameters, document->scene.parameter[p].name,
                                    document->plan->parameter[p]);
    json_set(document->root.json, "parameters", parameters);
}

static bool read_list(SceneDocument *document, const Node *list, int axis, Error *error) {
    int parameter = document->plan->axis[axis].parameter;
    double *values = plan_list_axis(&document->plan, axis, parameter_bit(parameter),
                                    (uint32_t)cJSON_GetArraySize(list->json));
    document->scene.plan = document->plan;
    if (!values)
        return error_out_of_memory(error);
    FOR_EACH_ITEM(item, list) {
        if (!document_read_value(document, &item, parameter, &values[item.index], error))
            return false;
    }
    plan_bound_axis(document->plan, axis);
    return true;
}

static bool read_axis(SceneDocument *document, const Node *node, int a, Error *error) {
    Node name = node_member(node, "parameter"), from = node_member(node, "from"),
         to = node_member(node, "to"), values = node_member(node, "values");
    Axis *axis = &document->plan->axis[a];
    int parameter;
    if (!document_read_parameter_name(document, &name, &parameter, error))
        return false;
    int rival = document_axis_of_pair(document, parameter);
    if (rival >= 0)
        return node_refuse(&name, error, "another parameter, since sweep.%s varies %s already",
                           axis_key(rival),
                           document->scene.parameter[document->plan->axis[rival].parameter].name);
    axis->parameter = parameter;
    if (values.json)
        return read_list(document, &values, a, error);
    axis->points = (uint32_t)resolved_number(node, "points");
    axis->logarithmic = resolved_keyword(node, "scale");
    if (!document_read_value(document, &from, parameter, &axis->from, error) ||
        !document_read_value(document, &to, parameter, &axis->to, error))
        return false;
    if (axis->logarithmic && (axis->from <= 0 || axis->to <= 0))
        return node_refuse(axis->from <= 0 ? &from : &to, error, "above 0 on a log scale");
    return true;
}

// Of each pair, an axis counts before a value in `parameters`, and that before the default.
static bool choose_from_pairs(SceneDocument *document, Error *error) {
    for (int p = 0; p < document->scene.parameter_count; p++)
        document->used[p] = true;
    for (int second = 0; second < BUILT_IN_PARAMETERS; second++) {
        if (!parameter_is_alternative(second))
            continue;
        int first = parameter_partner(second);
        bool first_swept = scene_axis_of(&document->scene, first) >= 0,
             second_swept = scene_axis_of(&document->scene, second) >= 0;
        if (document->given[first] && document->given[second]) {
            if (!first_swept && !second_swept)
                return error_set(error, STATUS_BAD_INPUT,
                                 "parameters.%s and parameters.%s both set the same thing; keep one",
                                 built_in_parameters[first].name, built_in_parameters[second].name);
            int replaced = first_swept ? second : first;
            document->given[replaced] = false;
            document->formula[replaced] = NULL;
            document->plan->parameter[replaced] = built_in_parameters[replaced].fallback;
        }
        document->used[second] = second_swept || (document->given[second] && !first_swept);
        document->used[first] = !document->used[second];
    }
    document->plan->uses_t1 = document->used[PARAMETER_T1];
    document->plan->uses_t2 = document->used[PARAMETER_T2];
    document->plan->uses_time = document->used[PARAMETER_TIME];
    return true;
}

bool read_sweep(SceneDocument *document, Error *error) {
    static const char *const paths[MAX_AXES] = {"sweep.x", "sweep.y", "sweep.z"};
    uint64_t points = 1;
    for (int a = 0; a < MAX_AXES; a++) {
        Node node = node_member(&document->root, paths[a]);
        if (!node.json)
            continue;
        if (a > document->plan->axis_count)
            return node_fail(&node, error, "is given without %s; the axes are x, then y, then z",
                             paths[document->plan->axis_count]);
        if (!read_axis(document, &node, a, error))
            return false;
        document->plan->axis_count++;
        points *= document->plan->axis[a].points;
    }
    if (points > MAX_POINTS)
        return error_set(
            error, STATUS_BAD_INPUT,
            "sweep has %" PRIu64
            " points in all, but may have at most %d (2^30); lower sweep.x.points or those of another axis",
            points, MAX_POINTS);
    return choose_from_pairs(document, error);
}
