#include "app/window/state/document.h"

#include <cJSON.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/fit/fit.h"
#include "sim/result/output.h"
#include "sim/result/scene_load.h"
#include "sim/scene/gallery.h"

enum { MAX_UNDO_STEPS = 200 };

// NULL where there is no such regular file.
static char *version_of_file(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode))
        return NULL;
    return g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                           (intmax_t)file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

static void bind_to_file(Document *document, const char *path, char *version) {
    char *absolute = g_canonicalize_filename(path, NULL);
    g_free(document->name);
    g_free(document->path);
    g_free(document->file_version);
    document->name = g_filename_display_basename(absolute);
    document->path = absolute;
    document->file_version = version;
}

static Document *document_of_scene(const Scene *scene, const char *name, Edits preset) {
    if (!scene)
        return NULL;
    Document *document = g_new(Document, 1);
    *document =
        (Document){.name = g_strdup(name), .preset = preset, .scene = scene, .original = scene_retain(scene)};
    document->fits = g_ptr_array_new_with_free_func((GDestroyNotify)fit_free);
    return document;
}

Document *document_of_text(const char *name, const char *text, size_t size, Edits preset, Error *error) {
    return document_of_scene(scene_parse(text, size, name, preset, error), name, preset);
}

Document *document_of_gallery(size_t index, Edits preset, Error *error) {
    GalleryScene entry = gallery_scene(index);
    return document_of_text(entry.name, entry.text, entry.size, preset, error);
}

Document *document_of_measurement(const Measurement *measurement, Edits preset, Error *error) {
    g_autofree char *name = g_filename_display_basename(measurement->path);
    preset.data = &measured_files;
    const Scene *first = measurement_scene(measurement, NULL, error);
    const Scene *scene = first && preset.count ? scene_edit(first, preset, error) : scene_retain(first);
    scene_release(first);
    Document *document = document_of_scene(scene, name, preset);
    if (document)
        document->is_guess = true;
    return document;
}

Document *document_open(const char *source, Edits preset, Error *error) {
    g_autofree char *version = strcmp(source, "-") == 0 ? NULL : version_of_file(source);
    if (!version && gallery_find(source) >= 0)
        return document_of_gallery((size_t)gallery_find(source), preset, error);
    preset.data = preset.data ? preset.data : &measured_files;
    const Scene *scene = scene_load(source, preset, error);
    preset.data = &measured_files;
    Document *document = document_of_scene(scene, "scene", preset);
    if (document && version) {
        bind_to_file(document, source, g_steal_pointer(&version));
        document->stored = stored_open(document->path);
    }
    return document;
}

static void forget(GQueue *scenes) {
    while (scenes->length)
        scene_release(g_queue_pop_head(scenes));
}

void document_close(Document *document) {
    feed_stop(&document->finished);
    reload_release(document->reload);
    forget(&document->past);
    forget(&document->future);
    scene_release(document->scene);
    scene_release(document->original);
    stored_release(document->stored);
    g_ptr_array_unref(document->fits);
    g_free(document->name);
    g_free(document->path);
    g_free(document->gesture);
    g_free(document->file_version);
    g_free(document->file_problem);
    g_free(document);
}

static bool same_scene(const Scene *a, const Scene *b) {
    if (!plan_equal(a->plan, b->plan))
        return false;
    g_autofree char *first = scene_to_json(a), *second = scene_to_json(b);
    return strcmp(first, second) == 0;
}

// For cJSON_free.
static char *json_without_probe(const Scene *scene) {
    g_autofree char *text = scene_to_json(scene);
    cJSON *json = cJSON_Parse(text), *view = cJSON_GetObjectItem(json, "view");
    cJSON_DeleteItemFromObject(view, "probe");
    if (cJSON_GetArraySize(view) == 0)
        cJSON_DeleteItemFromObject(json, "view");
    char *rest = cJSON_PrintUnformatted(json);
    cJSON_Delete(json);
    return rest;
}

