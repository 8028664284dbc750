// The panels of a scene's figure.
#pragma once

#include "sim/scene/scene.h"

typedef struct {
    int count;
    Panel panel[MAX_PANELS];
} PanelList;

// Those of view.panels, less any that need data whose file is gone. With none, the map alone, or where the
// scene meets its data also the data, the residual and a cut.
PanelList panels_of_scene(const Scene *scene);
bool scene_has_panel(const Scene *scene, Panel panel);

// The scene's range and scale are those of its map. A cut keeps the scale, but shows all of its curve.
View view_of_panel(const Scene *scene, Panel panel, bool with_data);
