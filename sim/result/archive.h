// What the .npz files of results, traces and spectra share: `scene` and `info`, both JSON text.
#pragma once

#include <cJSON.h>

#include "sim/evaluator/contents.h"
#include "sim/result/npz.h"
#include "sim/scene/scene.h"

// Takes over the contents' `info`.
bool archive_write(const char *path, const Contents *contents, const Scene *scene, Pause pause, Error *error);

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
// Whether it is a result that holds its scene's measured data.
bool archive_keeps_data(const Archive *archive);
// Figures place the cells by the scene's axes, so a stored one that differs would be drawn wrongly.
bool archive_check_axis(const Archive *archive, const char *key, const GridAxis *axis, Error *error);

typedef enum { ARCHIVE_SWEEP, ARCHIVE_TRACE, ARCHIVE_SPECTRUM } ArchiveKind;
ArchiveKind archive_kind(const Archive *archive);
// A file that cannot be opened counts as a sweep, whose reader then says why.
ArchiveKind archive_kind_at(const char *path);
