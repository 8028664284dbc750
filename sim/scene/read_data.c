#include "sim/scene/read_data.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "sim/scene/edit.h"
#include "sim/scene/gallery_data.h"
#include "sim/scene/keys.h"

struct SharedMap {
    atomic_int references;
    Measured map;
    Warnings notices; // of its reading
};

static SharedMap *share(SharedMap *shared) {
    if (shared)
        atomic_fetch_add(&shared->references, 1);
    return shared;
}

static void release(SharedMap *shared) {
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    measured_free(&shared->map);
    warnings_clear(&shared->notices);
    free(shared);
}

// A copy of the map, or with NULL an empty one.
static bool create(SharedMap **shared, const Measured *map, Error *error) {
    if (!(*shared = calloc(1, sizeof **shared)))
        return error_out_of_memory(error);
    (*shared)->references = 1;
    return !map || measured_copy(map, &(*shared)->map, error);
}

const Measured *scene_data_map(const SceneData *data) {
    return data->cropped ? &data->cropped->map : NULL;
}

void scene_data_clear(SceneData *data) {
    release(data->whole);
    release(data->cropped);
    warnings_clear(&data->warnings);
    *data = (SceneData){0};
}

static bool same_at(const cJSON *a, const cJSON *b, const char *path) {
    a = json_find(a, path);
    b = json_find(b, path);
    return a == b || cJSON_Compare(a, b, true);
}

static bool same_choice(const cJSON *a, const cJSON *b) {
    return same_at(a, b, "data.file") && same_at(a, b, "data.x") && same_at(a, b, "data.y") &&
           same_at(a, b, "data.value") && same_at(a, b, "data.decimal");
}

static bool makes_a_choice(const cJSON *json) {
    return json_find(json, "data.x") || json_find(json, "data.y") || json_find(json, "data.value");
}

static bool any_edit_touches(Edits edits, const char *path) {
    for (size_t i = 0; i < edits.count; i++)
        if (edit_touches(edits.text[i], path))
            return true;
    return false;
}

static const char *choice_text(const cJSON *json, Phrase *room) {
    if (cJSON_IsArray(json))
        *room = phrase("%s,%s", json->child->valuestring, json->child->next->valuestring);
    else if (cJSON_IsNumber(json))
        *room = number_phrase(json->valuedouble);
    else
        return cJSON_GetStringValue(json);
    return room->text;
}

// A scene that was saved has the values of its axes, and so can do without its file.
static bool read_file(const Node *root, Edits edits, SceneData *data, Error *error) {
    const DataSource *source = edits.data;
    Node file = node_member(root, "data.file");
    bool has_axes = json_find(root->json, "sweep.x.values");
    char *path = source ? source->find(source, file.json->valuestring, &data->warnings) : NULL;
    const Asset *built_in =
        path || makes_a_choice(root->json) ? NULL : gallery_data_find(file.json->valuestring);
    if (built_in)
        return create(&data->whole, NULL, error) && gallery_data_read(built_in, &data->whole->map, error);
    if (!source)
        return has_axes || node_fail(&file, error, "cannot be read here; give the axes' values in sweep");
    if (!path && (!has_axes || any_edit_touches(edits, "data.file")))
        return node_refuse(&file, error, "a file that exists, beside the scene or in the working folder");
    if (!path) {
        Error notice;
        error_set(&notice, STATUS_DONE, "the data's file %s is gone, so the theory is shown alone",
                  file.json->valuestring);
        return warnings_add(&data->warnings, notice.message), true;
    }
    Phrase room[3];
    DataChoice choice = {choice_text(json_find(root->json, "data.x"), &room[0]),
                         choice_text(json_find(root->json, "data.y"), &room[1]),
                         choice_text(json_find(root->json, "data.value"), &room[2]), 0};
    const char *decimal = cJSON_GetStringValue(json_find(root->json, "data.decimal"));
    if (decimal)
        choice.decimal = strcmp(decimal, "comma") == 0 ? ',' : '.';
    bool read = create(&data->whole, NULL, error) &&
                (source->read(path, choice, &data->whole->map, &data->whole->notices, error) ||
                 error_prefix(error, "data"));
    json_set(json_find(root->json, "data"), "file", cJSON_CreateString(path));
    free(path);
    return read;
}

