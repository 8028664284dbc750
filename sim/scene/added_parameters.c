#include "sim/scene/added_parameters.h"

#include <stdio.h>
#include <string.h>

#include "kernels/model/levels.h"
#include "sim/scene/formulas.h"
#include "sim/scene/quantity.h"
#include "sim/scene/read_noise.h"
#include "sim/text/ascii.h"

static bool check_name(const SceneDocument *document, const Node *node, const char *name, Error *error) {
    static const char *const columns[] = {"value", "stderr", NULL};
    if (!expression_is_name(name) || strlen(name) >= MAX_NAME)
        return node_fail(
            node->parent, error,
            "has the name %s, but a parameter's name must be at most %d letters, digits and _, and not "
            "start with a digit",
            quoted_phrase(name).text, MAX_NAME - 1);
    const Key *key = key_member(&scene_key, name);
    if (expression_reserves(name) || name_index(columns, name) >= 0 || (key && !key->yields_name))
        return node_fail(
            node, error,
            "cannot be a parameter: the name \"%s\" is reserved, like t, theta, pi, value, stderr, and most "
            "functions and top-level keys",
            name);
    if (document->scene.parameter_count == MAX_PARAMETERS)
        return node_fail(node, error, "is one parameter too many; a scene may add %d",
                         MAX_PARAMETERS - BUILT_IN_PARAMETERS);
    return true;
}

static bool add_parameter(SceneDocument *document, const Node *node, const char *name, Error *error) {
    Scene *scene = &document->scene;
    if (scene_find_parameter(scene, name) >= 0)
        return true;
    if (!check_name(document, node, name, error))
        return false;
    ParameterInfo *info = &scene->parameter[scene->parameter_count++];
    *info = (ParameterInfo){
        .help = "One of the scene's own parameters", .minimum = -HUGE_VAL, .maximum = HUGE_VAL};
    snprintf(info->name, sizeof info->name, "%s", name);
    return true;
}

// The first unit that a parameter is written with gives its kind.
static void take_unit(SceneDocument *document, int p, const cJSON *value) {
    const char *text = cJSON_GetStringValue(value);
    if (p >= BUILT_IN_PARAMETERS && text && document->scene.parameter[p].kind == KIND_NUMBER) {
        document->scene.parameter[p].kind = quantity_kind(text);
        document->in_hertz[p] = quantity_in_hertz(text);
    }
}

bool read_added_parameter(const SceneDocument *document, const Node *node, int parameter, double *value,
                          Error *error) {
    Node copy = *node; // reading leaves a plain number behind
    copy.json = cJSON_Duplicate(node->json, true);
    bool read = document_read_value(document, &copy, parameter, value, error);
    cJSON_Delete(copy.json);
    return read;
}

// An energy in mK or eV may stand in a rate, so it is never respelt in GHz.
cJSON *write_added_parameter(const SceneDocument *document, int parameter) {
    const ParameterInfo *info = &document->scene.parameter[parameter];
    const cJSON *given =
        cJSON_GetObjectItemCaseSensitive(json_find(document->root.json, "parameters"), info->name);
    double value = document->plan->parameter[parameter];
    if (info->kind == KIND_ENERGY && !document->in_hertz[parameter])
        return cJSON_Duplicate(given, true);
    return info->kind == KIND_NUMBER ? cJSON_CreateNumber(value)
                                     : cJSON_CreateString(quantity_phrase(value, info->kind).text);
}

// A name on an axis alone gets the axis's first value, which a trace then uses.
static bool declare_swept(SceneDocument *document, const Node *axis, cJSON *parameters, Error *error) {
    Node node = node_member(axis, "parameter");
    const char *name = trim(node.json->valuestring);
    if (built_in_parameter(name) >= 0)
        return true;
    if (!add_parameter(document, &node, name, error))
        return false;
    int p = scene_find_parameter(&document->scene, name);
    Node values = node_member(axis, "values");
    Node first = values.json ? node_item(&values, 0) : node_member(axis, "from");
    take_unit(document, p, first.json);
    take_unit(document, p, json_find(axis->json, "to"));
    FOR_EACH_ITEM(item, &values) {
        take_unit(document, p, item.json);
    }
    const cJSON *value = cJSON_GetObjectItemCaseSensitive(parameters, name);
    if (!value || cJSON_IsNull(value)) {
        document->from_axis[p] = true;
        cJSON_DeleteItemFromObjectCaseSensitive(parameters, name);
        cJSON_AddItemToObject(parameters, name, cJSON_Duplicate(first.json, true));
        return read_added_parameter(document, &first, p, &document->plan->parameter[p], error);
    }
    return true;
}

// Such as `--set method=jumps`, which is no expression. It is left to be refused as an unknown key.
static bool is_misplaced_key(const SceneDocument *document, const char *name) {
    const cJSON *scene = document->root.json;
    return !json_find(scene, "model") && *key_search(name).text && !formulas_mention(scene, name);
}

