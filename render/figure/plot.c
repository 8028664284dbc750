#include "render/figure/plot.h"

#include <math.h>

#include "render/figure/axis.h"
#include "render/figure/curve.h"
#include "render/figure/plot_room.h"
#include "render/figure/text.h"

// In units of the font's size.
#define HEADER_GAP 0.45
#define TAG_ROOM 2.0

// Cairo's coordinates have 24 bits before the point, so what is far outside is brought nearer.
static double drawable(double fraction) {
    return fmin(fmax(fraction, -100), 100);
}

double plot_x(const Plot *plot, double value) {
    return plot->area.x + plot->area.width * drawable(range_fraction(plot->spec.x, value));
}

double plot_y(const Plot *plot, double value) {
    return plot->area.y + plot->area.height * (1 - drawable(range_fraction(plot->spec.y, value)));
}

double plot_value_x(const Plot *plot, double position) {
    return range_value(plot->spec.x, (position - plot->area.x) / plot->area.width);
}

double plot_value_y(const Plot *plot, double position) {
    return range_value(plot->spec.y, 1 - (position - plot->area.y) / plot->area.height);
}

static PlotAxis x_axis(const PlotSpec *spec) {
    return (PlotAxis){SIDE_BOTTOM, spec->hide_x_ticks ? (Range){0} : spec->x, spec->x_label,
                      spec->hide_x_numbers || spec->hide_x_ticks, 0};
}

static PlotAxis y_axis(const PlotSpec *spec) {
    return (PlotAxis){.side = SIDE_LEFT, .range = spec->y, .label = spec->y_label};
}

static Label tag_of(const PlotSpec *spec, const Style *style) {
    return (Label){.text = spec->tag, .size = 1.1 * style->font_size, .bold = true};
}

static Label title_of(const PlotSpec *spec, double width, const Style *style) {
    return (Label){.text = spec->title, .size = style->font_size, .room = width};
}

// The tag stands to the left of the area, and so clear of the title and the legend.
Margins plot_margins(const PlotSpec *spec, double width, double height, const Style *style) {
    PlotAxis x = x_axis(spec), y = y_axis(spec);
    AxisRoom below = axis_room(&x, width, style), left = axis_room(&y, height, style);
    AxisRoom right =
        spec->colors ? colorbar_room(spec->colors, spec->color_label, height, style) : (AxisRoom){0};
    double em = style->font_size, tag = text_measure(tag_of(spec, style)).height;
    double header = text_measure(title_of(spec, width, style)).height + legend_height(spec, width, style);
    return (Margins){
        .left = fmax(fmax(left.depth, below.before), spec->tag ? TAG_ROOM * em : 0),
        .right = fmax(fmax(right.depth, below.after), style_rule(style)),
        .top = fmax(left.after, fmax(tag, header) + HEADER_GAP * em),
        .bottom = below.depth,
    };
}

static void draw_header(cairo_t *cr, const Plot *plot) {
    const Style *style = &plot->style;
    Rect area = plot->area;
    double legend_top =
        area.y - HEADER_GAP * style->font_size - legend_height(&plot->spec, area.width, style);
    legend_draw(cr, plot, legend_top);
    text_draw(cr, title_of(&plot->spec, area.width, style),
              (Anchor){.x = area.x + area.width / 2, .y = legend_top, .along = 0.5, .across = 1});
    text_draw(cr, tag_of(&plot->spec, style),
              (Anchor){.x = plot->outer.x, .y = area.y - HEADER_GAP * style->font_size, .across = 1});
}

void plot_draw(cairo_t *cr, const Plot *plot) {
    const PlotSpec *spec = &plot->spec;
    PlotAxis x = x_axis(spec), y = y_axis(spec);
    y.label_end = plot->area.x - plot->outer.x;
    cairo_save(cr);
    cairo_new_path(cr);
    curves_draw(cr, plot);
    set_color(cr, theme_ink(plot->style.theme), 1);
    fill_outline(cr, plot->area, style_rule(&plot->style));
    axis_draw(cr, &x, plot->area, &plot->style);
    axis_draw(cr, &y, plot->area, &plot->style);
    if (spec->colors)
        colorbar_draw(cr, spec->colors, spec->color_label, plot->area, &plot->style);
    draw_header(cr, plot);
    cairo_restore(cr);
}
