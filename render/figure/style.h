// How a plot looks. All lengths in render/figure are in the user space of the cairo_t that is drawn on.
#pragma once

#include <cairo.h>

#include "sim/scene/view.h"

typedef struct {
    double x, y, width, height; // y grows downwards
} Rect;

typedef struct {
    double red, green, blue; // 0 to 1
} Color;

typedef struct {
    Theme theme;
    double font_size; // lines, ticks and gaps are in proportion to it
    double pixel;     // the size of a device's pixel, on which lines are then made to fall; 0 for vectors
    bool steady;      // leave spare room for tick labels, so that the plot stays put while its ranges change
} Style;

// From 0xRRGGBB; higher bits are ignored.
Color color_of_rgb(unsigned rgb);
Color theme_paper(Theme theme);
Color theme_ink(Theme theme);
// Colours for curves, which readers with any common colour blindness can tell apart. They repeat after 8.
Color theme_series(Theme theme, int index);
void set_color(cairo_t *cr, Color color, double opacity);

// The nearest edge of a pixel.
double style_snap(const Style *style, double position);
// The width of frames and ticks: a whole number of pixels.
double style_rule(const Style *style);

// A frame of this width just outside the rectangle, in the current colour.
void fill_outline(cairo_t *cr, Rect inside, double width);
void clip_to(cairo_t *cr, Rect area);
