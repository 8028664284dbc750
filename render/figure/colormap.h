// From values to colours.
#pragma once

#include "render/figure/range.h"
#include "sim/scene/view.h"

enum { COLOR_LEVELS = 256 };

typedef struct {
    Colormap colormap;
    bool reversed;
    Range range;
    Bounds values; // that it colours; all zero where they are not known
} ColorScale;

// The rule of `view.range`: the view's own range if it has one, else that of the values, which for the
// diverging map is made symmetric about zero.
ColorScale color_scale_of_view(const View *view, Bounds values);

// Whether some values lie past the range's `from` (end 0) or `to` (end 1), by enough to deserve another
// colour.
bool color_scale_overflows(const ColorScale *scale, int end);

// The colours, as 0xFFRRGGBB, of equal parts of the range from its `from` to its `to`: a value takes entry
// floor(COLOR_LEVELS * range_fraction), clamped. Reversal, and the diverging map's centre at zero, are in it.
void color_scale_table(const ColorScale *scale, uint32_t table[COLOR_LEVELS]);

static inline int color_level(double fraction) {
    return fraction >= 1 ? COLOR_LEVELS - 1 : fraction > 0 ? (int)(fraction * COLOR_LEVELS) : 0;
}
