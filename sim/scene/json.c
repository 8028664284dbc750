#include "sim/scene/json.h"

#include <float.h>
#include <glib.h>
#include <math.h>
#include <string.h>

enum { LONGEST_QUOTE = 60, LINE_WIDTH = 110, INDENT = 2 };

static void print_by_cjson(GString *out, const cJSON *json) {
    char *text = cJSON_PrintUnformatted(json);
    g_string_append(out, text);
    cJSON_free(text);
}

static void print_name(GString *out, const cJSON *member) {
    print_by_cjson(out, &(cJSON){.type = cJSON_String, .valuestring = member->string});
    g_string_append(out, ": ");
}

// Prints on one line, and gives up once the output is longer than `limit`.
static void print_flat(GString *out, const cJSON *json, size_t limit) {
    bool object = cJSON_IsObject(json);
    if (cJSON_IsNumber(json)) {
        g_string_append(out, number_phrase(json->valuedouble).text);
    } else if (object || cJSON_IsArray(json)) {
        g_string_append_c(out, object ? '{' : '[');
        for (const cJSON *child = json->child; child && out->len <= limit; child = child->next) {
            if (object)
                print_name(out, child);
            print_flat(out, child, limit);
            g_string_append(out, child->next ? ", " : "");
        }
        g_string_append_c(out, object ? '}' : ']');
    } else {
        print_by_cjson(out, json);
    }
}

static void print_indented(GString *out, const cJSON *json, int indent, size_t line_start) {
    size_t start = out->len, limit = line_start + LINE_WIDTH - 1;
    print_flat(out, json, limit);
    if (out->len <= limit || !json->child)
        return;
    bool object = cJSON_IsObject(json);
    g_string_append(g_string_truncate(out, start), object ? "{\n" : "[\n");
    for (const cJSON *child = json->child; child; child = child->next) {
        line_start = out->len;
        g_string_append_printf(out, "%*s", indent + INDENT, "");
        if (object)
            print_name(out, child);
        print_indented(out, child, indent + INDENT, line_start);
        g_string_append(out, child->next ? ",\n" : "\n");
    }
    g_string_append_printf(out, "%*s%c", indent, "", object ? '}' : ']');
}

char *json_print(const cJSON *json) {
    GString *out = g_string_new(NULL);
    print_indented(out, json, 0, 0);
    return g_string_free(g_string_append_c(out, '\n'), false);
}

Phrase json_phrase(const cJSON *json) {
    if (cJSON_IsNumber(json) && !isfinite(json->valuedouble))
        return phrase("beyond ±%.1e", DBL_MAX);
    g_autoptr(GString) out = g_string_new(NULL);
    print_flat(out, json, LONGEST_QUOTE);
    if (out->len <= LONGEST_QUOTE)
        return phrase("%s", out->str);
    const char *cut = g_utf8_find_prev_char(out->str, out->str + LONGEST_QUOTE);
    return phrase("%.*s...", (int)(cut - out->str), out->str);
}

Phrase quoted_phrase(const char *text) {
    return json_phrase(&(cJSON){.type = cJSON_String, .valuestring = (char *)text});
}

char **path_split(const char *path) {
    g_autoptr(GString) dotted = g_string_new(NULL);
    for (const char *c = path; *c; c++)
        if (*c != ']')
            g_string_append_c(dotted, *c == '[' ? '.' : *c);
    return g_strsplit(dotted->str, ".", -1);
}

int path_index(const char *part) {
    guint64 index;
    return g_ascii_string_to_unsigned(part, 10, 0, INT_MAX, &index, NULL) ? (int)index : -1;
}

cJSON *json_find(const cJSON *json, const char *path) {
    g_auto(GStrv) parts = path_split(path);
    for (char **part = parts; json && *part; part++)
        json = cJSON_IsArray(json) ? cJSON_GetArrayItem(json, path_index(*part))
                                   : cJSON_GetObjectItem(json, *part);
    return cJSON_IsNull(json) ? NULL : (cJSON *)json;
}

void json_set(cJSON *object, const char *name, cJSON *value) {
    if (cJSON_GetObjectItem(object, name))
        cJSON_ReplaceItemInObject(object, name, value);
    else
        cJSON_AddItemToObject(object, name, value);
}
