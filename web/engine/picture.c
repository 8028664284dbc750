// The layer on show as pixels or a curve, and what the pointer and the probe read from that picture.
#include <math.h>
#include <string.h>

#include "render/controls/readout.h"
#include "render/figure/axis_cells.h"
#include "render/figure/colormap.h"
#include "render/figure/formula_curves.h"
#include "render/figure/labels.h"
#include "render/figure/tex.h"
#include "sim/evaluator/accuracy.h"
#include "sim/evaluator/cautions.h"
#include "sim/text/phrase.h"
#include "web/engine/calls.h"
#include "web/engine/chart.h"
#include "web/engine/exhibit.h"
#include "web/engine/layers.h"
#include "web/engine/work.h"

enum { MOST_PIXELS = 2048, PIXELS_FOR_A_LIST = 1024 }; // along a side

// What was painted last, which may be of an earlier scene than the exhibit's.
static struct {
    const Scene *scene;
    Panel panel;
    LayerValues layer;
    double done;
    Bounds held; // of the first finished map of errors, so that more trajectories make it darker
} shown;

// The point that each pixel along an axis shows, for g_free.
static uint32_t *points_of_pixels(const GridAxis *axis, uint32_t *pixels) {
    *pixels = axis->listed ? PIXELS_FOR_A_LIST : MIN(axis->points, MOST_PIXELS);
    uint32_t *points = g_new(uint32_t, *pixels);
    AxisCells cells = cells_of_axis(axis);
    for (uint32_t i = 0; i < *pixels; i++)
        points[i] = cell_point(&cells, cell_at(&cells, (i + 0.5) / *pixels));
    axis_cells_free(&cells);
    return points;
}

// A canvas has red in its first byte.
static void canvas_colours(const ColorScale *scale, uint32_t colours[COLOR_LEVELS]) {
    color_scale_table(scale, colours);
    for (int i = 0; i < COLOR_LEVELS; i++)
        colours[i] = __builtin_bswap32(colours[i] << 8 | 0xFF);
}

static void paint_values(cJSON *map, const char *name, const double *values, const ColorScale *scale) {
    const Grid *grid = &shown.layer.field.grid;
    uint32_t colours[COLOR_LEVELS], width, height;
    canvas_colours(scale, colours);
    uint32_t *columns = points_of_pixels(&grid->axis[AXIS_X], &width);
    uint32_t *rows = points_of_pixels(&grid->axis[AXIS_Y], &height);
    uint32_t *pixels = g_new(uint32_t, (size_t)width * height);
    uint32_t *pixel = pixels, colour = 0;
    double last = NAN; // a coarse pass repeats its values
    for (uint32_t y = 0; y < height; y++) {
        const double *row = values + (size_t)rows[y] * grid->axis[AXIS_X].points;
        for (uint32_t x = 0; x < width; x++) {
            if (row[columns[x]] != last) {
                last = row[columns[x]];
                colour = isnan(last) ? 0 : colours[color_level(range_fraction(scale->range, last))];
            }
            *pixel++ = colour;
        }
    }
    reply_bytes(map, name, pixels, (size_t)width * height * sizeof *pixels);
    cJSON_AddNumberToObject(map, "width", width);
    g_free(columns);
    g_free(rows);
    g_free(pixels);
}

static void paint_map(cJSON *map) {
    const Field *field = &shown.layer.field;
    const double *data = shown.layer.data;
    const size_t points = grid_frame_points(&field->grid);
    const View view = layer_view(shown.scene, shown.panel);
    Bounds bounds = bounds_empty();
    bounds_include(&bounds, field->values, points);
    bounds_include(&bounds, data, data ? points : 0);
    ColorScale scale = color_scale_of_view(&view, shown.held.high > shown.held.low ? shown.held : bounds);
    scale.values = bounds;
    if (shown.panel == PANEL_STDERR && shown.done == 1 && !(shown.held.high > shown.held.low))
        shown.held = bounds;
    cJSON_AddBoolToObject(map, "under", color_scale_overflows(&scale, 0));
    cJSON_AddBoolToObject(map, "over", color_scale_overflows(&scale, 1));
    uint32_t colours[COLOR_LEVELS];
    canvas_colours(&scale, colours);
    g_autofree char *label = layer_value_label(shown.scene, shown.panel);
    reply_layer_axes(map, shown.scene, shown.panel, &field->grid);
    reply_axis(map, "scale", scale.range, label);
    reply_bytes(map, "colours", colours, sizeof colours);
    paint_values(map, "pixels", field->values, &scale);
    if (data)
        paint_values(map, "data", data, &scale);
}

