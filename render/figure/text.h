// Labels. Text appears as typed, except between two $, where a small part of TeX is understood (see tex.h).
// Each thread keeps the labels that it has laid out, so drawing one again is cheap.
#pragma once

#include <cairo.h>
#include <stdbool.h>

#define LINE_HEIGHT 1.2

typedef struct {
    const char *text; // UTF-8; NULL or "" takes no room
    double size;      // of the font
    double room;      // a longer label is wrapped and then shrunk to this width; 0 for no limit
    bool bold;
} Label;

typedef struct {
    double width, height;
} TextSize;

// Which point of the label's box is put at (x, y): 0 is its left or top as it is read, 0.5 the middle, 1 the
// end.
typedef struct {
    double x, y;
    double along, across;
    bool upwards; // turned to read from bottom to top
} Anchor;

// The box of a plain line is LINE_HEIGHT times the font's size, with digits in its middle.
TextSize text_measure(Label label);
// In the current colour.
void text_draw(cairo_t *cr, Label label, Anchor anchor);
