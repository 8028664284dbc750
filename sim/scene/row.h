// One row of a sweep, as a scene of its own whose Floquet modes make a spectrum.
#pragma once

#include "sim/scene/scene.h"

// Both keep x, and give the mode `floquet` whatever the scene measures. They refuse a scene with no axis,
// and a model that names t.

// The other axes are as in scene_at_probe.
const Scene *scene_row_at_probe(const Scene *scene, uint32_t frame, Error *error);
// The other axes are as in scene_for_trace. `edits` are those that the scene was read with.
const Scene *scene_for_spectrum(const Scene *scene, Edits edits, Error *error);
