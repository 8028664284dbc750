// The scene on show: the teacher's, with the student's edits.
#pragma once

#include <cJSON.h>

#include "render/controls/changes.h"

typedef struct {
    const Scene *original, *scene;
    Changes *edits; // that make the one from the other, with one for each path. The address holds them
    uint32_t frame;
    Panel panel; // which of the scene's maps
} Exhibit;

extern Exhibit exhibit;

// All that the controls and the axes show, as web/src/calls.ts has it.
bool exhibit_describe(cJSON *reply, Error *error);
