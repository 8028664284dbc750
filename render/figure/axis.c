#include "render/figure/axis.h"

#include <math.h>

#include "render/figure/map_image.h"
#include "render/figure/text.h"
#include "render/figure/ticks.h"

// In units of the font's size.
#define MAJOR_TICK 0.38
#define MINOR_TICK 0.2
#define LABEL_GAP 0.42
#define BAR_GAP 0.9
#define BAR_WIDTH 1.0
#define POINT_HEIGHT 0.55
#define STEADY_NUMBER_WIDTH 3.2

static Ticks ticks_of(const PlotAxis *axis, double length, const Style *style) {
    return ticks_choose((Ruler){axis->range, length, style->font_size, axis->side == SIDE_BOTTOM});
}

static Label label_of(const PlotAxis *axis, double length, const Style *style) {
    return (Label){.text = axis->label, .size = style->font_size, .room = length};
}

// A line's box has air above it already.
static double numbers_start(const PlotAxis *axis, const Style *style) {
    return style_rule(style) + (MAJOR_TICK + (axis->side == SIDE_BOTTOM ? 0.1 : 0.28)) * style->font_size;
}

static double numbers_end(const PlotAxis *axis, const Ticks *ticks, const Style *style) {
    double em = style->font_size;
    double depth = axis->side == SIDE_BOTTOM
                       ? LINE_HEIGHT * em
                       : fmax(ticks->widest, style->steady ? STEADY_NUMBER_WIDTH * em : 0);
    return numbers_start(axis, style) + (axis->hide_numbers ? 0 : depth);
}

static double label_start(const PlotAxis *axis, const Ticks *ticks, const Style *style) {
    return numbers_end(axis, ticks, style) +
           (axis->side == SIDE_BOTTOM ? 0.4 : 1) * LABEL_GAP * style->font_size;
}

AxisRoom axis_room(const PlotAxis *axis, double length, const Style *style) {
    Ticks ticks = ticks_of(axis, length, style);
    double em = style->font_size, label = text_measure(label_of(axis, length, style)).height;
    AxisRoom room = {.depth = label > 0 ? label_start(axis, &ticks, style) + label
                                        : numbers_end(axis, &ticks, style)};
    bool across = axis->side == SIDE_BOTTOM;
    room.before = room.after = !across         ? LINE_HEIGHT * em / 2
                               : style->steady ? STEADY_NUMBER_WIDTH * em / 2
                                               : 0;
    for (int i = 0; across && !axis->hide_numbers && i < ticks.count; i++) {
        room.before = fmax(room.before, ticks.width[i] / 2 - ticks.at[i]);
        room.after = fmax(room.after, ticks.width[i] / 2 - (length - ticks.at[i]));
    }
    return room;
}

// The point that is `along` the side from its start and `out` from it.
static Anchor place(Side side, Rect area, double along, double out) {
    if (side == SIDE_BOTTOM)
        return (Anchor){.x = area.x + along, .y = area.y + area.height + out};
    return (Anchor){.x = side == SIDE_LEFT ? area.x - out : area.x + area.width + out,
                    .y = area.y + area.height - along};
}

// A tick at either end continues the frame.
static void add_tick(cairo_t *cr, Side side, Rect area, double along, double size, const Style *style) {
    double rule = style_rule(style), length = side == SIDE_BOTTOM ? area.width : area.height;
    double start = along < rule / 4            ? -rule
                   : along > length - rule / 4 ? length
                                               : style_snap(style, along - rule / 2);
    Anchor from = place(side, area, start, rule / 2);
    Anchor to = place(side, area, start + rule, rule + style_snap(style, size * style->font_size));
    cairo_rectangle(cr, fmin(from.x, to.x), fmin(from.y, to.y), fabs(to.x - from.x), fabs(to.y - from.y));
}