static bool crop(const Node *root, SceneData *data, Error *error) {
    const cJSON *limits = json_find(root->json, "data.crop");
    if (!limits || !limits->child)
        return data->cropped = share(data->whole), true;
    if (!create(&data->cropped, &data->whole->map, error))
        return false;
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        const cJSON *ends = json_find(limits, axis_key(a));
        if (ends && !measured_crop(&data->cropped->map, a, ends->child->valuedouble,
                                   ends->child->next->valuedouble, error))
            return error_prefix(error, "data.crop.%s", axis_key(a));
    }
    return true;
}

static bool check_edits(const Node *axis, int a, Edits edits, Error *error) {
    for (size_t i = 0; i < edits.count; i++)
        if (edit_touches(edits.text[i], node_path(axis).text) &&
            !edit_touches(edits.text[i], phrase("%s.parameter", node_path(axis).text).text))
            return node_fail(
                axis, error,
                "takes the data's values; set data.crop.%s instead, or data=null for theory alone",
                axis_key(a));
    return true;
}

static bool give_values(const Node *axis, const GridAxis *measured, Warnings *warnings, Error *error) {
    const Key *key = key_at(node_path(axis).text);
    if (measured->points > (uint32_t)key_member(key, "values")->most)
        return node_fail(axis, error, "would take %u values from the data, but may have %d; set data.crop",
                         measured->points, key_member(key, "values")->most);
    if (json_find(axis->json, "from"))
        warnings_add(
            warnings,
            phrase("%s takes the data's values, in place of its own range", node_path(axis).text).text);
    for (key = key->members; key->name; key++)
        if (key->replaced_by)
            cJSON_DeleteItemFromObject(axis->json, key->name);
    json_set(axis->json, "values", cJSON_CreateDoubleArray(measured->at, (int)measured->points));
    return true;
}

static bool fill_axes(const Node *root, Edits edits, SceneData *data, Error *error) {
    const Grid *grid = &data->cropped->map.grid;
    Node sweep = node_member(root, "sweep");
    for (int a = 0; a < MAX_AXES; a++) {
        Node axis = node_member(&sweep, axis_key(a));
        if (!grid_has_axis(grid, a) && axis.json)
            return node_fail(&axis, error, "cannot go with the data, which has no %s axis", axis_key(a));
        if (!grid_has_axis(grid, a))
            continue;
        if (!cJSON_IsObject(axis.json))
            return node_refuse(&axis, error, "{\"parameter\": ...}, to say what the data's axis %s is",
                               quoted_phrase(grid->axis[a].name).text);
        if (!check_edits(&axis, a, edits, error) ||
            !give_values(&axis, &grid->axis[a], &data->warnings, error))
            return false;
    }
    return true;
}

// For an edit that takes the data away.
static void keep_axes(cJSON *json, const cJSON *json_before) {
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        Phrase path = phrase("sweep.%s", axis_key(a));
        cJSON *axis = json_find(json, path.text),
              *values = json_find(json_find(json_before, path.text), "values");
        if (values && cJSON_IsObject(axis) && !json_find(axis, "values") && !json_find(axis, "from"))
            json_set(axis, "values", cJSON_Duplicate(values, true));
    }
}

bool read_data(cJSON *json, const SceneData *before, const cJSON *json_before, Edits edits, SceneData *data,
               Error *error) {
    Node root = {.json = json}, key = node_member(&root, "data");
    if (key.json) {
        cJSON *resolved = key_resolve(key_at("data"), &key, error);
        if (!resolved)
            return false;
        json_set(json, "data", resolved);
    }
    bool had_data = before && before->whole;
    if (edits.data && edits.data->map) {
        if (!create(&data->whole, edits.data->map, error))
            return false;
    } else if (had_data && same_choice(json, json_before) && (key.json || !any_edit_touches(edits, "data"))) {
        data->whole = share(before->whole);
        data->cropped = same_at(json, json_before, "data.crop") ? share(before->cropped) : NULL;
    } else if (key.json && !read_file(&root, edits, data, error)) {
        return false;
    }
    if (!data->whole) {
        if (had_data)
            keep_axes(json, json_before);
        return true;
    }
    for (int i = 0; i < data->whole->notices.count; i++)
        warnings_add(&data->warnings, data->whole->notices.text[i]);
    return (data->cropped || crop(&root, data, error)) && fill_axes(&root, edits, data, error);
}
