// Finds a scene's text: in a file or a pipe, inside a figure or a result, or in the gallery.
#pragma once

#include "sim/scene/scene.h"

// `source` is "-", a file (a scene, or a result or figure that qfringe wrote), or else a gallery name.
const Scene *scene_load(const char *source, Edits edits, Error *error);
