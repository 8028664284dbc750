// What each gesture does to the exhibit.
#include "web/engine/exhibit.h"

#include <math.h>
#include <string.h>

#include "render/controls/knob.h"
#include "render/figure/axis_cells.h"
#include "render/figure/packed_data.h"
#include "sim/scene/probe.h"
#include "sim/text/names.h"
#include "sim/text/phrase.h"
#include "web/engine/calls.h"
#include "web/engine/layers.h"
#include "web/engine/work.h"

enum { POINTS_FOR_A_LIST = 384 }; // at least, when a pan makes an even axis of it

Exhibit exhibit;

static bool is_replaced(const char *edit, const Changes *later) {
    size_t path = strcspn(edit, "=") + 1;
    for (guint i = 0; i < later->len; i++)
        if (strncmp(edit, later->pdata[i], path) == 0)
            return true;
    return false;
}

// Edits always apply to the original, so that a link which lists them gives the very same scene.
static bool change(const Changes *changes, const Exchange *exchange, Error *error) {
    g_autoptr(Changes) edits = changes_new();
    const char *without = request_text(exchange, "without");
    for (guint i = 0; i < exhibit.edits->len; i++) {
        const char *edit = exhibit.edits->pdata[i];
        if (!is_replaced(edit, changes) && !(*without && g_str_has_prefix(edit, without)))
            changes_add(edits, "%s", edit);
    }
    for (guint i = 0; i < changes->len; i++)
        changes_add(edits, "%s", (const char *)changes->pdata[i]);
    const Scene *scene = changes_apply(edits, exhibit.original, error);
    uint32_t frame = scene ? MIN(exhibit.frame, scene->plan->axis[AXIS_Z].points - 1) : 0;
    if (!scene || !work_start(scene->plan, frame, error))
        return scene_release(scene), false;
    scene_release(exhibit.scene);
    g_ptr_array_unref(exhibit.edits);
    exhibit = (Exhibit){exhibit.original, scene, g_steal_pointer(&edits), frame,
                        layer_name(scene, exhibit.panel) ? exhibit.panel : PANEL_MAP};
    return exhibit_describe(exchange->reply, error);
}

bool call_set(const Exchange *exchange, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    const cJSON *edit;
    cJSON_ArrayForEach(edit, cJSON_GetObjectItem(exchange->request, "edits")) {
        changes_add(changes, "%s", cJSON_GetStringValue(edit));
    }
    return change(changes, exchange, error);
}

bool call_show(const Exchange *exchange, Error *error) {
    int panel = name_index(scene_keywords(exhibit.scene, "view.panels"), request_text(exchange, "layer"));
    double frame = request_number(exchange, "frame");
    if (panel >= 0)
        exhibit.panel = (Panel)panel;
    if (frame >= 0)
        exhibit.frame = (uint32_t)fmin(frame, MAX_POINTS);
    return call_set(exchange, error);
}

static const Scene *read_scene(const Exchange *exchange, Error *error) {
    const char *text = request_text(exchange, "scene");
    const Scene *scene = scene_parse(text, strlen(text), "the page's scene", (Edits){0}, error);
    if (!scene || exchange->size == 0)
        return scene;
    const Scene *with_data = scene_with_packed_data(scene, exchange->bytes, exchange->size, error);
    scene_release(scene);
    return with_data;
}

// With data it is the theory, which follows the sliders, and has the data beside it.
static Panel first_panel(const Scene *scene) {
    return scene->view.panel_count && !scene->data ? scene->view.panel[0] : PANEL_MAP;
}

bool call_open(const Exchange *exchange, Error *error) {
    const Scene *scene = read_scene(exchange, error);
    if (!scene)
        return false;
    scene_release(exhibit.original);
    scene_release(exhibit.scene);
    if (exhibit.edits)
        g_ptr_array_unref(exhibit.edits);
    exhibit = (Exhibit){scene, scene_retain(scene), changes_new(), scene->plan->axis[AXIS_Z].points - 1,
                        first_panel(scene)};
    return call_show(exchange, error);
}

static uint32_t nearest_point(int axis, double value) {
    Grid grid = grid_of_scene(exhibit.scene);
    uint32_t index = grid_nearest(&grid.axis[axis], value);
    grid_free(&grid);
    return index;
}

