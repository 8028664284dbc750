#include "render/figure/colormap.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "sim/assets.h"

static const char *const files[] = {
    [COLORMAP_VIRIDIS] = "assets/colormaps/viridis.txt",
    [COLORMAP_MAGMA] = "assets/colormaps/magma.txt",
    [COLORMAP_INFERNO] = "assets/colormaps/inferno.txt",
    [COLORMAP_CIVIDIS] = "assets/colormaps/cividis.txt",
    [COLORMAP_GREY] = "assets/colormaps/grey.txt",
    [COLORMAP_DIVERGING] = "assets/colormaps/diverging.txt",
};

static uint32_t tables[COUNT_OF(files)][COLOR_LEVELS];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

// Each file is lines of credit that start with #, and then RRGGBB for each level.
static void read_tables(void) {
    for (size_t map = 0; map < COUNT_OF(files); map++) {
        char *at = strchr(strrchr(asset_find(files[map])->data, '#'), '\n');
        for (int level = 0; level < COLOR_LEVELS; level++)
            tables[map][level] = 0xFF000000 | (uint32_t)strtoul(at, &at, 16);
    }
}

static Range symmetric(double low, double high) {
    double reach = fmax(fabs(low), fabs(high));
    return range_of_bounds((Bounds){.low = -reach, .high = reach}, false);
}

ColorScale color_scale_of_view(const View *view, Bounds values) {
    ColorScale scale = {view->colormap, view->reversed, range_of_bounds(values, view->logarithmic), values};
    if (view->has_range)
        scale.range = (Range){view->range[0], view->range[1], view->logarithmic};
    else if (view->colormap == COLORMAP_DIVERGING && !view->logarithmic)
        scale.range = symmetric(scale.range.from, scale.range.to);
    return scale;
}

bool color_scale_overflows(const ColorScale *scale, int end) {
    const Bounds values = scale->values;
    if (values.lowest_positive == 0 || values.low > values.high)
        return false;
    double low = range_fraction(scale->range, values.low), high = range_fraction(scale->range, values.high);
    return (end ? fmax(low, high) - 1 : -fmin(low, high)) > 1.0 / COLOR_LEVELS;
}

void color_scale_table(const ColorScale *scale, uint32_t table[COLOR_LEVELS]) {
    pthread_once(&tables_once, read_tables);
    bool centred = scale->colormap == COLORMAP_DIVERGING && !scale->range.logarithmic;
    Range whole = symmetric(scale->range.from, scale->range.to);
    for (int i = 0; i < COLOR_LEVELS; i++) {
        int level =
            centred ? color_level(range_fraction(whole, range_value(scale->range, (i + 0.5) / COLOR_LEVELS)))
                    : i;
        table[i] = tables[scale->colormap][scale->reversed ? COLOR_LEVELS - 1 - level : level];
    }
}
