// One plot: its frame, ticks, labels, colour bar, curves and legend, for files and for the screen alike.
//
//   Plot plot = plot_layout(&spec, rectangle, style);
//   ...a map's image in plot.area, then anything from overlay.h...
//   plot_draw(cr, &plot);
//
// Nothing here paints a background.
#pragma once

#include "render/figure/colormap.h"
#include "render/figure/style.h"

typedef struct {
    const double *x, *y; // a value that is not finite leaves a gap
    const double *error; // a band this far to each side, or NULL
    size_t count;
    const char *name; // for the legend, or NULL
    int color;        // for theme_series
    bool dashed;
} Series;

// Any label may be NULL. What it points to must outlast the Plot.
typedef struct {
    Range x, y;
    const char *x_label, *y_label;
    const char *tag, *title;  // above the plot: such as "(a)" at the left, and a title in the middle
    const ColorScale *colors; // for a colour bar, or NULL
    const char *color_label;
    const Series *series;
    int series_count;
    bool hide_x_ticks; // leave out the numbers, as where the plot below has the same axis
} PlotSpec;

typedef struct {
    double left, right, top, bottom;
} Margins;

typedef struct {
    PlotSpec spec;
    Style style; // its font is smaller than was asked for where the rectangle is too small
    Rect outer;  // nothing is drawn outside it
    Rect area;   // where the data go, on whole pixels; the frame lies just outside
} Plot;

Plot plot_layout(const PlotSpec *spec, Rect outer, Style style);
void plot_draw(cairo_t *cr, const Plot *plot);

// The two halves of plot_layout, for plots that must line up: the room that the labels need, and the plot
// within margins that are at least that.
Margins plot_margins(const PlotSpec *spec, Rect outer, Style style);
Plot plot_within(const PlotSpec *spec, Rect outer, Margins margins, Style style);

// From values to positions, and back.
double plot_x(const Plot *plot, double value);
double plot_y(const Plot *plot, double value);
double plot_value_x(const Plot *plot, double position);
double plot_value_y(const Plot *plot, double position);

// Adds the series' values and bands to the bounds.
void bounds_include_series(Bounds *bounds, const Series *series);
// A range for curves with these bounds, with a little air above and below.
Range range_for_curves(Bounds bounds, bool logarithmic);
