// A scene's measured data as a page carries it: the names, and the values in single precision about their
// mean. The axes' values are in the scene.
#pragma once

#include "sim/scene/scene.h"

void *data_pack(const Measured *data, size_t *size); // for g_free
// The scene that was packed, given its data back. The bytes are aligned as by malloc.
const Scene *scene_with_packed_data(const Scene *scene, const void *bytes, size_t size, Error *error);
