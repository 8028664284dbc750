#include "render/figure/style.h"

#include <math.h>

Color color_of_rgb(unsigned rgb) {
    return (Color){(rgb >> 16 & 255) / 255.0, (rgb >> 8 & 255) / 255.0, (rgb & 255) / 255.0};
}

Color theme_paper(Theme theme) {
    return color_of_rgb(theme == THEME_DARK ? 0x16181D : 0xFFFFFF);
}

Color theme_ink(Theme theme) {
    return color_of_rgb(theme == THEME_DARK ? 0xE8EAED : 0x000000);
}

// Masataka Okabe and Kei Ito's palette, with its darker colours lightened for the dark theme.
Color theme_series(Theme theme, int index) {
    enum { COLORS = 8 };
    static const unsigned palette[][COLORS] = {
        [THEME_LIGHT] = {0x0072B2, 0xD55E00, 0x009E73, 0xCC79A7, 0xE69F00, 0x56B4E9, 0x000000, 0x999999},
        [THEME_DARK] = {0x56B4E9, 0xFF8C42, 0x2FCB9E, 0xE39BC4, 0xF0E442, 0x5B7FFF, 0xE8EAED, 0x999999},
    };
    return color_of_rgb(palette[theme][(unsigned)index % COLORS]);
}

void set_color(cairo_t *cr, Color color, double opacity) {
    cairo_set_source_rgba(cr, color.red, color.green, color.blue, opacity);
}

double style_snap(const Style *style, double position) {
    return style->pixel > 0 ? round(position / style->pixel) * style->pixel : position;
}

double style_rule(const Style *style) {
    return fmax(style_snap(style, 0.07 * style->font_size), style->pixel);
}

void fill_outline(cairo_t *cr, Rect inside, double width) {
    cairo_save(cr);
    cairo_set_fill_rule(cr, CAIRO_FILL_RULE_EVEN_ODD);
    cairo_rectangle(cr, inside.x, inside.y, inside.width, inside.height);
    cairo_rectangle(cr, inside.x - width, inside.y - width, inside.width + 2 * width,
                    inside.height + 2 * width);
    cairo_fill(cr);
    cairo_restore(cr);
}

void clip_to(cairo_t *cr, Rect area) {
    cairo_rectangle(cr, area.x, area.y, area.width, area.height);
    cairo_clip(cr);
}
