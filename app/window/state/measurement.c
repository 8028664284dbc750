#include "app/window/state/measurement.h"

#include <stdio.h>
#include <string.h>

#include "app/window/state/axis_meaning.h"
#include "render/controls/changes.h"
#include "render/figure/labels.h"
#include "sim/result/npz.h"
#include "sim/result/output.h"
#include "sim/result/result_file.h"
#include "sim/text/json.h"

// The frequency is the user's to give. A cold bath keeps the ground state on both sides of the crossing.
static const char FIRST_SCENE[] =
    "{\"units\": \"GHz\", \"parameters\": {\"frequency\": 5}, \"bath\": {\"basis\": \"static\"}}";

static bool is_plain_archive(const char *path) {
    Error no_archive;
    Npz *npz = npz_open(path, &no_archive);
    bool is_plain = npz && !npz_has(npz, "scene");
    npz_close(npz);
    return is_plain;
}

bool file_is_measurement(const char *path) {
    g_autofree char *ending = g_ascii_strdown(output_ending(path), -1);
    if (g_strv_contains(
            (const char *[]){".json", ".png", ".svg", ".pdf", ".gif", ".mp4", ".html", ".htm", NULL}, ending))
        return false;
    FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    char start[256];
    size_t size = fread(start, 1, sizeof start, file), first = 0;
    fclose(file);
    if (result_file_recognise(start, size))
        return is_plain_archive(path);
    while (first < size && strchr(" \t\r\n\xEF\xBB\xBF\xFE\xFF", start[first])) // and the zeros of UTF-16
        first++;
    return first < size && start[first] != '{' && start[first] != '/';
}

static bool put_off_reading(const char *path, DataChoice choice, Measured *map, Warnings *notices,
                            Error *error) {
    (void)choice, (void)map, (void)notices;
    return error_set(error, STATUS_INTERRUPTED, "%s is not read yet", path);
}

DataSource measured_files_put_off(void) {
    return (DataSource){.find = measured_files.find, .read = put_off_reading};
}

Measurement *measurement_create(const char *path) {
    Measurement *measurement = g_new0(Measurement, 1);
    measurement->path = g_canonicalize_filename(path, NULL);
    return measurement;
}

Measurement *measurement_like(const Measurement *other) {
    Measurement *measurement = measurement_create(other->path);
    measurement->x = g_strdup(other->x);
    measurement->y = g_strdup(other->y);
    measurement->value = g_strdup(other->value);
    measurement->imaginary = g_strdup(other->imaginary);
    measurement->decimal = other->decimal;
    return measurement;
}

static char *name_or_column(const cJSON *json) {
    return cJSON_IsNumber(json) ? g_strdup_printf("%d", json->valueint)
                                : g_strdup(cJSON_GetStringValue(json));
}

Measurement *measurement_of_scene(const Scene *scene) {
    Measurement *measurement = measurement_create(scene_keyword(scene, "data.file"));
    g_autofree char *text = scene_to_json(scene);
    cJSON *json = cJSON_Parse(text);
    const cJSON *value = json_find(json, "data.value");
    const char *decimal = scene_keyword(scene, "data.decimal");
    measurement->x = name_or_column(json_find(json, "data.x"));
    measurement->y = name_or_column(json_find(json, "data.y"));
    measurement->value = name_or_column(cJSON_IsArray(value) ? value->child : value);
    measurement->imaginary = cJSON_IsArray(value) ? name_or_column(value->child->next) : NULL;
    if (decimal)
        measurement->decimal = strcmp(decimal, "comma") == 0 ? ',' : '.';
    cJSON_Delete(json);
    return measurement;
}

void measurement_free(Measurement *measurement) {
    if (!measurement)
        return;
    reading_clear(&measurement->reading);
    g_free(measurement->path);
    g_free(measurement->x);
    g_free(measurement->y);
    g_free(measurement->value);
    g_free(measurement->imaginary);
    g_free(measurement);
}