static bool find_knob(const Exchange *exchange, Knob *knob, Error *error) {
    static Knobs knobs;
    const Scene *scene = exhibit.scene;
    const char *path = request_text(exchange, "path");
    list_knobs(scene, exhibit.original, exhibit.frame, &knobs);
    for (int i = 0; i < knobs.count; i++)
        if (strcmp(knobs.knob[i].path, path) == 0)
            return *knob = knobs.knob[i], true;
    int parameter = scene_find_parameter(scene, path);
    if (parameter >= 0)
        *knob = knob_of_parameter(scene, exhibit.original, parameter, exhibit.frame);
    return parameter >= 0 || error_set(error, STATUS_BAD_INPUT, "the scene has no slider for %s now", path);
}

// A swept parameter's slider chooses the frame, or moves the probe.
static bool turn(const Knob *knob, double value, const Exchange *exchange, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    if (knob->axis == AXIS_Z) {
        exhibit.frame = nearest_point(AXIS_Z, value);
    } else if (knob->axis >= 0) {
        double at[2] = {probe_coordinate(exhibit.scene, AXIS_X), probe_coordinate(exhibit.scene, AXIS_Y)};
        at[knob->axis] = value;
        change_probe(changes, exhibit.scene, at);
    } else {
        changes_add(changes, "%s=%s", knob->path, number_phrase(value).text);
    }
    return change(changes, exchange, error);
}

bool call_turn(const Exchange *exchange, Error *error) {
    Knob knob = {0};
    return find_knob(exchange, &knob, error) &&
           turn(&knob, knob_value_at(&knob, request_number(exchange, "fraction")), exchange, error);
}

bool call_type(const Exchange *exchange, Error *error) {
    Knob knob = {0};
    if (!find_knob(exchange, &knob, error))
        return false;
    g_autofree char *text = knob_typed_value(&knob, request_text(exchange, "text"));
    g_autoptr(Changes) changes = changes_new();
    changes_add(changes, "%s=%s", knob.path, text);
    double value;
    return knob.axis < 0 ? change(changes, exchange, error)
                         : knob_read_swept(&knob, exhibit.scene, text, &value, error) &&
                               turn(&knob, value, exchange, error);
}

bool call_navigate(const Exchange *exchange, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    for (int a = AXIS_X; a < MIN(exhibit.scene->plan->axis_count, AXIS_Z); a++) {
        const Axis *axis = &exhibit.scene->plan->axis[a];
        Range cells;
        if (request_range(exchange, axis_key(a), &cells))
            change_axis_cells(changes, exhibit.scene, a, cells,
                              MAX(axis->points, axis->listed ? POINTS_FOR_A_LIST : 2));
    }
    return change(changes, exchange, error);
}

bool call_pin(const Exchange *exchange, Error *error) {
    const Plan *plan = exhibit.scene->plan;
    double at[2] = {0, 0};
    for (int a = AXIS_X; a < MIN(plan->axis_count, AXIS_Z); a++)
        at[a] = axis_value(plan, a, nearest_point(a, request_number(exchange, axis_key(a))));
    g_autoptr(Changes) changes = changes_new();
    change_probe(changes, exhibit.scene, at);
    return change(changes, exchange, error);
}

// A key moves the probe by a hundredth of an axis, and at least to the next point.
bool call_step(const Exchange *exchange, Error *error) {
    const Scene *scene = exhibit.scene;
    Grid grid = grid_of_scene(scene);
    double at[2] = {0, 0};
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(&grid, a); a++) {
        const GridAxis *axis = &grid.axis[a];
        AxisCells cells = cells_of_axis(axis);
        double cell =
            cell_at(&cells, fmax(range_fraction(range_of_cells(axis), probe_coordinate(scene, a)), 0));
        if (scene->view.probe_count)
            cell += request_number(exchange, axis_key(a)) * ceil(axis->points / 100.0);
        at[a] = axis->at[cell_point(&cells, (size_t)CLAMP(cell, 0, axis->points - 1))];
        axis_cells_free(&cells);
    }
    grid_free(&grid);
    g_autoptr(Changes) changes = changes_new();
    change_probe(changes, scene, at);
    return change(changes, exchange, error);
}

bool call_scene(const Exchange *exchange, Error *error) {
    g_autofree char *json = scene_to_json(exhibit.scene);
    if (!json)
        return error_out_of_memory(error);
    reply_bytes(exchange->reply, "json", json, strlen(json));
    return true;
}
