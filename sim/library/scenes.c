// Scenes and the gallery.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/library/library.h"
#include "sim/scene/gallery.h"

qf_scene *scene_hand_out(const Scene *scene, Error *error) {
    if (!scene)
        return NULL;
    qf_scene *handed = malloc(sizeof *handed);
    char *json = scene_to_json(scene);
    if (handed && json) {
        *handed = (qf_scene){scene, json};
        return handed;
    }
    free(handed), free(json), scene_release(scene);
    return error_out_of_memory(error), NULL;
}

static Edits edits_of(const char *const *edits, unsigned flags) {
    Edits listed = {.text = edits, .may_set_swept = flags & QF_MAY_SET_SWEPT};
    while (edits && edits[listed.count])
        listed.count++;
    return listed;
}

static bool copy_axis(const double *at, int a, Measured *map, Error *error) {
    GridAxis *axis = &map->grid.axis[a];
    if (!check_given(at, phrase("the data's %s", axis_key(a)).text, error))
        return false;
    snprintf(axis->name, sizeof axis->name, "%s", axis_key(a));
    for (uint32_t i = 0; i < axis->points; i++)
        if (!isfinite(axis->at[i] = at[i]) || (i > 0 && at[i] <= at[i - 1]))
            return error_set(error, STATUS_BAD_INPUT,
                             "the data's %s[%u] is %s, but the axis must be finite and rise strictly",
                             axis_key(a), i, number_phrase(at[i]).text);
    return true;
}

static bool copy_data(const qf_data *data, Measured *map, Error *error) {
    if (!check_given(data->values, "the data's values", error) ||
        !measured_create(map, data->columns, data->rows, data->imaginary != NULL, error) ||
        !copy_axis(data->x, AXIS_X, map, error) ||
        (data->rows > 0 && !copy_axis(data->y, AXIS_Y, map, error)))
        return false;
    snprintf(map->name, sizeof map->name, "value");
    for (size_t i = 0; i < measured_points(map); i++) {
        if (!isfinite(data->values[i]) || (data->imaginary && !isfinite(data->imaginary[i])))
            continue;
        map->real[i] = data->values[i];
        if (data->imaginary)
            map->imaginary[i] = data->imaginary[i];
    }
    return true;
}

qf_scene *qf_scene_parse_with_data(const char *json, size_t size, const char *name, const char *const *edits,
                                   unsigned flags, const qf_data *data, qf_error *error) {
    Call call = call_begin();
    Measured map = {0};
    Edits listed = edits_of(edits, flags);
    listed.data = data ? &(DataSource){.map = &map} : NULL;
    qf_scene *scene = NULL;
    if (flags & ~(unsigned)QF_MAY_SET_SWEPT)
        error_set(&call.error, STATUS_BAD_INPUT, "the flags %#x are unknown to this libqfringe; upgrade it",
                  flags);
    else if (check_given(json, "json", &call.error) && (!data || copy_data(data, &map, &call.error)))
        scene =
            scene_hand_out(scene_parse(json, size, name ? name : "scene", listed, &call.error), &call.error);
    measured_free(&map);
    call_end(&call, scene, error);
    return scene;
}

qf_scene *qf_scene_parse(const char *json, size_t size, const char *name, const char *const *edits,
                         unsigned flags, qf_error *error) {
    return qf_scene_parse_with_data(json, size, name, edits, flags, NULL, error);
}

// A source of data that notes what it is asked for, and then ends the reading.
static _Thread_local qf_data_file *asked_for;

static char *find_as_named(const DataSource *source, const char *file, Warnings *notices) {
    (void)source, (void)notices;
    return strdup(file);
}

static bool note_request(const char *path, DataChoice choice, Measured *map, Warnings *notices,
                         Error *error) {
    (void)map, (void)notices;
    snprintf(asked_for->file, sizeof asked_for->file, "%s", path);
    snprintf(asked_for->x, sizeof asked_for->x, "%s", choice.x ? choice.x : "");
    snprintf(asked_for->y, sizeof asked_for->y, "%s", choice.y ? choice.y : "");
    snprintf(asked_for->value, sizeof asked_for->value, "%s", choice.value ? choice.value : "");
    return error_set(error, STATUS_INTERRUPTED, "the data is needed");
}

int qf_scene_data_file(const char *json, size_t size, const char *const *edits, qf_data_file *named) {
    if (!json || !(asked_for = named))
        return 0;
    Call call = call_begin();
    Edits listed = edits_of(edits, QF_MAY_SET_SWEPT);
    listed.data = &(DataSource){.find = find_as_named, .read = note_request};
    const Scene *scene = scene_parse(json, size, "scene", listed, &call.error);
    bool needs_data = call_end(&call, scene, NULL) == QF_CANCELLED;
    scene_release(scene);
    return needs_data;
}

void qf_scene_free(qf_scene *scene) {
    if (!scene)
        return;
    scene_release(scene->scene);
    free(scene->json);
    free(scene);
}

const char *qf_scene_json(const qf_scene *scene) {
    return scene->json;
}

const char *qf_scene_warning(const qf_scene *scene, size_t index) {
    const char *const *warning = scene->scene->warnings;
    for (; *warning && index > 0; index--)
        warning++;
    return *warning;
}

const char *qf_gallery_name(size_t index) {
    return gallery_scene(index).name;
}

const char *qf_gallery_json(const char *name, qf_error *error) {
    Call call = call_begin();
    int index = name ? gallery_find(name) : -1;
    if (index < 0 && check_given(name, "name", &call.error))
        error_set(&call.error, STATUS_BAD_INPUT, "%s", gallery_refusal(name).text);
    return call_end(&call, index >= 0, error) == QF_OK ? gallery_scene((size_t)index).text : NULL;
}
