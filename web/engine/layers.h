// The maps that a page can show of one scene, such as its values and their standard errors.
#pragma once

#include <cJSON.h>

#include "sim/process/process.h"
#include "sim/scene/scene.h"

// For its button; NULL where the scene has no such layer.
const char *layer_name(const Scene *scene, Panel panel);
// Whether it is in the units of the measured data.
bool layer_goes_with_data(const Scene *scene, Panel panel);
bool layer_grid(const Scene *scene, Panel panel, Grid *grid, Error *error);
// The scene's view, less what it says of other values than these.
View layer_view(const Scene *scene, Panel panel);

// Both are for g_free.
char *layer_axis_label(const Scene *scene, Panel panel, const Grid *grid, int axis);
char *layer_value_label(const Scene *scene, Panel panel);
// Adds "x" and "y", where the grid has them.
void reply_layer_axes(cJSON *reply, const Scene *scene, Panel panel, const Grid *grid);

typedef struct {
    Field field;
    double *data; // the measured values at the same points, where the field is the theory for them; or NULL
} LayerValues;

// The layer's values as far as they are computed, on its grid. A warning lasts until the next call.
bool layer_fetch(const Scene *scene, Panel panel, LayerValues *layer, const char **warning, Error *error);
// The same, but with no regard to any data.
bool layer_fetch_theory(const Scene *scene, Panel panel, Field *field, const char **warning, Error *error);
void layer_free(LayerValues *layer);
