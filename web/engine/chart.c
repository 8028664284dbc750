#include "web/engine/chart.h"

#include "render/figure/tex.h"
#include "render/figure/text.h"
#include "render/figure/ticks.h"
#include "web/engine/calls.h"

static const double AIR = 0.05;        // above and below the curves, as a share of their range
static const double DIGIT_WIDTH = 0.6; // in units of the font's size

ChartReply chart_begin(cJSON *to, const char *name, const char *title, Range x, const char *x_label) {
    cJSON *json = reply_add(to, name, cJSON_CreateObject());
    reply_label(json, "title", title);
    reply_axis(json, "x", x, x_label);
    return (ChartReply){json, cJSON_AddArrayToObject(json, "curves"), bounds_empty()};
}

cJSON *chart_add(ChartReply *chart, ChartCurve curve) {
    cJSON *json = reply_add(chart->curves, NULL, cJSON_CreateObject());
    reply_label(json, "name", curve.name);
    reply_doubles(json, "x", curve.x, curve.count);
    reply_doubles(json, "y", curve.y, curve.count);
    cJSON_AddNumberToObject(json, "colour", curve.colour);
    bounds_include(&chart->bounds, curve.y, curve.count);
    return json;
}

void chart_end(ChartReply *chart, bool logarithmic, const char *y_label) {
    reply_axis(chart->json, "y", range_widen(range_of_bounds(chart->bounds, logarithmic), AIR), y_label);
}

// In place of Pango's measure. ticks_choose asks it only of numbers.
TextSize text_measure(Label label) {
    g_autofree char *plain = tex_to_plain(label.text);
    return (TextSize){DIGIT_WIDTH * label.size * (double)g_utf8_strlen(plain, -1), LINE_HEIGHT * label.size};
}

bool call_ticks(const Exchange *exchange, Error *error) {
    (void)error;
    Ruler ruler = {.length = request_number(exchange, "length"),
                   .font_size = request_number(exchange, "em"),
                   .horizontal = cJSON_IsTrue(cJSON_GetObjectItem(exchange->request, "horizontal"))};
    request_range(exchange, "range", &ruler.range);
    Ticks ticks = ticks_choose(ruler);
    reply_doubles(exchange->reply, "major", ticks.at, (size_t)ticks.count);
    reply_doubles(exchange->reply, "minor", ticks.minor_at, (size_t)ticks.minor_count);
    cJSON *labels = cJSON_AddArrayToObject(exchange->reply, "labels");
    for (int i = 0; i < ticks.count; i++)
        reply_label(labels, NULL, ticks.label[i].text);
    return true;
}