// They are in the units of the plain values, and leave the range to those.
static void add_formulas(ChartReply *chart, int axis, uint32_t through) {
    if ((shown.panel != PANEL_MAP && shown.panel != PANEL_RAW) ||
        layer_goes_with_data(shown.scene, shown.panel))
        return;
    const Grid *grid = &shown.layer.field.grid;
    const DrawnLine line = {grid, axis, through, exhibit.frame, shown.panel == PANEL_MAP};
    g_autofree FormulaCurves *curves = formula_curves(shown.scene, line, range_of_cells(&grid->axis[axis]));
    const Bounds of_values = chart->bounds;
    for (int i = 0; curves && i < curves->count; i++) {
        ChartCurve curve = {shown.scene->drawn_formula[i].label, curves->x, curves->y[i], FORMULA_SAMPLES,
                            formula_color(i)};
        cJSON_AddTrueToObject(chart_add(chart, curve), "dashed");
    }
    chart->bounds = of_values;
}

// Along an axis, through a point of the other. A cut has a title, and the curve of a scene with one axis
// none.
static void paint_line(cJSON *to, const char *name, int axis, uint32_t through, const char *title) {
    const Field *field = &shown.layer.field;
    const GridAxis *along = &field->grid.axis[axis];
    const size_t count = along->points, columns = field->grid.axis[AXIS_X].points;
    g_autofree double *x = g_new(double, 4 * count);
    double *y = x + count, *errors = y + count, *data = errors + count;
    AxisCells cells = cells_of_axis(along);
    for (size_t i = 0; i < count; i++) {
        size_t point = cell_point(&cells, i),
               at = axis == AXIS_X ? through * columns + point : point * columns + through;
        x[i] = along->at[point];
        y[i] = field->values[at];
        errors[i] = field->errors ? field->errors[at] : 0;
        data[i] = shown.layer.data ? shown.layer.data[at] : 0;
    }
    axis_cells_free(&cells);

    const View view = layer_view(shown.scene, shown.panel);
    g_autofree char *x_label = layer_axis_label(shown.scene, shown.panel, &field->grid, axis);
    g_autofree char *y_label = title ? NULL : layer_value_label(shown.scene, shown.panel);
    ChartReply chart = chart_begin(to, name, title, range_of_cells(along), x_label);
    if (shown.layer.data)
        cJSON_AddTrueToObject(chart_add(&chart, (ChartCurve){NULL, x, data, count, 0}), "dots");
    cJSON *curve = chart_add(&chart, (ChartCurve){NULL, x, y, count,
                                                  shown.layer.data ? 1
                                                  : title          ? SERIES_IN_INK
                                                                   : 0});
    cJSON_AddBoolToObject(curve, "dots", shown.panel == PANEL_DATA || shown.panel == PANEL_RESIDUAL);
    if (field->errors)
        reply_doubles(curve, "errors", errors, count);
    add_formulas(&chart, axis, through);
    if (view.has_range) // so that the scale holds still while a slider or the probe moves
        bounds_include(&chart.bounds, view.range, 2);
    chart_end(&chart, view.logarithmic, y_label);
}

// An instrument's readings may lie close together, far from zero.
static void append_reading(GString *text, double value) {
    const Measured *data = shown.scene->data;
    Bounds all = bounds_empty();
    bounds_include(&all, data->real, measured_points(data));
    double lost_digits = ceil(log10(fabs(value) / (all.high - all.low)));
    g_string_append_printf(text, "%.*g", 4 + (int)fmin(fmax(lost_digits, 0), 11), value);
}

