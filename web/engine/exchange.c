#include "web/engine/exchange.h"

#include <math.h>
#include <string.h>

#include "render/figure/tex.h"
#include "web/engine/calls.h"

// The script copies the bytes, and numbers them.
#ifdef __wasm__
__attribute__((import_module("page"), import_name("hand_over")))
#endif
int hand_over(const void *bytes, size_t size);

#define CALL(name)                                                                                           \
    { #name, call_##name }

static bool dispatch(const char *name, const Exchange *exchange, Error *error) {
    static const struct {
        const char *name;
        EngineCall *call;
    } calls[] = {CALL(open),  CALL(set),  CALL(turn),  CALL(type),  CALL(navigate), CALL(pin),
                 CALL(step),  CALL(show), CALL(scene), CALL(lend),  CALL(solve),    CALL(merge),
                 CALL(paint), CALL(read), CALL(cuts),  CALL(table), CALL(motion),   CALL(ticks)};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (strcmp(calls[i].name, name) == 0)
            return calls[i].call(exchange, error);
    return error_set(error, STATUS_FAILED, "the engine has no call \"%s\"", name);
}

int engine_call(const char *name, const char *request, const char *bytes, size_t size) {
    cJSON *parsed = cJSON_Parse(request), *reply = cJSON_CreateObject();
    Error error;
    if (!dispatch(name, &(Exchange){parsed, bytes, size, reply}, &error))
        reply_text(reply, "failure", error.message);
    char *text = cJSON_PrintUnformatted(reply);
    int number = hand_over(text, text ? strlen(text) : 0);
    cJSON_free(text);
    cJSON_Delete(reply);
    cJSON_Delete(parsed);
    return number;
}

double request_number(const Exchange *exchange, const char *name) {
    return cJSON_GetNumberValue(cJSON_GetObjectItem(exchange->request, name));
}

const char *request_text(const Exchange *exchange, const char *name) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(exchange->request, name));
    return text ? text : "";
}

bool request_range(const Exchange *exchange, const char *name, Range *range) {
    const Exchange member = {.request = cJSON_GetObjectItem(exchange->request, name)};
    if (member.request)
        *range = (Range){request_number(&member, "from"), request_number(&member, "to"),
                         cJSON_IsTrue(cJSON_GetObjectItem(member.request, "logarithmic"))};
    return member.request != NULL;
}

cJSON *reply_add(cJSON *to, const char *name, cJSON *value) {
    if (name)
        cJSON_AddItemToObject(to, name, value);
    else
        cJSON_AddItemToArray(to, value);
    return value;
}

void reply_bytes(cJSON *to, const char *name, const void *bytes, size_t size) {
    cJSON_AddNumberToObject(reply_add(to, name, cJSON_CreateObject()), "$bytes", hand_over(bytes, size));
}

void reply_doubles(cJSON *to, const char *name, const double *values, size_t count) {
    cJSON_AddNumberToObject(reply_add(to, name, cJSON_CreateObject()), "$doubles",
                            hand_over(values, count * sizeof *values));
}

void reply_text(cJSON *to, const char *name, const char *text) {
    reply_add(to, name, cJSON_CreateString(text ? text : ""));
}

static void reply_run(cJSON *runs, const Tex *tex, TexSpan span, TexLook look) {
    if (span.start == span.end)
        return;
    g_autofree char *text = g_strndup(tex->text->str + span.start, span.end - span.start);
    cJSON *run = reply_add(runs, NULL, cJSON_CreateObject());
    reply_text(run, "text", text);
    cJSON_AddBoolToObject(run, "italic", look.italic);
    cJSON_AddBoolToObject(run, "bold", look.bold);
    cJSON_AddBoolToObject(run, "overline", look.overline);
    cJSON_AddNumberToObject(run, "scale", look.scale);
    cJSON_AddNumberToObject(run, "rise", look.rise);
}

void reply_label(cJSON *to, const char *name, const char *label) {
    const TexLook plain = {.scale = 1};
    cJSON *runs = reply_add(to, name, cJSON_CreateArray());
    Tex tex = tex_parse(label ? label : "");
    guint done = 0;
    for (guint i = 0; i < tex.runs->len; i++) {
        const TexRun *run = &g_array_index(tex.runs, TexRun, i);
        reply_run(runs, &tex, (TexSpan){done, run->span.start}, plain);
        reply_run(runs, &tex, run->span, run->look);
        done = run->span.end;
    }
    reply_run(runs, &tex, (TexSpan){done, (guint)tex.text->len}, plain);
    tex_free(&tex);
}

void reply_axis(cJSON *to, const char *name, Range range, const char *label) {
    cJSON *axis = reply_add(to, name, cJSON_CreateObject());
    cJSON_AddNumberToObject(axis, "from", range.from);
    cJSON_AddNumberToObject(axis, "to", range.to);
    cJSON_AddBoolToObject(axis, "logarithmic", range.logarithmic);
    reply_label(axis, "label", label);
}
