#include "sim/scene/edit.h"

#include <stdlib.h>
#include <string.h>

#include "sim/scene/keys.h"
#include "sim/scene/parameters.h"
#include "sim/scene/quantity.h"
#include "sim/text/ascii.h"
#include "sim/text/unicode.h"

// A name that a key yields to parameters means the key before an object or a list, and before null unless the
// scene, which may be NULL, has such a parameter.
static bool means_key(const cJSON *scene, const char *name, const char *equals) {
    const Key *key = key_member(&scene_key, name);
    if (!key || !key->yields_name || !*equals)
        return key && !key->yields_name;
    Phrase value = trimmed_phrase(equals + 1, strlen(equals + 1));
    return *value.text == '{' || *value.text == '[' ||
           (strcmp(value.text, "null") == 0 &&
            !cJSON_GetObjectItemCaseSensitive(json_find(scene, "parameters"), name));
}

// The path before the equals sign, with "parameters." before a bare name that is no top-level key.
static Phrase full_path(const cJSON *scene, const char *edit) {
    size_t length = strcspn(edit, "=");
    Phrase path = trimmed_phrase(edit, length);
    bool parameter = !strpbrk(path.text, ".[") && !means_key(scene, path.text, edit + length);
    return parameter ? phrase("parameters.%s", path.text) : path;
}

static bool names_parameter(const Path *path) {
    return path->count == 2 && equal_any_case(path->part[0], "parameters");
}

Phrase edit_parameter(const char *edit) {
    Path path;
    return phrase("%s", path_split(full_path(NULL, edit).text, &path) && names_parameter(&path) ? path.part[1]
                                                                                                : "");
}

bool edit_touches(const char *edit, const char *path) {
    Path edited, other;
    bool touches = path_split(full_path(NULL, edit).text, &edited) && path_split(path, &other);
    for (int i = 0; touches && i < edited.count && i < other.count; i++)
        touches = equal_any_case(edited.part[i], other.part[i]);
    return touches;
}

// An added parameter keeps its place, and under a plain number the unit that gives its kind.
static void replace_added_parameter(cJSON *parameters, const char *name, const cJSON *old, cJSON *value) {
    const char *before = cJSON_GetStringValue(old), *text = cJSON_GetStringValue(value);
    Kind kind = before ? quantity_kind(before) : KIND_NUMBER;
    double number = cJSON_GetNumberValue(value);
    bool keeps_unit = kind == KIND_ENERGY ? quantity_in_hertz(before) : kind != KIND_NUMBER;
    if (keeps_unit && (text ? number_parse(text, &number) : cJSON_IsNumber(value))) {
        cJSON_Delete(value);
        value = cJSON_CreateString(quantity_phrase(number, kind).text);
    }

    cJSON_ReplaceItemInObjectCaseSensitive(parameters, name, value);
}

void edit_set_parameter(cJSON *parameters, const char *name, cJSON *value) {
    int built_in = built_in_parameter(name), partner = parameter_partner(built_in);
    cJSON *added = built_in < 0 ? cJSON_GetObjectItemCaseSensitive(parameters, name) : NULL;
    if (added) {
        replace_added_parameter(parameters, name, added, value);
        return;
    }
    if (partner >= 0 && !cJSON_IsNull(value))
        cJSON_DeleteItemFromObject(parameters, built_in_parameters[partner].name);
    if (built_in >= 0)
        cJSON_DeleteItemFromObject(parameters, name);
    cJSON_AddItemToObject(parameters, name, value);
}

// A shell takes the quotes out of ["map","cut_x"].
static cJSON *parse_bare_list(char *text) {
    if (text[0] != '[' || strpbrk(text + 1, "\"[{") || strchr(text, ']') != text + strlen(text) - 1)
        return NULL;
    cJSON *list = cJSON_CreateArray();
    for (char *item = text + 1, *end; *item; item = end + 1) {
        *(end = item + strcspn(item, ",]")) = 0;
        cJSON_AddItemToArray(list, cJSON_CreateString(trim(item)));
    }
    return list;
}

