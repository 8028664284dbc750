// What the .npz files of results and of traces share: `scene` and `info`, both JSON text.
#pragma once

#include <cJSON.h>

#include "sim/result/npz.h"
#include "sim/scene/scene.h"

// With the format, the program's version and the error estimate.
cJSON *archive_info_create(double error_estimate);
// Takes over `info`. `entries` has room for two more than `count`.
bool archive_write(const char *path, NpzEntry *entries, size_t count, const Scene *scene, cJSON *info,
                   Pause pause, Error *error);

typedef struct {
    const char *path;
    Npz *npz;
    cJSON *info;
    char *scene_text;
} Archive;

// Refuses a foreign file and a newer format. It needs closing only on success.
bool archive_open(const char *path, Archive *archive, Error *error);
void archive_close(Archive *archive);
const Scene *archive_scene(const Archive *archive, Error *error);
double archive_error_estimate(const Archive *archive);
// The names of a trace's columns, or NULL for a result.
const cJSON *archive_columns(const Archive *archive);
