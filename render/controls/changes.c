#include "render/controls/changes.h"

#include <cJSON.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/scene/parameters.h"
#include "sim/scene/probe.h"

enum { NEW_AXIS_POINTS = 384, NEW_FRAMES = 24 };

Changes *changes_new(void) {
    return g_ptr_array_new_with_free_func(g_free);
}

void changes_add(Changes *changes, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(changes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

Edits changes_edits(const Changes *changes) {
    return (Edits){.text = (const char *const *)changes->pdata, .count = changes->len};
}

const Scene *changes_apply(const Changes *changes, const Scene *scene, Error *error) {
    return changes->len ? scene_edit(scene, changes_edits(changes), error) : scene_retain(scene);
}

double round_to_decade(double value, double step) {
    if (!(step > 0) || !isfinite(value))
        return value;
    int digits = (int)(floor(log10(fabs(value) + step)) - floor(log10(step)));
    if (fabs(value) < step / 2)
        return 0;
    char text[40]; // through decimals, so that 0.3 is the double nearest to 0.3
    snprintf(text, sizeof text, "%.*e", CLAMP(digits, 0, 16), value);
    return g_ascii_strtod(text, NULL);
}

void change_keyword(Changes *changes, const Scene *scene, const char *path, const char *keyword) {
    changes_add(changes, "%s=\"%s\"", path, keyword);
    if (strcmp(path, "measure.observable") == 0)
        changes_add(changes, "view.range=null");
    if (strcmp(path, "measure.mode") != 0 || strcmp(keyword, scene_keyword(scene, path)) == 0)
        return;
    if (strcmp(keyword, "floquet") ==
        0) { // a mode makes no jumps, and its values reach further than a mixture's
        changes_add(changes, "solver.method=master");
        changes_add(changes, "view.range=null");
    }
    // Each of these belongs to the mode that is left.
    if (scene->plan->approximation == APPROXIMATION_SECULAR)
        changes_add(changes, "bath.approximation=null");
    if (scene->plan->quantity != FLOQUET_OBSERVABLE)
        changes_add(changes, "measure.quantity=null");
}

static void set_axis(Changes *changes, int axis, const char *parameter, Range range, uint32_t points) {
    changes_add(changes,
                "sweep.%s={\"parameter\": \"%s\", \"from\": %.17g, \"to\": %.17g, \"points\": %u, "
                "\"scale\": \"%s\"}",
                axis_key(axis), parameter, range.from, range.to, points,
                range.logarithmic ? "log" : "linear");
}

static Range range_of_axis(const Axis *axis) {
    return (Range){axis->from, axis->to, axis->logarithmic};
}

// Every step-th value of a listed axis of `from`.
static void list_axis(Changes *changes, int axis, const Scene *from, int from_axis, uint32_t step) {
    const Axis *like = &from->plan->axis[from_axis];
    g_autoptr(GString) values = g_string_new(NULL);
    for (uint32_t i = 0; i < like->points; i += step)
        g_string_append_printf(values, "%s%.17g", i ? ", " : "", axis_value(from->plan, from_axis, i));
    changes_add(changes, "sweep.%s={\"parameter\": \"%s\", \"values\": [%s]}", axis_key(axis),
                from->parameter[like->parameter].name, values->str);
}

// A listed axis keeps its own values, whatever the points.
static void move_axis(Changes *changes, int axis, const Scene *from, int from_axis, uint32_t points) {
    const Axis *like = &from->plan->axis[from_axis];
    if (like->listed)
        list_axis(changes, axis, from, from_axis, 1);
    else
        set_axis(changes, axis, from->parameter[like->parameter].name, range_of_axis(like), points);
}

void change_axis_like(Changes *changes, int axis, const Scene *from, int from_axis) {
    move_axis(changes, axis, from, from_axis, from->plan->axis[from_axis].points);
}

void change_axis_points(Changes *changes, const Scene *scene, int axis, uint32_t points) {
    const Axis *swept = &scene->plan->axis[axis];
    if (swept->listed)
        list_axis(changes, axis, scene, axis, (swept->points - 1) / MAX(points, 1) + 1);
    else
        changes_add(changes, "sweep.%s.points=%u", axis_key(axis), points);
}

void change_axis_stride(Changes *changes, const Scene *scene, int axis, uint32_t step) {
    uint32_t last = (scene->plan->axis[axis].points - 1) / step;
    if (scene->plan->axis[axis].listed) {
        list_axis(changes, axis, scene, axis, step);
        return;
    }
    changes_add(changes, "sweep.%s.points=%u", axis_key(axis), last + 1);
    changes_add(changes, "sweep.%s.to=%.17g", axis_key(axis), axis_value(scene->plan, axis, last * step));
}

// For an even axis that takes this place.
static uint32_t points_for(const Plan *plan, int axis) {
    return axis < plan->axis_count && !plan->axis[axis].listed ? plan->axis[axis].points
           : axis == AXIS_Z                                    ? NEW_FRAMES
                                                               : NEW_AXIS_POINTS;
}

// The parameter that an axis has let go keeps the probe's value, or the middle one.
static void keep_leaving_value(Changes *changes, const Scene *scene, int axis) {
    changes_add(changes, "%s=%.17g", scene->parameter[scene->plan->axis[axis].parameter].name,
                probe_coordinate(scene, axis));
}

void change_axis_parameter(Changes *changes, const Scene *scene, int axis, int parameter, Range range) {
    const Plan *plan = scene->plan;
    int other = scene_axis_of(scene, parameter);
    if (other == axis)
        return;
    if (other >= 0 && axis < plan->axis_count) {
        move_axis(changes, other, scene, axis, points_for(plan, other));
        move_axis(changes, axis, scene, other, points_for(plan, axis));
    } else {
        set_axis(changes, axis, scene->parameter[parameter].name, range, points_for(plan, axis));
        if (axis < plan->axis_count && parameter_partner(parameter) != plan->axis[axis].parameter)
            keep_leaving_value(changes, scene, axis);
    }
    if (axis != AXIS_Z || other >= 0)
        changes_add(changes, "view.probe=null");
}

void change_remove_axis(Changes *changes, const Scene *scene, int axis) {
    changes_add(changes, "sweep.%s=null", axis_key(axis));
    keep_leaving_value(changes, scene, axis);
    if (axis != AXIS_Z) {
        changes_add(changes, "view.probe=null");
        changes_add(changes, "view.panels=null");
    }
}

// A shorter number a hundredth of a cell away serves as well.
static double tidy_end(Range cells, double fraction, uint32_t points) {
    double value = range_value(cells, fraction);
    return round_to_decade(value, fabs(range_value(cells, fraction + 0.01 / points) - value));
}

void change_axis_cells(Changes *changes, const Scene *scene, int axis, Range cells, uint32_t points) {
    const ParameterInfo *parameter = &scene->parameter[scene->plan->axis[axis].parameter];
    Range ends = {tidy_end(cells, 0.5 / points, points), tidy_end(cells, 1 - 0.5 / points, points),
                  cells.logarithmic};
    double cell = fabs(cells.to - cells.from) / points;
    double lowest = parameter->minimum + (parameter->above_minimum ? cell : 0);
    double shift = lowest - fmin(ends.from, ends.to);
    if (!cells.logarithmic && shift > 0) {
        ends.from = fmax(ends.from + shift, lowest);
        ends.to = fmax(ends.to + shift, lowest);
    }
    if (fabs(ends.to - ends.from) > 1e-10 * fabs(ends.to)) // any closer, and doubles cannot tell cells apart
        set_axis(changes, axis, parameter->name, ends, points);
}

void change_noise(Changes *changes, const Scene *scene, int index, int parameter, double sigma) {
    NoiseSource first;
    if (!scene_noise_source(scene, 0, &first))
        changes_add(changes, "bath.slow=[]");
    changes_add(changes, "bath.slow.%d={\"parameter\": \"%s\", \"sigma\": %.17g}", index,
                scene->parameter[parameter].name, sigma);
}

void change_probe(Changes *changes, const Scene *scene, const double at[2]) {
    if (scene->plan->axis_count > 1)
        changes_add(changes, "view.probe=[%.15g, %.15g]", at[AXIS_X], at[AXIS_Y]);
    else
        changes_add(changes, "view.probe=[%.15g]", at[AXIS_X]);
}

bool view_has_panel(const View *view, Panel panel) {
    for (int i = 0; i < view->panel_count; i++)
        if (view->panel[i] == panel)
            return true;
    return false;
}

void change_panels(Changes *changes, const Scene *scene, unsigned removed, unsigned added) {
    const View *view = &scene->view;
    const char *const *names = scene_keywords(scene, "view.panels");
    g_autoptr(GString) list =
        g_string_new(view->panel_count || removed & PANEL_BIT(PANEL_MAP) ? "" : ", \"map\"");
    for (int i = 0; i < view->panel_count; i++)
        if (!((removed | added) & PANEL_BIT(view->panel[i])))
            g_string_append_printf(list, ", \"%s\"", names[view->panel[i]]);
    for (int panel = 0; names[panel]; panel++)
        if (added & PANEL_BIT(panel))
            g_string_append_printf(list, ", \"%s\"", names[panel]);
    if (list->len == 0 || (!scene->data && strcmp(list->str, ", \"map\"") == 0))
        changes_add(changes, "view.panels=null");
    else
        changes_add(changes, "view.panels=[%s]", list->str + 2);
}

void change_colour_scale(Changes *changes, const View *view, bool logarithmic) {
    changes_add(changes, "view.scale=%s", logarithmic ? "log" : "linear");
    if (logarithmic && view->has_range && fmin(view->range[0], view->range[1]) <= 0)
        changes_add(changes, "view.range=auto");
}

void change_colormap(Changes *changes, const Scene *scene, Colormap colormap, bool reversed) {
    changes_add(changes, "view.colormap=%s", scene_keywords(scene, "view.colormap")[2 * colormap + reversed]);
}

void change_guides(Changes *changes, bool resonances, bool edge) {
    changes_add(changes, "view.guides=[%s%s%s]", resonances ? "\"resonances\"" : "",
                resonances && edge ? ", " : "", edge ? "\"edge\"" : "");
}

void change_list(Changes *changes, const Scene *from, const char *key, const char *last_item) {
    g_autofree char *text = scene_to_json(from);
    cJSON *scene = cJSON_Parse(text), *items = cJSON_GetObjectItemCaseSensitive(scene, key);
    if (!items)
        items = cJSON_AddArrayToObject(scene, key);
    if (last_item)
        cJSON_AddItemToArray(items, cJSON_CreateRaw(last_item));
    char *list = cJSON_PrintUnformatted(items);
    changes_add(changes, "%s=%s", key, list);
    cJSON_free(list);
    cJSON_Delete(scene);
}

void change_process(Changes *changes, const Scene *from, const char *last_step) {
    change_list(changes, from, "process", last_step);
}
