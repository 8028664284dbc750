// A frame of values as a picture.
#pragma once

#include "render/figure/colormap.h"
#include "render/figure/style.h"

// Fills the area, with the first row at the bottom. Cells have sharp edges; where several fall in one pixel,
// it takes the colour of their mean. For vectors the image has whole cells, repeated up to about one pixel a
// unit of user space so that a viewer that smooths images does not blur them. Along a listed axis it
// has a fixed, large number of pixels.
bool map_paint(cairo_t *cr, const Grid *grid, const double *values, const ColorScale *colors, Rect area,
               const Style *style, Error *error);

// Stretches an image over the area with no smoothing.
void paint_sharp(cairo_t *cr, cairo_surface_t *image, Rect area);