bool add_parameters(SceneDocument *document, Error *error) {
    Node parameters = node_member(&document->root, "parameters"),
         sweep = node_member(&document->root, "sweep");
    for (cJSON *json = parameters.json->child, *next; json; json = next) {
        Node node = {.json = json, .parent = &parameters, .name = json->string};
        next = json->next;
        if (cJSON_IsNull(json) && built_in_parameter(node.name) < 0) // it has no default, so it is left out
            cJSON_Delete(cJSON_DetachItemViaPointer(parameters.json, json));
        else if (is_misplaced_key(document, node.name))
            continue;
        else if (!add_parameter(document, &node, node.name, error))
            return false;
        else if (!is_formula(document, json))
            take_unit(document, scene_find_parameter(&document->scene, node.name), json);
    }
    for (cJSON *json = sweep.json->child; json; json = json->next)
        if (!declare_swept(document, &(Node){.json = json, .parent = &sweep, .name = json->string},
                           parameters.json, error))
            return false;
    return true;
}

static Phrase hint_for_unused(const SceneDocument *document, const char *name, const char *nearest) {
    if (strcmp(name, "w") == 0 && plan_has_spectra(document->plan))
        return phrase(" (in a spectrum, w is always the energy)");
    return nearest ? phrase(" (did you mean \"%s\"?)", nearest) : phrase("%s", "");
}

// An unused name close to a parameter that has an effect and was left at its default is a misspelling, which
// would give a wrong map. So is one on an axis. Any other may belong to a term that was taken out for a
// while.
static bool check_model_parameters(SceneDocument *document, uint64_t named, Error *error) {
    const Scene *scene = &document->scene;
    const char *unset[BUILT_IN_PARAMETERS + 1] = {0}, *used[MAX_PARAMETERS + 1] = {0};
    for (int p = 0, unset_count = 0, used_count = 0; p < scene->parameter_count; p++) {
        bool matters = document->used[p] || p == PARAMETER_TIME;
        if (matters)
            used[used_count++] = scene->parameter[p].name;
        if (matters && p < BUILT_IN_PARAMETERS && !document->given[p] && scene_axis_of(scene, p) < 0)
            unset[unset_count++] = scene->parameter[p].name;
    }
    for (int p = 0; p < scene->parameter_count; p++) {
        const char *name = scene->parameter[p].name;
        int axis = scene_axis_of(scene, p);
        bool replaced = p < BUILT_IN_PARAMETERS && scene_axis_of(scene, parameter_partner(p)) >= 0;
        if (document->used[p] || replaced || (axis < 0 && (!document->given[p] || named & parameter_bit(p))))
            continue;
        bool added = p >= BUILT_IN_PARAMETERS;
        Phrase hint = hint_for_unused(document, name, added ? nearest_name(used, name) : NULL);
        if (added && axis >= 0)
            return error_set(error, STATUS_BAD_INPUT,
                             "sweep.%s.parameter is \"%s\", which no expression of the model uses%s",
                             axis_key(axis), name, hint.text);
        if (added && (document->edited[p] || nearest_name(unset, name)))
            return error_set(error, STATUS_BAD_INPUT,
                             "parameters.%s is an unknown key%s; no expression of the model uses it", name,
                             hint.text);
        document_warn(document, "%s has no effect, since no expression of the model uses it%s", name,
                      hint.text);
    }
    return true;
}

static bool check_qubit_parameters(const SceneDocument *document, uint64_t named, Error *error) {
    const Scene *scene = &document->scene;
    const char *known[MAX_PARAMETERS + 1] = {0};
    for (int p = 0, count = 0; p < scene->parameter_count; p++)
        if (named & parameter_bit(p))
            known[count++] = scene->parameter[p].name;
    for (int p = BUILT_IN_PARAMETERS; p < scene->parameter_count; p++) {
        const char *name = scene->parameter[p].name, *nearest = nearest_name(known, name);
        int axis = scene_axis_of(scene, p);
        if (axis < 0 ? named & parameter_bit(p) : document->used[p])
            continue;
        Phrase hint = named & parameter_bit(p) ? phrase(" but one that an axis replaces")
                                               : hint_for_unused(document, name, nearest);
        if (axis >= 0)
            return error_set(error, STATUS_BAD_INPUT,
                             "sweep.%s.parameter is \"%s\", which no expression uses%s", axis_key(axis), name,
                             hint.text);
        return error_set(error, STATUS_BAD_INPUT, "parameters.%s is an unknown key%s; no expression uses it",
                         name, hint.text);
    }
    return true;
}

// A name is no fault while an expression that an axis has replaced still uses it.
bool check_unused_parameters(SceneDocument *document, bool axes_may_idle, Error *error) {
    bool is_qubit = document->plan->model == MODEL_QUBIT;
    uint64_t used = 0;
    for (int p = 0; p < document->scene.parameter_count; p++)
        used |= document->used[p] ? parameter_bit(p) : 0;
    document->read = used;
    used |= sigma_parameters(document);
    uint64_t named = with_their_inputs(document,
                                       used | noisy_parameters(document) | document->drawn_inputs |
                                           (is_qubit ? parameter_bit(BUILT_IN_PARAMETERS) - 1 : 0),
                                       UINT64_MAX);
    for (int a = 0; axes_may_idle && a < document->plan->axis_count; a++)
        used |= document->plan->axis[a].parameter >= BUILT_IN_PARAMETERS
                    ? axis_parameters(&document->plan->axis[a])
                    : 0;
    used = with_their_inputs(document, used, document->plan->derived);
    for (int p = 0; p < document->scene.parameter_count; p++)
        document->used[p] = used & parameter_bit(p);
    return is_qubit ? check_qubit_parameters(document, named, error)
                    : check_model_parameters(document, named, error);
}