void axis_draw(cairo_t *cr, const PlotAxis *axis, Rect area, const Style *style) {
    Side side = axis->side;
    double length = side == SIDE_BOTTOM ? area.width : area.height;
    Ticks ticks = ticks_of(axis, length, style);
    for (int i = 0; i < ticks.minor_count; i++)
        add_tick(cr, side, area, ticks.minor_at[i], MINOR_TICK, style);
    for (int i = 0; i < ticks.count; i++)
        add_tick(cr, side, area, ticks.at[i], MAJOR_TICK, style);
    cairo_fill(cr);

    for (int i = 0; !axis->hide_numbers && i < ticks.count; i++) {
        Anchor anchor = place(side, area, ticks.at[i], numbers_start(axis, style));
        anchor.along = side == SIDE_BOTTOM ? 0.5 : side == SIDE_LEFT;
        anchor.across = side == SIDE_BOTTOM ? 0 : 0.5;
        text_draw(cr, (Label){.text = ticks.label[i].text, .size = style->font_size}, anchor);
    }
    Label label = label_of(axis, length, style);
    Style close =
        *style; // a colour bar's spare room lies beyond its label, which must not read as a neighbour's
    close.steady &= side != SIDE_RIGHT;
    double start = fmax(label_start(axis, &ticks, &close), axis->label_end - text_measure(label).height);
    Anchor anchor = place(side, area, length / 2, start);
    anchor.along = 0.5;
    anchor.across = side == SIDE_LEFT;
    anchor.upwards = side != SIDE_BOTTOM;
    text_draw(cr, label, anchor);
}

static Rect bar_beside(Rect area, const Style *style) {
    double em = style->font_size;
    return (Rect){area.x + area.width + style_snap(style, BAR_GAP * em), area.y,
                  fmax(style_snap(style, BAR_WIDTH * em), style->pixel), area.height};
}

AxisRoom colorbar_room(const ColorScale *colors, const char *label, double height, const Style *style) {
    AxisRoom room =
        axis_room(&(PlotAxis){.side = SIDE_RIGHT, .range = colors->range, .label = label}, height, style);
    Rect bar = bar_beside((Rect){0}, style);
    room.depth += bar.x + bar.width;
    return room;
}

// The image is many pixels wide, since some viewers fade a pixel towards an image's edge.
static void paint_bar(cairo_t *cr, const ColorScale *colors, Rect bar) {
    enum { WIDTH = 32 };
    uint32_t table[COLOR_LEVELS];
    color_scale_table(colors, table);
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_RGB24, WIDTH, COLOR_LEVELS);
    uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image);
    for (int i = 0; pixels && i < WIDTH * COLOR_LEVELS; i++)
        pixels[i] = table[COLOR_LEVELS - 1 - i / WIDTH];
    cairo_surface_mark_dirty(image);
    paint_sharp(cr, image, bar);
    cairo_surface_destroy(image);
}

// A point on an end of the bar says that some values lie past it.
static void draw_point(cairo_t *cr, const ColorScale *colors, int end, Rect bar, const Style *style) {
    uint32_t table[COLOR_LEVELS];
    color_scale_table(colors, table);
    double rule = style_rule(style), base = end ? bar.y - rule / 2 : bar.y + bar.height + rule / 2;
    cairo_save(cr);
    cairo_move_to(cr, bar.x - rule / 2, base);
    cairo_line_to(cr, bar.x + bar.width / 2, base + (end ? -1 : 1) * POINT_HEIGHT * style->font_size);
    cairo_line_to(cr, bar.x + bar.width + rule / 2, base);
    set_color(cr, color_of_rgb(table[color_level(end)]), 1);
    cairo_fill_preserve(cr);
    set_color(cr, theme_ink(style->theme), 1);
    cairo_set_line_width(cr, rule);
    cairo_stroke(cr);
    cairo_restore(cr);
}

void colorbar_draw(cairo_t *cr, const ColorScale *colors, const char *label, Rect area, const Style *style) {
    Rect bar = bar_beside(area, style);
    paint_bar(cr, colors, bar);
    for (int end = 0; end < 2; end++)
        if (color_scale_overflows(colors, end))
            draw_point(cr, colors, end, bar, style);
    fill_outline(cr, bar, style_rule(style));
    axis_draw(cr, &(PlotAxis){.side = SIDE_RIGHT, .range = colors->range, .label = label}, bar, style);
}
