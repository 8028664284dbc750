// One plot: its frame, ticks, labels, colour bar, curves and legend, for files and for the screen alike.
//
//   Plot plot = plot_layout(&spec, rectangle, style);
//   ...a map's image in plot.area, then anything from overlay.h...
//   plot_draw(cr, &plot);
//
// Nothing here paints a background.
#pragma once

#include "render/figure/colormap.h"
#include "render/figure/formula_curves.h"
#include "render/figure/style.h"

typedef struct {
    const double *x, *y; // a value that is not finite leaves a gap
    const double *error; // a band this far to each side, or NULL
    size_t count;
    const char *name; // for the legend, or NULL
    int color;        // for theme_series
    bool dashed;
    bool dots;  // in place of a line
    bool small; // dots, as for many measured points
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
    bool hide_x_numbers; // as where the plot below has the same axis
    bool hide_x_ticks;   // and their numbers
} PlotSpec;

typedef struct {
    PlotSpec spec;
    Style style; // its font is smaller than was asked for where the rectangle is too small
    Rect outer;  // with its labels
    Rect area;   // where the data go, on whole pixels; the frame lies just outside
} Plot;

// Nothing is drawn outside `outer`.
Plot plot_layout(const PlotSpec *spec, Rect outer, Style style);
void plot_draw(cairo_t *cr, const Plot *plot);

// Plots in rows of `columns`, with areas of one size that line up.
typedef struct {
    const PlotSpec *specs;
    int count, columns;
    const char *heading; // above them all, or NULL
    bool one_colorbar;   // the first plot's, as high as all the rows, in place of one for each
    bool bare;           // the areas alone, which fill the rectangle
} PlotGrid;

enum { MAX_PLOTS = 26 };

void plot_grid_layout(const PlotGrid *grid, Rect outer, Style style, Plot *plots);
void plot_grid_draw(cairo_t *cr, const PlotGrid *grid, const Plot *plots);

// From values to positions, and back.
double plot_x(const Plot *plot, double value);
double plot_y(const Plot *plot, double value);
double plot_value_x(const Plot *plot, double position);
double plot_value_y(const Plot *plot, double position);

// Fills in a dashed series for each of the curves, which may be NULL, and returns their number.
int series_of_formulas(const Scene *scene, const FormulaCurves *curves, Series *series);

// Adds the series' values and bands to the bounds.
void bounds_include_series(Bounds *bounds, const Series *series);
// A range for curves with these bounds, with a little air above and below.
Range range_for_curves(Bounds bounds, bool logarithmic);
