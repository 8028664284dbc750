// What the pointer reads out.
#pragma once

#include <glib.h>

#include "sim/scene/scene.h"

// Of the point that is nearest to `at`, such as "ε = 1.00,  A = 3.60". It sets that point's index along each
// axis that there is. `spell` is tex_to_plain or tex_to_scripts.
void append_position(GString *text, const Scene *scene, const Grid *grid, const double at[2],
                     uint32_t index[2], char *(*spell)(const char *label));
// Such as "0.312 ± 0.021"; `error` is NaN for none.
void append_value(GString *text, double value, double error);
