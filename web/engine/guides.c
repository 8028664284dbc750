// overlay_guides draws as it does for a figure. What it draws with is defined here, and only keeps the path.
#include "web/engine/guides.h"

#include <glib.h>
#include <math.h>

#include "render/figure/overlay.h"
#include "web/engine/exchange.h"

// The plot's sides, in units of the font's size. They decide which resonances are too close to be drawn.
static const Rect AREA = {0, 0, 36, 27};

struct _cairo { // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): Cairo's own name
    const Plot *plot;
    cJSON *strokes;
    GArray *x, *y; // NaN lifts the pen
    double at[2], dashes[2];
};

double plot_x(const Plot *plot, double value) {
    return AREA.width * range_fraction(plot->spec.x, value);
}

double plot_y(const Plot *plot, double value) {
    return AREA.height * (1 - range_fraction(plot->spec.y, value));
}

void cairo_line_to(cairo_t *cr, double x, double y) {
    cr->at[0] = x;
    cr->at[1] = y;
    x = range_value(cr->plot->spec.x, x / AREA.width);
    y = range_value(cr->plot->spec.y, 1 - y / AREA.height);
    g_array_append_val(cr->x, x);
    g_array_append_val(cr->y, y);
}

void cairo_new_sub_path(cairo_t *cr) {
    cairo_line_to(cr, NAN, NAN);
}

void cairo_move_to(cairo_t *cr, double x, double y) {
    cairo_new_sub_path(cr);
    cairo_line_to(cr, x, y);
}

void cairo_rel_line_to(cairo_t *cr, double dx, double dy) {
    cairo_line_to(cr, cr->at[0] + dx, cr->at[1] + dy);
}

void cairo_set_dash(cairo_t *cr, const double *dashes, int num_dashes, double offset) {
    (void)num_dashes, (void)offset;
    cr->dashes[0] = dashes[0];
    cr->dashes[1] = dashes[1];
}

void cairo_new_path(cairo_t *cr) {
    cr->x->len = cr->y->len = 0;
    cr->dashes[0] = cr->dashes[1] = 0;
}

void cairo_stroke(cairo_t *cr) {
    cJSON *stroke = reply_add(cr->strokes, NULL, cJSON_CreateObject());
    reply_doubles(stroke, "x", (const double *)(const void *)cr->x->data, cr->x->len);
    reply_doubles(stroke, "y", (const double *)(const void *)cr->y->data, cr->y->len);
    reply_doubles(stroke, "dashes", cr->dashes, COUNT_OF(cr->dashes));
}

// The page has its own colours and widths, and does its own clipping.
void cairo_save(cairo_t *cr) {
    (void)cr;
}

void cairo_restore(cairo_t *cr) {
    (void)cr;
}

void cairo_stroke_preserve(cairo_t *cr) {
    (void)cr;
}

void cairo_set_line_width(cairo_t *cr, double width) {
    (void)cr, (void)width;
}

void set_color(cairo_t *cr, Color color, double opacity) {
    (void)cr, (void)color, (void)opacity;
}

void clip_to(cairo_t *cr, Rect area) {
    (void)cr, (void)area;
}

void reply_guides(cJSON *list, const Scene *scene, const Grid *grid, uint32_t frame) {
    Plot plot = {.spec = {.x = {0, 1, false}, .y = {0, 1, false}}, .style.font_size = 1, .area = AREA};
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(grid, a); a++)
        *(a == AXIS_X ? &plot.spec.x : &plot.spec.y) = range_of_cells(&grid->axis[a]);
    cairo_t recorder = {.plot = &plot,
                        .strokes = list,
                        .x = g_array_new(FALSE, FALSE, sizeof(double)),
                        .y = g_array_new(FALSE, FALSE, sizeof(double))};
    overlay_guides(&recorder, &plot, scene, grid, frame);
    g_array_unref(recorder.x);
    g_array_unref(recorder.y);
}
