// Where a scene's measured map comes from. The core opens no file, so its callers lend it the means.
#pragma once

#include "sim/process/measured.h"
#include "sim/text/warnings.h"

// What to take from a file, each by its name or a column's number from 1. NULL leaves it to the reader. A
// complex value may be two names with a comma between them.
typedef struct {
    const char *x, *y, *value;
    char decimal; // '.' or ',', or 0 to work it out
} DataChoice;

typedef struct DataSource {
    // The whole path of `data.file`, for free(), or NULL where there is no such file.
    char *(*find)(const struct DataSource *source, const char *file, Warnings *notices);
    bool (*read)(const char *path, DataChoice choice, Measured *map, Warnings *notices, Error *error);
    const char *scene_file; // that holds the scene, or NULL
    const Measured *map;    // in place of all the above, with or without the key `data`; the scene copies it
} DataSource;
