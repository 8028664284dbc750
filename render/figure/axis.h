// The ticks, numbers and label along one side of a rectangle, and the colour bar, which is such a side too.
#pragma once

#include "render/figure/colormap.h"
#include "render/figure/style.h"

typedef enum { SIDE_BOTTOM, SIDE_LEFT, SIDE_RIGHT } Side;

typedef struct {
    Side side;
    Range range;
    const char *label;
    bool hide_numbers;
    double label_end; // how far out the label should reach, to line up with others; 0 for close by
} PlotAxis;

typedef struct {
    double depth;         // outwards from the side
    double before, after; // how far numbers stick out past the range's `from` and `to`
} AxisRoom;

AxisRoom axis_room(const PlotAxis *axis, double length, const Style *style);
// In the current colour.
void axis_draw(cairo_t *cr, const PlotAxis *axis, Rect area, const Style *style);

// The bar stands to the right of `area`, and is as high.
AxisRoom colorbar_room(const ColorScale *colors, const char *label, double height, const Style *style);
void colorbar_draw(cairo_t *cr, const ColorScale *colors, const char *label, Rect area, const Style *style);
