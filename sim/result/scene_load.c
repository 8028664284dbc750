#include "sim/result/scene_load.h"

#include <errno.h>
#include <glib.h>
#include <stdio.h>
#include <string.h>

#include "sim/result/output.h"
#include "sim/result/result_file.h"
#include "sim/scene/gallery.h"
#include "sim/text/json.h"
#include "sim/text/names.h"

// Reads to just past a scene's limit. `path` opens the same file again, for a result or a figure.
static const Scene *load_stream(FILE *file, const char *path, const char *name, Edits edits, Error *error) {
    g_autofree char *bytes = g_malloc(MAX_SCENE_BYTES + 1);
    size_t size = fread(bytes, 1, MAX_SCENE_BYTES + 1, file);
    if (ferror(file))
        return error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", name, g_strerror(errno)), NULL;
    if (!result_file_recognise(bytes, size))
        return scene_parse(bytes, size, name, edits, error);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: a result or a figure cannot come through a pipe; name its file", name),
               NULL;
    return result_file_scene(path, name, edits, error);
}

static bool refuse_source(const char *source, int cause, Error *error) {
    if (cause != ENOENT)
        return error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", source, g_strerror(cause));
    return error_set(error, STATUS_BAD_INPUT, "%s: no such file, and %s", source,
                     gallery_refusal(source).text);
}

// For a file that gave no scene.
static void point_to_data(const char *source, Error *error) {
    static const char *const tables[] = {".csv", ".tsv", ".dat", ".npy", ".mat", ".h5", ".hdf5", ".nc", NULL};
    const char *ending = output_ending(source);
    if (g_ascii_strcasecmp(ending, ".txt") == 0) { // which may as well be a scene with a fault
        Error fault = *error;
        error_set(error, fault.status, "%s. If it is a measurement, use qfringe data", fault.message);
    } else if (*ending && name_index(tables, ending) >= 0) {
        error_set(error, STATUS_BAD_INPUT,
                  "%s is not a scene. To list or draw a measurement, use qfringe data %s; to compare it with "
                  "theory, name it as a scene's data.file",
                  source, source);
    }
}

const Scene *scene_load(const char *source, Edits edits, Error *error) {
    if (strcmp(source, "-") == 0)
        return load_stream(stdin, "/dev/stdin", "standard input", edits, error);
    bool folder = g_file_test(source, G_FILE_TEST_IS_DIR);
    FILE *file = folder ? NULL : fopen(source, "rbe");
    if (file) {
        DataSource beside = edits.data ? *edits.data : (DataSource){0};
        beside.scene_file = source;
        edits.data = edits.data ? &beside : NULL;
        const Scene *scene = load_stream(file, source, source, edits, error);
        fclose(file);
        if (!scene)
            point_to_data(source, error);
        return scene;
    }
    int cause = folder ? EISDIR : errno;
    int index = cause == ENOENT || folder ? gallery_find(source) : -1;
    if (index < 0)
        return refuse_source(source, cause, error), NULL;
    GalleryScene scene = gallery_scene((size_t)index);
    return scene_parse(scene.text, scene.size, scene.name, edits, error);
}
