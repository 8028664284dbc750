// `data`: a measured map, which gives the axes their values. It is read before the rest of the scene.
#pragma once

#include "sim/scene/node.h"
#include "sim/text/warnings.h"

typedef struct SharedMap SharedMap;

// Edits that leave `data` alone share these maps, so that the file is read once.
typedef struct {
    SharedMap *whole, *cropped; // NULL where there is no data, or it is not at hand
    Warnings warnings;          // for the scene to take over
} SceneData;

// Writes the file's whole path and the axes' values into the JSON. `before` and `json_before` belong to the
// scene that is being edited, or are NULL. `data` needs scene_data_clear even if this fails.
bool read_data(cJSON *json, const SceneData *before, const cJSON *json_before, Edits edits, SceneData *data,
               Error *error);
const Measured *scene_data_map(const SceneData *data);
void scene_data_clear(SceneData *data);