static void append_point(GString *text, size_t index) {
    const LayerValues *layer = &shown.layer;
    const double value = layer->field.values[index];
    if (!layer_goes_with_data(shown.scene, shown.panel))
        append_value(text, value, layer->field.errors ? layer->field.errors[index] : (double)NAN);
    else if (isnan(value))
        g_string_append(text, "not measured");
    else
        append_reading(text, value);
    g_string_append(text, shown.done < 1 && shown.panel != PANEL_DATA ? " (so far)" : "");
    if (layer->data && !isnan(layer->data[index])) {
        g_string_append(text, ", measured ");
        append_reading(text, layer->data[index]);
    }
}

static void paint_number(cJSON *number) {
    g_autofree char *label = layer_value_label(shown.scene, shown.panel);
    g_autoptr(GString) text = g_string_new(NULL);
    append_point(text, 0);
    reply_label(number, "label", label);
    reply_text(number, "text", text->str);
}

// Only at the end, since a coarse pass looks to `process` like lines that are too narrow.
static void reply_verdict(cJSON *reply, const char *process_warning) {
    cJSON *warnings = cJSON_AddArrayToObject(reply, "warnings");
    if (shown.done < 1)
        return;
    if (process_warning)
        reply_text(warnings, NULL, process_warning);
    uint32_t left = work.cautions;
    for (const char *caution; (caution = cautions_take(&left));)
        reply_text(warnings, NULL, caution);
    Error verdict;
    if (!check_accuracy(work.plan, work.error_estimate, "the values are shown", &verdict))
        reply_text(reply, "inaccuracy", verdict.message);
}

bool call_paint(const Exchange *exchange, Error *error) {
    cJSON *reply = exchange->reply;
    double done = work_done();
    cJSON_AddNumberToObject(reply, "done", done);
    cJSON_AddNumberToObject(reply, "job", work.job);
    if (done < 0)
        return true;
    LayerValues layer;
    const char *warning;
    if (!layer_fetch(exhibit.scene, exhibit.panel, &layer, &warning, error))
        return layer_free(&layer), false;
    layer_free(&shown.layer);
    scene_release(shown.scene);
    shown.scene = scene_retain(exhibit.scene);
    if (shown.panel != exhibit.panel)
        shown.held = (Bounds){0};
    shown.panel = exhibit.panel;
    shown.layer = layer;
    shown.done = done;
    if (grid_has_axis(&layer.field.grid, AXIS_Y))
        paint_map(cJSON_AddObjectToObject(reply, "map"));
    else if (grid_has_axis(&layer.field.grid, AXIS_X))
        paint_line(reply, "curve", AXIS_X, 0, NULL);
    else
        paint_number(cJSON_AddObjectToObject(reply, "number"));
    reply_verdict(reply, warning);
    Phrase size = work.cells.rows > 1      ? phrase("%u × %u points", work.cells.columns, work.cells.rows)
                  : work.cells.columns > 1 ? phrase("%u points", work.cells.columns)
                                           : phrase("one point");
    reply_text(reply, "size", size.text);
    return true;
}

bool call_read(const Exchange *exchange, Error *error) {
    (void)error;
    g_autoptr(GString) text = g_string_new(NULL);
    if (shown.scene) {
        const double at[2] = {request_number(exchange, "x"), request_number(exchange, "y")};
        uint32_t index[2] = {0, 0};
        append_position(text, shown.scene, &shown.layer.field.grid, at, index, tex_to_plain);
        g_string_append(text, "\n");
        append_point(text,
                     (size_t)index[AXIS_Y] * shown.layer.field.grid.axis[AXIS_X].points + index[AXIS_X]);
    }
    reply_text(exchange->reply, "text", text->str);
    return true;
}

bool call_cuts(const Exchange *exchange, Error *error) {
    (void)error;
    cJSON *cuts = cJSON_AddArrayToObject(exchange->reply, "cuts");
    for (int axis = AXIS_X; axis <= AXIS_Y && grid_has_axis(&shown.layer.field.grid, AXIS_Y); axis++) {
        const GridAxis *across = &shown.layer.field.grid.axis[1 - axis];
        uint32_t through = grid_nearest(across, request_number(exchange, axis_key(1 - axis)));
        g_autofree char *position = label_of_position(shown.scene, across, across->at[through]);
        g_autofree char *title = g_strconcat("Cut at ", position, NULL);
        paint_line(cuts, NULL, axis, through, title);
    }
    return true;
}
