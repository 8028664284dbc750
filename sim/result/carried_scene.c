// The scene inside a result or a figure.
#include <glib.h>
#include <string.h>

#include "sim/result/result_data.h"
#include "sim/result/result_file.h"

#define STAMP_FAMILY "qfringe-scene-"
#define STAMP STAMP_FAMILY "1:"

static bool has_at(const char *bytes, size_t size, size_t offset, const char *word) {
    return size >= offset + strlen(word) && memcmp(bytes + offset, word, strlen(word)) == 0;
}

static bool is_archive(const char *start, size_t size) {
    return has_at(start, size, 0, "PK\3\4") || has_at(start, size, 0, "PK\5\6");
}

bool result_file_recognise(const void *start, size_t size) {
    static const char *const figures[] = {"\x89PNG", "%PDF", "GIF8", "<", "\xEF\xBB\xBF<"};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (has_at(start, size, 0, figures[i]))
            return true;
    return is_archive(start, size) || (has_at(start, size, 4, "ftyp") && *(const char *)start == 0);
}

char *result_file_scene_stamp(const Scene *scene) {
    g_autofree char *json = scene_to_json(scene);
    g_autofree char *encoded = g_base64_encode((const guchar *)json, strlen(json));
    return g_strconcat(STAMP, encoded, "\n", NULL);
}

const Scene *result_scene_to_carry(const Result *result, const Scene *scene, Error *error) {
    static const char *const edits[] = {"view.value_label=null", "view.colormap=null", "view.range=auto"};
    return result->derived ? scene_edit(scene, (Edits){.text = edits, .count = COUNT_OF(edits)}, error)
                           : scene_retain(scene);
}

static bool is_base64(char c) {
    return g_ascii_isalnum(c) || c == '+' || c == '/' || c == '=';
}

// NULL unless the stamp is whole.
static char *decode_stamp(const char *start, const char *end_of_file) {
    const char *end = start;
    while (end < end_of_file && is_base64(*end))
        end++;
    if (end == start || end == end_of_file || (end - start) % 4)
        return NULL;
    g_autofree char *text = g_strndup(start, (size_t)(end - start));
    gsize size;
    g_base64_decode_inplace(text, &size);
    text[size] = 0;
    return g_utf8_validate_len(text, size, NULL) ? g_steal_pointer(&text) : NULL;
}

static char *scene_in_figure(const char *path, const char *bytes, size_t size, Error *error) {
    const char *stamp = size ? memmem(bytes, size, STAMP, strlen(STAMP)) : NULL;
    char *text = stamp ? decode_stamp(stamp + strlen(STAMP), bytes + size) : NULL;
    if (text)
        return text;
    if (stamp)
        error_set(error, STATUS_BAD_INPUT, "%s: the scene inside this figure is damaged or cut short", path);
    else if (size && memmem(bytes, size, STAMP_FAMILY, strlen(STAMP_FAMILY)))
        error_set(error, STATUS_BAD_INPUT, "%s holds a scene in a newer form; upgrade qfringe", path);
    else
        error_set(error, STATUS_BAD_INPUT,
                  "%s holds no scene: qfringe did not write it, or another program has saved it since", path);
    return NULL;
}

static char *scene_in_archive(const char *path, Error *error) {
    Archive archive;
    if (!archive_open(path, &archive, error))
        return NULL;
    char *text = g_steal_pointer(&archive.scene_text);
    archive_close(&archive);
    return text;
}

char *result_file_scene_text(const char *path, Error *error) {
    g_autoptr(GError) cause = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &cause);
    if (!file) {
        error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, cause->message);
        return NULL;
    }
    const char *bytes = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    return is_archive(bytes, size) ? scene_in_archive(path, error)
                                   : scene_in_figure(path, bytes, size, error);
}

static const Scene *edit_kept_scene(const Archive *archive, const char *name, Edits edits, Error *error) {
    const Scene *kept = archive_scene_with_data(archive, error);
    const Scene *scene = kept ? scene_edit(kept, edits, error) : NULL;
    if (kept && !scene)
        error_prefix(error, "%s with --set", name);
    scene_release(kept);
    return scene;
}

const Scene *result_file_scene(const char *path, const char *name, Edits edits, Error *error) {
    Archive archive;
    Error no_archive;
    if (archive_open(path, &archive, &no_archive)) {
        const Scene *scene =
            archive_keeps_data(&archive)
                ? edit_kept_scene(&archive, name, edits, error)
                : scene_parse(archive.scene_text, strlen(archive.scene_text), name, edits, error);
        archive_close(&archive);
        return scene;
    }
    g_autofree char *text = result_file_scene_text(path, error);
    return text ? scene_parse(text, strlen(text), name, edits, error) : NULL;
}
