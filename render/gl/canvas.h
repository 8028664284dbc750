// A Cairo drawing kept as a texture, and drawn again only when what it shows has changed.
#pragma once

#include <stdbool.h>

#include "render/figure/style.h"
#include "sim/job/runner.h"

enum { CANVAS_PARTS = 4 };

// All zero is an empty one.
typedef struct {
    Rect place;              // on the screen, in whole pixels
    Rect part[CANVAS_PARTS]; // of `place`: where something is drawn
    int part_count;
    unsigned texture;
    cairo_surface_t *surface;
    char *subject;

    // With a runner, a drawing that replaces one in the same place is only recorded, and a task paints it.
    // The old one stays until canvas_collect finds the task done.
    Runner *runner;
    bool has_moved; // since it was last drawn
    Job *job;       // while there is one, it alone may touch the surface
} Canvas;

void canvas_free(Canvas *canvas);

// The text describes all that the drawing depends on. Notes it and the place, and tells whether either is
// new. A new text must wait while a task paints.
bool canvas_is_stale(Canvas *canvas, Rect place, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Starts from a transparent sheet, in the screen's coordinates. `hole`, which may be empty, is left out: it
// is not cleared, uploaded or drawn, which is most of the work for the frame of a large map.
cairo_t *canvas_begin(Canvas *canvas, Rect hole);
void canvas_end(Canvas *canvas, cairo_t *cr);
void canvas_collect(Canvas *canvas);
