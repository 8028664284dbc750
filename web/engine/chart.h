// Curves over two axes, as web/src/calls.ts has them, and the ticks along an axis.
#pragma once

#include "web/engine/exchange.h"

enum { SERIES_IN_INK = -1, SERIES_IN_GREY = 7 }; // colours, beside those of the palette from 0 on

typedef struct {
    const char *name; // for the legend, or NULL
    const double *x, *y;
    size_t count;
    int colour;
} ChartCurve;

typedef struct {
    cJSON *json, *curves;
    Bounds bounds; // of y so far
} ChartReply;

ChartReply chart_begin(cJSON *to, const char *name, const char *title, Range x, const char *x_label);
// Returns the curve's object, which may take more members.
cJSON *chart_add(ChartReply *chart, ChartCurve curve);
void chart_end(ChartReply *chart, bool logarithmic, const char *y_label);
