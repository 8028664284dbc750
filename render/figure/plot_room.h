// How much room a plot needs around its area.
#pragma once

#include "render/figure/plot.h"

typedef struct {
    double left, right, top, bottom;
} Margins;

Margins plot_margins(const PlotSpec *spec, double width, double height, const Style *style);
