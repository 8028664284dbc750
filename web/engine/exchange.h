// How the page's scripts call the engine. A request is JSON and perhaps some bytes. So is the reply, whose
// arrays are handed over beside it. web/src/calls.ts gives the types of both, call by call.
#pragma once

#include <cJSON.h>

#include "kernels/error.h"
#include "render/figure/range.h"

typedef struct {
    const cJSON *request;
    const char *bytes; // aligned as by malloc
    size_t size;
    cJSON *reply; // an empty object at first
} Exchange;

typedef bool EngineCall(const Exchange *exchange, Error *error);

// The one export. It returns the number under which it has handed over the reply's text.
int engine_call(const char *name, const char *request, const char *bytes, size_t size);

// NaN, "" and an unchanged range where the request has no such member.
double request_number(const Exchange *exchange, const char *name);
const char *request_text(const Exchange *exchange, const char *name);
bool request_range(const Exchange *exchange, const char *name, Range *range);

// Each adds a member to an object, or with no name an item to an array.
cJSON *reply_add(cJSON *to, const char *name, cJSON *value);
void reply_bytes(cJSON *to, const char *name, const void *bytes, size_t size);
void reply_doubles(cJSON *to, const char *name, const double *values, size_t count);
void reply_text(cJSON *to, const char *name, const char *text);
// A label's TeX, as runs of styled text.
void reply_label(cJSON *to, const char *name, const char *label);
// The label may be NULL.
void reply_axis(cJSON *to, const char *name, Range range, const char *label);