bool measurement_read(Measurement *measurement) {
    g_autofree char *value =
        measurement->value ? g_strjoin(",", measurement->value, measurement->imaginary, NULL) : NULL;
    DataChoice choice = {measurement->x, measurement->y, value, measurement->decimal};
    return measurement->is_read =
               measured_read(measurement->path, choice, &measurement->reading, &measurement->problem);
}

bool measurement_has_choices(const Measurement *measurement) {
    return (measurement->reading.choices && measurement->reading.choices[0]) || measurement->decimal ||
           (!measurement->is_read && strstr(measurement->problem.message, "decimal"));
}

// Takes the JSON over.
static void change_to_json(Changes *changes, const char *path, cJSON *json) {
    char *text = cJSON_PrintUnformatted(json);
    changes_add(changes, "%s=%s", path, text);
    cJSON_free(text);
    cJSON_Delete(json);
}

static void change_name(Changes *changes, const char *path, const char *name) {
    change_to_json(changes, path, name ? cJSON_CreateString(name) : cJSON_CreateNull());
}

static void change_choices(Changes *changes, const Measurement *measurement) {
    change_name(changes, "data.file", measurement->path);
    change_name(changes, "data.x", measurement->x);
    change_name(changes, "data.y", measurement->y);
    if (measurement->value && measurement->imaginary)
        change_to_json(
            changes, "data.value",
            cJSON_CreateStringArray((const char *[]){measurement->value, measurement->imaginary}, 2));
    else
        change_name(changes, "data.value", measurement->value);
    change_name(changes, "data.decimal",
                !measurement->decimal         ? NULL
                : measurement->decimal == ',' ? "comma"
                                              : "point");
}

static bool has_same_axes(const Scene *scene, const Grid *grid) {
    bool same = scene && scene->data;
    for (int axis = AXIS_X; same && axis <= AXIS_Y; axis++)
        same = strcmp(scene->data->grid.axis[axis].name, grid->axis[axis].name) == 0 &&
               grid_has_axis(&scene->data->grid, axis) == grid_has_axis(grid, axis);
    return same;
}

static const Scene *with_labels(const Scene *scene, const DataReading *reading, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    for (int axis = AXIS_X; axis < scene->plan->axis_count; axis++) {
        g_autofree char *label = label_of_measured(reading->label[axis], reading->map.grid.axis[axis].unit);
        change_name(changes, axis == AXIS_X ? "view.x_label" : "view.y_label", label);
    }
    return changes_apply(changes, scene, error);
}

const Scene *measurement_scene(const Measurement *measurement, const Scene *like, Error *error) {
    const DataReading *reading = &measurement->reading;
    const Grid *grid = &reading->map.grid;
    if (!g_utf8_validate(measurement->path, -1, NULL))
        return error_set(error, STATUS_BAD_INPUT,
                         "a scene can only name a file whose path is UTF-8; rename it"),
               NULL;
    g_autoptr(Changes) changes = changes_new();
    change_choices(changes, measurement);
    bool keeps = has_same_axes(like, grid);
    // Until their meanings are guessed, the axes are angles, which may have any values.
    for (int axis = AXIS_X; !keeps && axis <= AXIS_Y && grid_has_axis(grid, axis); axis++)
        changes_add(changes, "sweep.%s.parameter=%s", axis_key(axis), axis == AXIS_X ? "phase" : "phase2");
    Edits edits = changes_edits(changes);
    edits.data = &(DataSource){.map = &reading->map};
    if (keeps)
        return scene_edit(like, edits, error);
    const Scene *plain = scene_parse(FIRST_SCENE, strlen(FIRST_SCENE), measurement->path, edits, error);
    const Scene *guessed = plain ? scene_with_guessed_meanings(
                                       plain, (const char *[]){reading->label[0], reading->label[1]}, error)
                                 : NULL;
    const Scene *labelled = guessed ? with_labels(guessed, reading, error) : NULL;
    scene_release(plain);
    scene_release(guessed);
    return labelled;
}
