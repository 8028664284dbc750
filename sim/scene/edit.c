#include "sim/scene/edit.h"

#include <glib.h>
#include <string.h>

#include "sim/scene/keys.h"
#include "sim/scene/parameters.h"
#include "sim/scene/quantity.h"

// The path before the equals sign, with "parameters." before a bare name that is no top-level key.
static char *full_path(const char *edit) {
    g_autofree char *path = g_strstrip(g_strndup(edit, strcspn(edit, "=")));
    bool parameter = !strpbrk(path, ".[") && !key_member(&scene_key, path);
    return g_strconcat(parameter ? "parameters." : "", path, NULL);
}

static bool names_parameter(char **parts) {
    return g_strv_length(parts) == 2 && g_ascii_strcasecmp(parts[0], "parameters") == 0;
}

char *edit_parameter(const char *edit) {
    g_autofree char *path = full_path(edit);
    g_auto(GStrv) parts = path_split(path);
    return names_parameter(parts) ? g_strdup(parts[1]) : NULL;
}

bool edit_touches(const char *edit, const char *path) {
    g_autofree char *edited = full_path(edit);
    g_auto(GStrv) parts = path_split(edited), others = path_split(path);
    for (size_t i = 0; parts[i] && others[i]; i++)
        if (g_ascii_strcasecmp(parts[i], others[i]) != 0)
            return false;
    return true;
}

// A model's own parameter keeps its place, and under a plain number the unit that gives its kind.
static void replace_added_parameter(cJSON *parameters, cJSON *old, cJSON *value) {
    const char *before = cJSON_GetStringValue(old), *text = cJSON_GetStringValue(value);
    Kind kind = before ? quantity_kind(before) : KIND_NUMBER;
    double number = cJSON_GetNumberValue(value);
    bool keeps_unit = kind == KIND_ENERGY ? quantity_in_hertz(before) : kind != KIND_NUMBER;
    if (keeps_unit && (text ? number_parse(text, &number) : cJSON_IsNumber(value))) {
        cJSON_Delete(value);
        value = cJSON_CreateString(quantity_phrase(number, kind).text);
    }
    g_autofree char *name = g_strdup(old->string);
    cJSON_ReplaceItemInObjectCaseSensitive(parameters, name, value);
}

void edit_set_parameter(cJSON *parameters, const char *name, cJSON *value) {
    int built_in = built_in_parameter(name), partner = parameter_partner(built_in);
    cJSON *added = built_in < 0 ? cJSON_GetObjectItemCaseSensitive(parameters, name) : NULL;
    if (added) {
        replace_added_parameter(parameters, added, value);
        return;
    }
    if (partner >= 0 && !cJSON_IsNull(value))
        cJSON_DeleteItemFromObject(parameters, built_in_parameters[partner].name);
    if (built_in >= 0)
        cJSON_DeleteItemFromObject(parameters, name);
    cJSON_AddItemToObject(parameters, name, value);
}

// A shell takes the quotes out of ["map","cut_x"].
static cJSON *parse_bare_list(const char *text) {
    if (text[0] != '[' || strpbrk(text + 1, "\"[{") || strchr(text, ']') != text + strlen(text) - 1)
        return NULL;
    g_autofree char *inside = g_strndup(text + 1, strlen(text) - 2);
    g_auto(GStrv) items = g_strsplit(inside, ",", -1);
    cJSON *list = cJSON_CreateArray();
    for (char **item = items; *item; item++)
        cJSON_AddItemToArray(list, cJSON_CreateString(g_strstrip(*item)));
    return list;
}

// Numbers, flags and keywords stay text, since the reader takes them in quotes too.
static cJSON *parse_value(const Key *key, const char *text, Error *error) {
    g_autofree char *trimmed = g_strstrip(g_strdup(text));
    if (strcmp(trimmed, "null") == 0)
        return cJSON_CreateNull();
    if (key && key->type == KEY_TEXT && !(key->otherwise && *trimmed == '[')) {
        cJSON *quoted = *text == '"' ? json_parse(text, strlen(text), error) : NULL;
        return quoted ? quoted : cJSON_CreateString(text);
    }
    if (!*trimmed || !strchr("\"[{", *trimmed))
        return cJSON_CreateString(trimmed);
    cJSON *json = json_parse(trimmed, strlen(trimmed), error);
    return json ? json : parse_bare_list(trimmed);
}

// Takes the value, even where it fails.
static bool put(const Node *node, char **parts, cJSON *value, Error *error) {
    bool last = !parts[1];
    Node child = {.parent = node, .name = *parts};
    if (cJSON_IsArray(node->json)) {
        int index = path_index(*parts);
        child = node_item(node, index);
        if (child.json && last && cJSON_IsNull(value))
            return cJSON_DeleteItemFromArray(node->json, index), cJSON_Delete(value), true;
        if (child.json && last)
            return cJSON_ReplaceItemInArray(node->json, index, value);
    } else if (cJSON_IsObject(node->json) && path_index(*parts) < 0) {
        if (last)
            return json_set(node->json, *parts, value), true;
        if (!json_find(node->json, *parts))
            json_set(node->json, *parts, cJSON_CreateObject());
        child.json = json_find(node->json, *parts);
    }
    if (child.json)
        return put(&child, parts + 1, value, error);
    cJSON_Delete(value);
    return node_fail(node, error, "has no part %s", quoted_phrase(*parts).text);
}

bool edit_apply(cJSON *scene, const char *edit, Error *error) {
    if (!g_utf8_validate(edit, -1, NULL))
        return error_set(error, STATUS_BAD_INPUT, "--set needs UTF-8 text");
    const char *equals = strchr(edit, '=');
    g_autofree char *path = full_path(edit);
    g_auto(GStrv) parts = path_split(path);
    if (!equals || strpbrk(path, "\r\n") || g_strv_contains((const char *const *)parts, "") ||
        g_strv_length(parts) > MAX_NESTING)
        return error_set(error, STATUS_BAD_INPUT,
                         "--set %s must be KEY=VALUE, such as delta=0.3 or solver.method=jumps",
                         quoted_phrase(edit).text);
    cJSON *value = parse_value(key_at(path), equals + 1, error);
    if (value && names_parameter(parts) && cJSON_IsObject(json_find(scene, "parameters")))
        return edit_set_parameter(json_find(scene, "parameters"), parts[1], value), true;
    return (value && put(&(Node){.json = scene}, parts, value, error)) ||
           error_prefix(error, "--set %s", quoted_phrase(edit).text);
}
