#include "sim/text/json.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/text/ascii.h"
#include "sim/text/unicode.h"

enum { LONGEST_QUOTE = 60, LINE_WIDTH = 110, INDENT = 2 };

// A stream into memory.
typedef struct {
    FILE *stream;
    char *text;
    size_t length;
    bool failed;
} Printer;

static void print_by_cjson(Printer *out, const cJSON *json) {
    char *text = cJSON_PrintUnformatted(json);
    out->failed |= !text || fputs(text, out->stream) < 0;
    cJSON_free(text);
}

static void print_name(Printer *out, const cJSON *member) {
    print_by_cjson(out, &(cJSON){.type = cJSON_String, .valuestring = member->string});
    fputs(": ", out->stream);
}

// Prints on one line, and gives up once the output is longer than `limit`.
static void print_flat(Printer *out, const cJSON *json, long limit) {
    bool object = cJSON_IsObject(json);
    if (cJSON_IsNumber(json)) {
        fputs(number_phrase(json->valuedouble).text, out->stream);
    } else if (object || cJSON_IsArray(json)) {
        fputc(object ? '{' : '[', out->stream);
        for (const cJSON *child = json->child; child && ftell(out->stream) <= limit; child = child->next) {
            if (object)
                print_name(out, child);
            print_flat(out, child, limit);
            fputs(child->next ? ", " : "", out->stream);
        }
        fputc(object ? '}' : ']', out->stream);
    } else {
        print_by_cjson(out, json);
    }
}

// What does not fit on one line is written over by its longer, indented form.
static void print_indented(Printer *out, const cJSON *json, int indent, long line_start) {
    long start = ftell(out->stream), limit = line_start + LINE_WIDTH - 1;
    print_flat(out, json, limit);
    if (ftell(out->stream) <= limit || !json->child)
        return;
    bool object = cJSON_IsObject(json);
    fseek(out->stream, start, SEEK_SET);
    fputs(object ? "{\n" : "[\n", out->stream);
    for (const cJSON *child = json->child; child; child = child->next) {
        line_start = ftell(out->stream);
        fprintf(out->stream, "%*s", indent + INDENT, "");
        if (object)
            print_name(out, child);
        print_indented(out, child, indent + INDENT, line_start);
        fputs(child->next ? ",\n" : "\n", out->stream);
    }
    fprintf(out->stream, "%*s%c", indent, "", object ? '}' : ']');
}

static char *finish_printing(Printer *out) {
    out->failed |= ferror(out->stream) != 0;
    if (fclose(out->stream) != 0 || out->failed)
        return free(out->text), NULL;
    return out->text;
}

char *json_print(const cJSON *json) {
    Printer out = {0};
    if (!(out.stream = open_memstream(&out.text, &out.length)))
        return NULL;
    print_indented(&out, json, 0, 0);
    fputc('\n', out.stream);
    return finish_printing(&out);
}

Phrase json_phrase(const cJSON *json) {
    if (cJSON_IsNumber(json) && !isfinite(json->valuedouble))
        return phrase("beyond ±%.1e", DBL_MAX);
    Printer out = {0};
    if ((out.stream = open_memstream(&out.text, &out.length)))
        print_flat(&out, json, LONGEST_QUOTE);
    if (!out.stream || !finish_printing(&out))
        return phrase("...");
    int cut = LONGEST_QUOTE - 1;
    while (out.length > LONGEST_QUOTE && cut > 0 && utf8_continues(out.text[cut]))
        cut--;
    Phrase quote = out.length > LONGEST_QUOTE ? phrase("%.*s...", cut, out.text) : phrase("%s", out.text);
    free(out.text);
    return quote;
}

Phrase quoted_phrase(const char *text) {
    return json_phrase(&(cJSON){.type = cJSON_String, .valuestring = (char *)text});
}

bool path_split(const char *text, Path *path) {
    char *at = path->spelling.text;
    path->part[0] = at;
    path->count = 1;
    for (; *text; text++) {
        bool divides = *text == '.' || *text == '[';
        if (at + 1 == path->spelling.text + sizeof path->spelling.text ||
            (divides && path->count == MAX_NESTING))
            return false;
        if (*text != ']')
            *at++ = divides ? 0 : *text;
        if (divides)
            path->part[path->count++] = at;
    }
    *at = 0;
    path->count -= at == path->spelling.text;
    path->part[path->count] = NULL;
    return true;
}

int path_index(const char *part) {
    long long index = *part && !part[strspn(part, ASCII_DIGITS)] ? strtoll(part, NULL, 10) : -1;
    return index <= INT_MAX ? (int)index : -1;
}

cJSON *json_find(const cJSON *json, const char *path) {
    Path parts;
    if (!path_split(path, &parts))
        return NULL;
    for (const char *const *part = parts.part; json && *part; part++)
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
