// A plot's curves and their legend.
#pragma once

#include "render/figure/plot.h"

void curves_draw(cairo_t *cr, const Plot *plot);

// The legend stands in rows above the plot, where it can hide nothing. 0 where no series has a name.
double legend_height(const PlotSpec *spec, double width, const Style *style);
void legend_draw(cairo_t *cr, const Plot *plot, double top);
