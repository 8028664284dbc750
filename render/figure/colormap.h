// From values to colours.
#pragma once

#include "render/figure/range.h"
#include "sim/scene/view.h"

enum { COLOR_LEVELS = 256 };

typedef struct {
    Colormap colormap;
    bool reversed;
    Range range;
} ColorScale;

// The rule of `view.range`: the view's own range if it has one, else that of the values, which for the
// diverging map is made symmetric about zero.
ColorScale color_scale_of_view(const View *view, Bounds values);

// The colours, as 0xFFRRGGBB, of equal parts of the range from its `from` to its `to`: a value takes entry
// floor(COLOR_LEVELS * range_fraction), clamped. Reversal, and the diverging map's centre at zero, are in it.
void color_scale_table(const ColorScale *scale, uint32_t table[COLOR_LEVELS]);

static inline int color_level(double fraction) {
    return fraction >= 1 ? COLOR_LEVELS - 1 : fraction > 0 ? (int)(fraction * COLOR_LEVELS) : 0;
}
