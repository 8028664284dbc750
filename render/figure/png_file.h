// PNG files with a physical size and a scene, which Cairo's own writer cannot add.
#pragma once

#include <cairo.h>
#include <stdio.h>

#include "sim/scene/scene.h"

// Whole or not at all. The image is CAIRO_FORMAT_RGB24. The scene may be NULL, and the dpi 0.
bool png_file_write(cairo_surface_t *image, const char *path, double dpi, const Scene *scene,
                    const Cancel *cancel, Error *error);
// The same into a stream, for which `name` stands in messages.
bool png_stream_write(cairo_surface_t *image, FILE *stream, const char *name, double dpi, const Scene *scene,
                      const Cancel *cancel, Error *error);
