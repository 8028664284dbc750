#include "sim/result/archive.h"

#include <glib.h>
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
