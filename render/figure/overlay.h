// Lines and marks over a plot's data, clipped to its area. On a map they show against any colour.
#pragma once

#include "render/figure/plot.h"
#include "sim/scene/scene.h"

// The guides that the scene's view asks for: ε = nω and A = |ε|. The plot's axes are the grid's x and, if it
// has one, y; `frame` is the index along the scene's z.
void overlay_guides(cairo_t *cr, const Plot *plot, const Scene *scene, const Grid *grid, uint32_t frame);

enum { PROBE_COLOR = 1 }; // of theme_series, for its marks and its cuts

typedef struct {
    double x, y;
    bool cut_x,
        cut_y;  // strokes at both ends of the row at y, and of the column at x; a line would hide a stripe
    bool point; // a ring
} ProbeMarks;

void overlay_probe(cairo_t *cr, const Plot *plot, ProbeMarks marks);

// Short strokes down from the top at each x, such as a trajectory's jumps, in a colour of theme_series.
void overlay_events(cairo_t *cr, const Plot *plot, const double *x, size_t count, int color);