// Pinning a probe is a way of looking, and nothing that the user would mind losing.
static bool is_modified(const Document *document) {
    if (!plan_equal(document->scene->plan, document->original->plan))
        return true;
    char *now = json_without_probe(document->scene), *then = json_without_probe(document->original);
    bool differs = g_strcmp0(now, then) != 0;
    cJSON_free(now);
    cJSON_free(then);
    return differs;
}

void document_end_gesture(Document *document) {
    g_clear_pointer(&document->gesture, g_free);
}

static void advance(Document *document, const Scene *scene, const char *gesture) {
    if (!same_scene(scene, document->scene)) {
        if (gesture && g_strcmp0(gesture, document->gesture) == 0)
            scene_release(document->scene);
        else
            g_queue_push_head(&document->past, (void *)document->scene);
        if (document->past.length > MAX_UNDO_STEPS)
            scene_release(g_queue_pop_tail(&document->past));
        forget(&document->future);
        document->scene = scene_retain(scene);
        g_free(document->gesture);
        document->gesture = g_strdup(gesture);
    }
    document->modified = is_modified(document);
}

bool document_edit(Document *document, const Changes *changes, const char *gesture, Error *error) {
    Edits edits = changes_edits(changes);
    edits.data = &measured_files;
    const Scene *edited = scene_edit(document->scene, edits, error);
    if (!edited)
        return false;
    g_autoptr(Changes) labels = changes_new();
    stored_relabel(document->stored, document->scene, edited, labels);
    const Scene *scene = changes_apply(labels, edited, error);
    scene_release(edited);
    if (!scene)
        return false;
    advance(document, scene, gesture);
    scene_release(scene);
    return true;
}

void document_supersede(Document *document, const Scene *since, const Scene *scene) {
    for (int steps = g_queue_index(&document->past, since); steps >= 0 && document->scene != since; steps--) {
        scene_release(document->scene);
        document->scene = g_queue_pop_head(&document->past);
    }
    advance(document, scene, NULL);
}

static void travel(Document *document, GQueue *from, GQueue *to) {
    if (!from->length)
        return;
    g_queue_push_head(to, (void *)document->scene);
    document->scene = g_queue_pop_head(from);
    document->modified = is_modified(document);
    document_end_gesture(document);
}

void document_undo(Document *document) {
    travel(document, &document->past, &document->future);
}

void document_redo(Document *document) {
    travel(document, &document->future, &document->past);
}

void document_reset(Document *document) {
    advance(document, document->original, NULL);
}

void document_adopt(Document *document, const Scene *scene) {
    scene_retain(scene);
    scene_release(document->original);
    document->original = scene;
    document_reset(document);
}

bool document_save(Document *document, const char *path, Error *error) {
    g_autofree char *text = scene_to_json(document->scene);
    if (!output_write_file(path, text, strlen(text), error))
        return false;
    bind_to_file(document, path, version_of_file(path));
    g_clear_pointer(&document->reload, reload_release); // of what has just been replaced
    g_clear_pointer(&document->file_problem, g_free);
    document->preset = (Edits){.data = &measured_files}; // the file has it now
    document_adopt(document, document->scene);
    return true;
}

void document_look_at_file(Document *document, Runner *runner) {
    g_autofree char *version = document->path ? version_of_file(document->path) : NULL;
    if (!version || g_strcmp0(version, document->file_version) == 0)
        return;
    g_free(document->file_version);
    document->file_version = g_steal_pointer(&version);
    reload_release(document->reload);
    document->reload = reload_start(runner, document->path, document->preset);
}

const Scene *document_finish_reload(Document *document) {
    Error error;
    const Scene *scene = reload_scene(document->reload, &error);
    g_clear_pointer(&document->reload, reload_release);
    g_free(document->file_problem);
    document->file_problem = scene ? NULL : g_strdup(error.message);
    if (!scene)
        return NULL;
    stored_release(document->stored);
    document->stored = stored_open(document->path);
    if (same_scene(scene, document->original))
        g_clear_pointer(&scene, scene_release);
    return scene;
}

char *document_stem(const Document *document) {
    const char *dot = strrchr(document->name, '.');
    return dot && dot != document->name ? g_strndup(document->name, (size_t)(dot - document->name))
                                        : g_strdup(document->name);
}
