// A figure's size, from what its view says and what suits its panels.
#pragma once

#include "kernels/error.h"
#include "sim/scene/view.h"

typedef enum { MEDIUM_PIXELS, MEDIUM_VECTORS, MEDIUM_MOVIE } Medium;

typedef struct {
    int panels;
    bool stacked;      // they are strips that share their x axis
    uint32_t cells[2]; // along x and y where the figure is one map, else 0
} PageContent;

// Lengths are in dots, which are whole but for vectors, and even for a movie.
typedef struct {
    double width, height, font_size;
    double dpi;
    int columns;
    Medium medium;
} Page;

// Makes the longer side so many dots, and the rest in proportion.
void page_scale_to(Page *page, double side);

// Refuses a size that is too small to draw on or too large to make.
bool page_plan(const View *view, PageContent content, Medium medium, Page *page, Error *error);
