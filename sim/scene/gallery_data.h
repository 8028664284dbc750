// The data files of the gallery's scenes, which are compiled in as the scenes are.
#pragma once

#include "sim/assets.h"
#include "sim/process/measured.h"

// The one with this file's name, such as "19-double-dot.csv", or NULL.
const Asset *gallery_data_find(const char *file);
// For the core, which has no reader of users' files. The map needs measured_free.
bool gallery_data_read(const Asset *asset, Measured *map, Error *error);