// Numbers, flags and keywords stay text, since the reader takes them in quotes too.
static cJSON *parse_trimmed(const Key *key, const char *text, char *trimmed, Error *error) {
    if (strcmp(trimmed, "null") == 0)
        return cJSON_CreateNull();
    if (key && key->type == KEY_TEXT && !(key->otherwise && (*trimmed == '[' || *trimmed == '{'))) {
        cJSON *quoted = *text == '"' ? json_parse(text, strlen(text), error) : NULL;
        return quoted ? quoted : cJSON_CreateString(text);
    }
    if (!*trimmed || !strchr("\"[{", *trimmed))
        return cJSON_CreateString(trimmed);
    cJSON *json = json_parse(trimmed, strlen(trimmed), error);
    return json ? json : parse_bare_list(trimmed);
}

static cJSON *parse_value(const Key *key, const char *text, Error *error) {
    error_out_of_memory(error); // unless the syntax turns out to be at fault
    char *copy = strdup(text);
    cJSON *value = copy ? parse_trimmed(key, text, trim(copy), error) : NULL;
    free(copy);
    return value;
}

// The form of the key at a node that is an object with this member, or NULL.
static const Key *object_with(const Node *node, const char *name) {
    const Key *key = node->parent ? key_at(node_path(node).text) : NULL;
    if (key && key->with_model && key_member(key->with_model, name))
        key = key->with_model;
    while (key && key->type != KEY_OBJECT)
        key = key->otherwise;
    return key_member(key, name) ? key : NULL;
}

// A list of values takes the place of an axis's range, and either end of a range that of a list. So it is
// with all keys that exclude each other.
static void drop_replaced_keys(const Node *object, const char *name) {
    const Key *parent = object_with(object, name);
    for (const Key *key = parent ? parent->members : NULL; key && key->name; key++) {
        if (parent->has_one_member || (key->replaced_by && equal_any_case(key->replaced_by, name)))
            cJSON_DeleteItemFromObject(object->json, key->name);
        if (key->replaced_by && key->required && equal_any_case(key->name, name))
            cJSON_DeleteItemFromObject(object->json, key->replaced_by);
    }
}

// Takes the value, even where it fails.
static bool put(const Node *node, const char *const *parts, cJSON *value, Error *error) {
    bool last = !parts[1];
    Node child = {.parent = node, .name = *parts};
    if (cJSON_IsArray(node->json)) {
        int index = path_index(*parts);
        child = node_item(node, index);
        if (child.json && last && cJSON_IsNull(value))
            return cJSON_DeleteItemFromArray(node->json, index), cJSON_Delete(value), true;
        if (child.json && last)
            return cJSON_ReplaceItemInArray(node->json, index, value);
        if (last && cJSON_IsObject(value) && index == cJSON_GetArraySize(node->json))
            return cJSON_AddItemToArray(node->json, value);
    } else if (cJSON_IsObject(node->json) && path_index(*parts) < 0) {
        if (last && !cJSON_IsNull(value))
            drop_replaced_keys(node, *parts);
        if (last)
            return json_set(node->json, *parts, value), true;
        child.json = json_find(node->json, *parts);
        if (!child.json || (cJSON_IsString(child.json) && object_with(&child, parts[1]))) // a name gives way
            json_set(node->json, *parts, cJSON_CreateObject());
        child.json = json_find(node->json, *parts);
    }
    if (child.json)
        return put(&child, parts + 1, value, error);
    cJSON_Delete(value);
    return node_fail(node, error, "has no part %s", quoted_phrase(*parts).text);
}

bool edit_apply(cJSON *scene, const char *edit, Error *error) {
    if (utf8_valid_length(edit, strlen(edit)) < strlen(edit))
        return error_set(error, STATUS_BAD_INPUT, "--set needs UTF-8 text");
    const char *equals = strchr(edit, '=');
    Phrase dotted = full_path(scene, edit);
    Path path;
    if (!equals || strpbrk(dotted.text, "\r\n") || !path_split(dotted.text, &path) ||
        names_hold(path.part, ""))
        return error_set(error, STATUS_BAD_INPUT,
                         "--set %s must be KEY=VALUE, such as delta=0.3 or solver.method=jumps",
                         quoted_phrase(edit).text);
    cJSON *value = parse_value(key_at(dotted.text), equals + 1, error);
    if (value && names_parameter(&path) && cJSON_IsObject(json_find(scene, "parameters")))
        return edit_set_parameter(json_find(scene, "parameters"), path.part[1], value), true;
    return (value && put(&(Node){.json = scene}, path.part, value, error)) ||
           error_prefix(error, "--set %s", quoted_phrase(edit).text);
}
