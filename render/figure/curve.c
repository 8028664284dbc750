#include "render/figure/curve.h"

#include <math.h>

#include "render/figure/text.h"

// In units of the font's size.
#define CURVE_WIDTH 0.125
#define DOT_RADIUS 0.24
#define SMALL_DOT_RADIUS 0.11
#define KEY_LENGTH 1.5
#define KEY_GAP 0.4
#define ENTRY_GAP 1.1

void bounds_include_series(Bounds *bounds, const Series *series) {
    bounds_include(bounds, series->y, series->count);
    for (size_t i = 0; series->error && i < series->count; i++)
        bounds_include(bounds, (double[]){series->y[i] - series->error[i], series->y[i] + series->error[i]},
                       2);
}

int series_of_formulas(const Scene *scene, const FormulaCurves *curves, Series *series) {
    const int count = curves ? curves->count : 0;
    for (int i = 0; i < count; i++)
        series[i] = (Series){.x = curves->x,
                             .y = curves->y[i],
                             .count = FORMULA_SAMPLES,
                             .name = scene->drawn_formula[i].label,
                             .color = formula_color(i),
                             .dashed = true};
    return count;
}

Range range_for_curves(Bounds bounds, bool logarithmic) {
    return range_widen(range_of_bounds(bounds, logarithmic), 0.05);
}

// Adds points to a path. Of those in a strip too narrow to see, it keeps the first, the extremes and the
// last, so that a million points cost no more than a few thousand and no peak is lost.
typedef struct {
    cairo_t *cr;
    double strip_width, strip;
    size_t count; // in this strip
    double x, y, top, bottom;
} Pen;

static void pen_flush(Pen *pen) {
    if (pen->count > 2) {
        cairo_line_to(pen->cr, pen->x, pen->top);
        cairo_line_to(pen->cr, pen->x, pen->bottom);
    }
    if (pen->count > 1)
        cairo_line_to(pen->cr, pen->x, pen->y);
    pen->count = 0;
}

static void pen_add(Pen *pen, double x, double y) {
    double strip = floor(x / pen->strip_width);
    if (pen->count == 0 || strip != pen->strip) {
        pen_flush(pen);
        cairo_line_to(pen->cr, x, y);
        pen->strip = strip;
        pen->top = pen->bottom = y;
    }
    pen->count++;
    pen->x = x;
    pen->y = y;
    pen->top = fmin(pen->top, y);
    pen->bottom = fmax(pen->bottom, y);
}

// Points [first, end) of the curve for a side of 0, of the band's upper edge for 1, and backwards of its
// lower for -1.
static void add_edge(cairo_t *cr, const Plot *plot, const Series *series, size_t first, size_t end,
                     int side) {
    Pen pen = {.cr = cr, .strip_width = plot->style.font_size / 32};
    for (size_t n = first; n < end; n++) {
        size_t i = side < 0 ? end - 1 - (n - first) : n;
        double reach = side && isfinite(series->error[i]) ? side * series->error[i] : 0;
        pen_add(&pen, plot_x(plot, series->x[i]), plot_y(plot, series->y[i] + reach));
    }
    pen_flush(&pen);
}

static void set_line(cairo_t *cr, const Series *series, const Style *style) {
    double em = style->font_size, dashes[] = {0.4 * em, 0.35 * em};
    set_color(cr, theme_series(style->theme, series->color), 1);
    cairo_set_line_width(cr, CURVE_WIDTH * em);
    cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
    cairo_set_line_cap(cr, CAIRO_LINE_CAP_ROUND);
    cairo_set_dash(cr, dashes, series->dashed ? 2 : 0, 0);
}

static void draw_dot(cairo_t *cr, const Series *series, double x, double y, const Style *style) {
    cairo_arc(cr, x, y, (series->small ? SMALL_DOT_RADIUS : DOT_RADIUS) * style->font_size, 0, TWO_PI);
    cairo_fill(cr);
}

static void draw_points(cairo_t *cr, const Plot *plot, const Series *series, size_t first, size_t end) {
    set_line(cr, series, &plot->style);
    for (size_t i = first; i < end; i++) {
        if (series->error) {
            add_edge(cr, plot, series, i, i + 1, 1);
            add_edge(cr, plot, series, i, i + 1, -1);
            cairo_stroke(cr);
        }
        draw_dot(cr, series, plot_x(plot, series->x[i]), plot_y(plot, series->y[i]), &plot->style);
    }
}

