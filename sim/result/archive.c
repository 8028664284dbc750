#include "sim/result/archive.h"

#include <glib.h>
#include <math.h>
#include <string.h>

bool archive_write(const char *path, const Contents *contents, const Scene *scene, Pause pause,
                   Error *error) {
    NpzEntry entries[MAX_NAMED_ARRAYS + 2], *entry = entries;
    for (const NamedArray *array = contents->array; array < contents->array + contents->count;
         array++, entry++) {
        *entry = (NpzEntry){
            array->name, {.type = NUMBER_FLOAT64, .rank = (int)array->rank, .data = array->data}, NULL};
        memcpy(entry->array.shape, array->shape, sizeof array->shape);
    }
    g_autofree char *scene_text = scene_to_json(scene);
    char *info_text = cJSON_PrintUnformatted(contents->info);
    *entry++ = (NpzEntry){.name = "scene", .text = scene_text};
    *entry++ = (NpzEntry){.name = "info", .text = info_text};
    bool written = npz_write(path, entries, (size_t)(entry - entries), pause, error);
    cJSON_free(info_text);
    cJSON_Delete(contents->info);
    return written;
}

static double info_number(const Archive *archive, const char *key) {
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(archive->info, key));
}

static bool read_texts(Archive *archive, Error *error) {
    if (!npz_has(archive->npz, "scene") || !npz_has(archive->npz, "info"))
        return error_set(
            error, STATUS_BAD_INPUT,
            "%s is not a qfringe result: it lacks `scene` or `info`. For a measurement, use qfringe data",
            archive->path);
    g_autofree char *info_text = npz_read_text(archive->npz, "info", error);
    if (!info_text)
        return false;
    archive->info = cJSON_Parse(info_text);
    double format = info_number(archive, "format");
    if (format > RESULT_FORMAT)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has format %g, but this qfringe reads only up to format %d; upgrade qfringe",
                         archive->path, format, RESULT_FORMAT);
    if (format != RESULT_FORMAT)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is damaged or not a qfringe result: its `info` gives no format", archive->path);
    archive->scene_text = npz_read_text(archive->npz, "scene", error);
    return archive->scene_text != NULL;
}

bool archive_open(const char *path, Archive *archive, Error *error) {
    *archive = (Archive){.path = path, .npz = npz_open(path, error)};
    if (archive->npz && read_texts(archive, error))
        return true;
    archive_close(archive);
    return false;
}

void archive_close(Archive *archive) {
    npz_close(archive->npz);
    cJSON_Delete(archive->info);
    g_free(archive->scene_text);
}

const Scene *archive_scene(const Archive *archive, Error *error) {
    return scene_parse(archive->scene_text, strlen(archive->scene_text), archive->path, (Edits){0}, error);
}

double archive_error_estimate(const Archive *archive) {
    return info_number(archive, "error_estimate");
}

const cJSON *archive_columns(const Archive *archive) {
    const cJSON *columns = cJSON_GetObjectItemCaseSensitive(archive->info, "columns");
    return cJSON_IsArray(columns) ? columns : NULL;
}

bool archive_keeps_data(const Archive *archive) {
    return npz_has(archive->npz, "data") && !archive_columns(archive);
}

ArchiveKind archive_kind(const Archive *archive) {
    return archive_columns(archive)                   ? ARCHIVE_TRACE
           : !isnan(info_number(archive, "branches")) ? ARCHIVE_SPECTRUM
                                                      : ARCHIVE_SWEEP;
}

ArchiveKind archive_kind_at(const char *path) {
    Archive archive;
    Error ignored;
    if (!archive_open(path, &archive, &ignored))
        return ARCHIVE_SWEEP;
    ArchiveKind kind = archive_kind(&archive);
    archive_close(&archive);
    return kind;
}

bool archive_check_axis(const Archive *archive, const char *key, const GridAxis *axis, Error *error) {
    g_autofree double *stored = g_new(double, axis->points);
    Array array = {.type = NUMBER_FLOAT64, .rank = 1, .shape = {axis->points}, .data = stored};
    if (!npz_read_into(archive->npz, key, &array, (Pause){0}, error))
        return false;
    double span = fabs(axis->at[axis->points - 1] - axis->at[0]);
    for (uint32_t i = 0; i < axis->points; i++)
        if (!(fabs(stored[i] - axis->at[i]) <= 1e-9 * (span + fabs(axis->at[i]))))
            return error_set(error, STATUS_BAD_INPUT, "%s: array \"%s\" is not the axis that its scene gives",
                             archive->path, key);
    return true;
}
