// Round values along one side of a plot, as many as can be read with ease.
#pragma once

#include "render/figure/numeral.h"
#include "render/figure/range.h"

enum { MAX_MAJOR_TICKS = 16, MAX_MINOR_TICKS = 160 };

typedef struct {
    Range range;
    double length, font_size;
    bool horizontal;
} Ruler;

// Positions are distances from the range's `from`.
typedef struct {
    int count, minor_count;
    double at[MAX_MAJOR_TICKS], minor_at[MAX_MINOR_TICKS];
    Numeral label[MAX_MAJOR_TICKS];
    double width[MAX_MAJOR_TICKS], widest; // of the labels, which never touch
} Ticks;

Ticks ticks_choose(Ruler ruler);