static void draw_stretch(cairo_t *cr, const Plot *plot, const Series *series, size_t first, size_t end) {
    if (series->error) {
        add_edge(cr, plot, series, first, end, 1);
        add_edge(cr, plot, series, first, end, -1);
        cairo_save(cr);
        set_color(cr, theme_series(plot->style.theme, series->color), 0.3);
        cairo_set_antialias(cr, CAIRO_ANTIALIAS_FAST); // enough for so pale an edge
        cairo_fill(cr);
        cairo_restore(cr);
    }
    add_edge(cr, plot, series, first, end, 0);
    set_line(cr, series, &plot->style);
    cairo_stroke(cr);
}

static void draw_series(cairo_t *cr, const Plot *plot, const Series *series) {
    for (size_t first = 0, end; first < series->count; first = end + 1) {
        for (end = first; end < series->count && isfinite(series->x[end]) && isfinite(series->y[end]);)
            end++;
        if (series->dots || end - first < 2)
            draw_points(cr, plot, series, first, end);
        else
            draw_stretch(cr, plot, series, first, end);
    }
}

void curves_draw(cairo_t *cr, const Plot *plot) {
    cairo_save(cr);
    clip_to(cr, plot->area);
    for (int i = 0; i < plot->spec.series_count; i++)
        draw_series(cr, plot, &plot->spec.series[i]);
    cairo_restore(cr);
}

static Label name_of(const Series *series, double width, const Style *style) {
    double em = style->font_size;
    return (Label){.text = series->name, .size = em, .room = fmax(width - (KEY_LENGTH + KEY_GAP) * em, em)};
}

// With the gap that follows it.
static double entry_width(const Series *series, double width, const Style *style) {
    double name = text_measure(name_of(series, width, style)).width;
    return name > 0 ? name + (KEY_LENGTH + KEY_GAP + ENTRY_GAP) * style->font_size : 0;
}

typedef struct {
    int first, end;
    TextSize size;
} LegendRow;

static LegendRow legend_row(const PlotSpec *spec, int first, double width, const Style *style) {
    LegendRow row = {first, first, {.width = -ENTRY_GAP * style->font_size}};
    for (; row.end < spec->series_count; row.end++) {
        const Series *series = &spec->series[row.end];
        double wider = row.size.width + entry_width(series, width, style);
        if (wider > width && row.end > first)
            break;
        row.size =
            (TextSize){wider, fmax(row.size.height, text_measure(name_of(series, width, style)).height)};
    }
    return row;
}

double legend_height(const PlotSpec *spec, double width, const Style *style) {
    double height = 0;
    for (LegendRow row = {0}; row.end < spec->series_count; height += row.size.height)
        row = legend_row(spec, row.end, width, style);
    return height;
}

static void draw_entry(cairo_t *cr, const Plot *plot, const Series *series, double x, double y) {
    double em = plot->style.font_size;
    set_line(cr, series, &plot->style);
    if (series->dots) {
        draw_dot(cr, series, x + KEY_LENGTH * em / 2, y, &plot->style);
    } else {
        cairo_move_to(cr, x, y);
        cairo_rel_line_to(cr, KEY_LENGTH * em, 0);
        cairo_stroke(cr);
    }
    set_color(cr, theme_ink(plot->style.theme), 1);
    text_draw(cr, name_of(series, plot->area.width, &plot->style),
              (Anchor){.x = x + (KEY_LENGTH + KEY_GAP) * em, .y = y, .across = 0.5});
}

void legend_draw(cairo_t *cr, const Plot *plot, double top) {
    cairo_save(cr);
    for (LegendRow row = {0}; row.end < plot->spec.series_count; top += row.size.height) {
        row = legend_row(&plot->spec, row.end, plot->area.width, &plot->style);
        double x = plot->area.x + plot->area.width - row.size.width;
        for (int i = row.first; i < row.end; i++) {
            double width = entry_width(&plot->spec.series[i], plot->area.width, &plot->style);
            if (width > 0)
                draw_entry(cr, plot, &plot->spec.series[i], x, top + row.size.height / 2);
            x += width;
        }
    }
    cairo_restore(cr);
}
