#include "render/controls/readout.h"

#include <math.h>

#include "render/figure/labels.h"

void append_position(GString *text, const Scene *scene, const Grid *grid, const double at[2],
                     uint32_t index[2], char *(*spell)(const char *label)) {
    for (int axis = AXIS_X; axis <= AXIS_Y && grid_has_axis(grid, axis); axis++) {
        const GridAxis *along = &grid->axis[axis];
        index[axis] = grid_nearest(along, at[axis]);
        g_autofree char *label = label_of_position(scene, along, along->at[index[axis]]);
        g_autofree char *plain = spell(label);
        g_string_append_printf(text, "%s%s", axis == AXIS_Y ? ",  " : "", plain);
    }
}

void append_value(GString *text, double value, double error) {
    if (error > 1e-7 && error < 1e3) { // two digits of the error, and the value to the same place
        int decimals = MAX(1 - (int)floor(log10(error)), 0);
        g_string_append_printf(text, "%.*f ± %.*f", decimals, value, decimals, error);
    } else {
        g_string_append_printf(text, "%.4g", value);
        if (!isnan(error))
            g_string_append_printf(text, " ± %.2g", error);
    }
}
