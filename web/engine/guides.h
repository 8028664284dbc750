// The lines of view.guides.
#pragma once

#include <cJSON.h>

#include "sim/scene/scene.h"

// Adds an item for each guide, with its dashes and its points in the units of the grid's axes.
void reply_guides(cJSON *list, const Scene *scene, const Grid *grid, uint32_t frame);
