// The parameters that a model adds, and those that it leaves without effect.
#include <stdio.h>
#include <string.h>

#include "sim/expression/expression.h"
#include "sim/scene/quantity.h"
#include "sim/scene/read_model.h"
#include "sim/text/ascii.h"

static bool check_name(const Draft *draft, const Node *node, const char *name, Error *error) {
    static const char *const columns[] = {"value", "stderr", NULL};
    if (!expression_is_name(name) || strlen(name) >= MAX_NAME)
        return node_fail(
            node->parent, error,
            "has the name %s, but a parameter's name must be at most %d letters, digits and _, and not "
            "start with a digit",
            quoted_phrase(name).text, MAX_NAME - 1);
    if (expression_reserves(name) || name_index(columns, name) >= 0 || key_member(&scene_key, name))
        return node_fail(
            node, error,
            "cannot be a parameter: the name \"%s\" is reserved, like every function, top-level key, t, "
            "theta, pi, value and stderr",
            name);
    if (draft->scene.parameter_count == MAX_PARAMETERS)
        return node_fail(node, error, "is one parameter too many; a model may add %d",
                         MAX_PARAMETERS - BUILT_IN_PARAMETERS);
    return true;
}

static bool add_parameter(Draft *draft, const Node *node, const char *name, Error *error) {
    Scene *scene = &draft->scene;
    if (scene_find_parameter(scene, name) >= 0)
        return true;
    if (!check_name(draft, node, name, error))
        return false;
    ParameterInfo *info = &scene->parameter[scene->parameter_count++];
    *info = (ParameterInfo){
        .help = "One of the model's own parameters", .minimum = -HUGE_VAL, .maximum = HUGE_VAL};
    snprintf(info->name, sizeof info->name, "%s", name);
    return true;
}

// The first unit that a parameter is written with gives its kind.
static void take_unit(Draft *draft, const char *name, const cJSON *value) {
    int p = scene_find_parameter(&draft->scene, name);
    const char *text = cJSON_GetStringValue(value);
    if (p >= BUILT_IN_PARAMETERS && text && draft->scene.parameter[p].kind == KIND_NUMBER) {
        draft->scene.parameter[p].kind = quantity_kind(text);
        draft->in_hertz[p] = quantity_in_hertz(text);
    }
}

bool read_added_parameter(const Draft *draft, const Node *node, int parameter, double *value, Error *error) {
    Node copy = *node; // reading leaves a plain number behind
    copy.json = cJSON_Duplicate(node->json, true);
    bool read = draft_read_value(draft, &copy, parameter, value, error);
    cJSON_Delete(copy.json);
    return read;
}

// An energy in mK or eV may stand in a rate, so it is never respelt in GHz.
cJSON *write_added_parameter(const Draft *draft, int parameter) {
    const ParameterInfo *info = &draft->scene.parameter[parameter];
    const cJSON *given =
        cJSON_GetObjectItemCaseSensitive(json_find(draft->root.json, "parameters"), info->name);
    double value = draft->plan->parameter[parameter];
    if (info->kind == KIND_ENERGY && !draft->in_hertz[parameter])
        return cJSON_Duplicate(given, true);
    return info->kind == KIND_NUMBER ? cJSON_CreateNumber(value)
                                     : cJSON_CreateString(quantity_phrase(value, info->kind).text);
}

// A name on an axis alone gets the axis's first value, which a trace then uses.
static bool declare_swept(Draft *draft, const Node *axis, cJSON *parameters, Error *error) {
    Node node = node_member(axis, "parameter");
    const char *name = trim(node.json->valuestring);
    if (built_in_parameter(name) >= 0)
        return true;
    if (!add_parameter(draft, &node, name, error))
        return false;
    const cJSON *from = json_find(axis->json, "from"), *to = json_find(axis->json, "to");
    take_unit(draft, name, from);
    take_unit(draft, name, to);
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(parameters, name);
    if (!value || cJSON_IsNull(value)) {
        int p = scene_find_parameter(&draft->scene, name);
        Node first = node_member(axis, "from");
        draft->from_axis[p] = true;
        cJSON_DeleteItemFromObjectCaseSensitive(parameters, name);
        cJSON_AddItemToObject(parameters, name, cJSON_Duplicate(from, true));
        return read_added_parameter(draft, &first, p, &draft->plan->parameter[p], error);
    }
    return true;
}

bool add_model_parameters(Draft *draft, Error *error) {
    Node parameters = node_member(&draft->root, "parameters"), sweep = node_member(&draft->root, "sweep");
    for (cJSON *json = parameters.json->child, *next; json; json = next) {
        Node node = {.json = json, .parent = &parameters, .name = json->string};
        next = json->next;
        if (cJSON_IsNull(json) && built_in_parameter(node.name) < 0) // it has no default, so it is left out
            cJSON_Delete(cJSON_DetachItemViaPointer(parameters.json, json));
        else if (add_parameter(draft, &node, node.name, error))
            take_unit(draft, node.name, json);
        else
            return false;
    }
    for (cJSON *json = sweep.json->child; json; json = json->next)
        if (!declare_swept(draft, &(Node){.json = json, .parent = &sweep, .name = json->string},
                           parameters.json, error))
            return false;
    return true;
}

// An unused name close to a parameter that has an effect and was left at its default is a misspelling, which
// would give a wrong map. So is one on an axis. Any other may belong to a term that was taken out for a
// while.
bool check_model_parameters(Draft *draft, Error *error) {
    const Scene *scene = &draft->scene;
    const char *unset[BUILT_IN_PARAMETERS + 1] = {0}, *used[MAX_PARAMETERS + 1] = {0};
    for (int p = 0, unset_count = 0, used_count = 0; p < scene->parameter_count; p++) {
        bool matters = draft->used[p] || p == PARAMETER_TIME;
        if (matters)
            used[used_count++] = scene->parameter[p].name;
        if (matters && p < BUILT_IN_PARAMETERS && !draft->given[p] && scene_axis_of(scene, p) < 0)
            unset[unset_count++] = scene->parameter[p].name;
    }
    for (int p = 0; p < scene->parameter_count; p++) {
        const char *name = scene->parameter[p].name;
        int axis = scene_axis_of(scene, p);
        bool replaced = p < BUILT_IN_PARAMETERS && scene_axis_of(scene, parameter_partner(p)) >= 0;
        if (draft->used[p] || replaced || (!draft->given[p] && axis < 0))
            continue;
        bool added = p >= BUILT_IN_PARAMETERS;
        const char *nearest = added ? nearest_name(used, name) : NULL;
        Phrase hint = nearest ? phrase(" (did you mean \"%s\"?)", nearest) : phrase("%s", "");
        if (added && axis >= 0)
            return error_set(error, STATUS_BAD_INPUT,
                             "sweep.%s.parameter is \"%s\", which no expression of the model uses%s",
                             axis_key(axis), name, hint.text);
        if (added && (draft->edited[p] || nearest_name(unset, name)))
            return error_set(error, STATUS_BAD_INPUT,
                             "parameters.%s is an unknown key%s; no expression of the model uses it", name,
                             hint.text);
        draft_warn(draft, "%s has no effect, since no expression of the model uses it%s", name, hint.text);
    }
    return true;
}
