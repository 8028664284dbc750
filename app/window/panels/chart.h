// What the panels with plots share.
#pragma once

#include "app/window/panels/panels.h"
#include "render/controls/motion_plots.h"

// For theme_series, wherever measured points lie over a curve.
enum { THEORY_COLOUR = 1, DATA_COLOUR = 0 };

// Whether the chart must be drawn again. `subject` describes all that it shows, apart from the style.
bool chart_is_stale(const Ui *ui, Chart *chart, Rect place, const char *subject);
// For a chart of the probe's motion, and nothing else.
bool motion_chart_is_stale(const Desk *desk, Chart *chart, Rect place);
// Adds a range to a subject.
void describe_range(GString *subject, Range range);
Style chart_style(const Ui *ui, const Chart *chart, bool pans);
// Lays the plot out and draws it. One that `pans` keeps its place whatever its ticks say. The caller may add
// to the drawing, and ends with canvas_end.
cairo_t *chart_draw(const Ui *ui, Chart *chart, const PlotSpec *spec, bool pans);
// The same start, for one of the motion's plots.
PlotPaper chart_paper(const Ui *ui, Chart *chart);
void canvas_show(const Canvas *canvas);

// The scene's own label for an axis of the main map, or the default one. For g_free.
char *slot_axis_label(const Session *session, int slot, int axis);

typedef struct {
    const char *name;
    Rgba colour;
    bool dashed;
} LegendEntry;

// A small panel's title and legend, off the top of its place.
void caption(Ui *ui, Rect *place, const char *title, const LegendEntry *legend, int count);
Rgba series_colour(const Ui *ui, int index);

// A line from bottom to top, where x is in view.
void mark_x(Ui *ui, const Plot *plot, double x);
void mark_point(Ui *ui, const Plot *plot, double x, double y, double radius, Rgba colour);
