#include <math.h>
#include <string.h>

#include "kernels/traits.h"
#include "render/figure/labels.h"
#include "render/figure/panel_list.h"
#include "render/figure/subject.h"
#include "sim/scene/probe.h"

int subject_count(const Scene *scene) {
    return panels_of_scene(scene).count;
}

static bool has_step(const Scene *scene, StepOp op) {
    for (int i = 0; i < scene->step_count; i++)
        if (scene->step[i].op == op)
            return true;
    return false;
}

// The probe's coordinate on an axis that `process` may have moved or transformed.
static double probe_on(const Scene *scene, const GridAxis *axis) {
    for (const char *name = axis->name;; name += strlen("k_")) {
        for (int a = 0; a < scene->view.probe_count; a++)
            if (strcmp(name, scene->parameter[scene->plan->axis[a].parameter].name) == 0)
                return scene->view.probe[a];
        if (!g_str_has_prefix(name, "k_"))
            return axis->at[axis->points / 2];
    }
}

static uint32_t probe_index(const Scene *scene, const GridAxis *axis) {
    return grid_nearest(axis, probe_on(scene, axis));
}

static void turn(Subject *subject) {
    grid_transpose(&subject->grid);
    char *x_label = subject->x_label;
    subject->x_label = subject->y_label;
    subject->y_label = x_label;
}

static void take_line(Subject *subject, int along) {
    size_t row_length = subject->grid.axis[AXIS_X].points;
    if (along == AXIS_Y)
        turn(subject);
    GridAxis *across = &subject->grid.axis[AXIS_Y];
    uint32_t index = probe_index(subject->scene, across);
    subject->caption = label_of_position(subject->scene, across, across->at[index]);
    across->at[0] = across->at[index];
    across->points = 1;
    subject->first = along == AXIS_X ? index * row_length : index;
    subject->stride = along == AXIS_X ? 1 : row_length;
}

static bool transform_grid(Grid *grid, Steps steps, Error *error) {
    Grid after;
    if (!process_grid(steps, grid, &after, error))
        return false;
    grid_free(grid);
    *grid = after;
    return true;
}

bool subject_add_step(Subject *subject, ProcessStep step, Error *error) {
    subject->step[subject->step_count++] = step;
    subject->fetched = -1;
    return transform_grid(&subject->grid, (Steps){&step, 1}, error);
}

static char *label_or(const char *given, char *fallback) {
    if (!given)
        return fallback;
    g_free(fallback);
    return g_strdup(given);
}

// The view's labels are for the map as `process` leaves it.
static void choose_labels(Subject *subject, bool processed) {
    const Scene *scene = subject->scene;
    const GridAxis *axis = subject->grid.axis;
    bool as_shown = subject->panel != PANEL_FOURIER && (processed || scene->step_count == 0);
    View given = as_shown ? scene->view : (View){0};
    if (axis[AXIS_X].at)
        subject->x_label = label_or(given.x_label, label_of_axis(scene, &axis[AXIS_X]));
    if (axis[AXIS_Y].at)
        subject->y_label = label_or(given.y_label, label_of_axis(scene, &axis[AXIS_Y]));
    else if (!given.value_label)
        given.value_label = given.y_label;
    subject->value_label =
        subject->panel == PANEL_RESIDUAL ? label_of_measured("Residual", scene->data->unit)
        : subject->with_data
            ? label_or(given.value_label, label_of_measured(scene->data->name, scene->data->unit))
        : subject->panel == PANEL_STDERR  ? label_of_errors(scene)
        : subject->panel == PANEL_FOURIER ? g_strdup("Fourier magnitude")
                                          : label_or(given.value_label, label_of_values(scene, processed));
    subject->label_names_observable = !given.value_label && subject->panel != PANEL_FOURIER;
}

// NaN on a transformed axis.
static double trace_coordinate(const Scene *scene, const GridAxis *axis) {
    for (int a = 0; a < scene->plan->axis_count; a++)
        if (strcmp(axis->name, scene->parameter[scene->plan->axis[a].parameter].name) == 0)
            return probe_coordinate(scene, a);
    return (double)NAN;
}

static void place_marks(Subject *subject, bool processed) {
    const Scene *scene = subject->scene;
    const GridAxis *x = &subject->grid.axis[AXIS_X], *y = &subject->grid.axis[AXIS_Y];
    if (subject->form != FORM_MAP || subject->panel == PANEL_FOURIER)
        return;
    bool is_cut = processed || scene->step_count == 0;
    subject->cuts = (ProbeMarks){
        .x = x->at[probe_index(scene, x)],
        .y = y->at[probe_index(scene, y)],
        .cut_x = is_cut && scene_has_panel(scene, PANEL_CUT_X),
        .cut_y = is_cut && scene_has_panel(scene, PANEL_CUT_Y),
    };
    subject->ring = (ProbeMarks){.x = trace_coordinate(scene, x), .y = trace_coordinate(scene, y)};
    subject->ring.point = scene_has_panel(scene, PANEL_TRACE) && !isnan(subject->ring.x);
}

static void plan_trace(Subject *subject) {
    const Scene *scene = subject->scene;
    GString *caption = g_string_new(NULL);
    Grid swept = grid_of_scene(scene);
    for (int a = 0; a < MIN(scene->plan->axis_count, AXIS_Z); a++) {
        const GridAxis *axis = &swept.axis[a];
        double at = probe_coordinate(scene, a), nearest = axis->at[grid_nearest(axis, at)];
        bool on_point = fabs(at - nearest) <= 1e-5 * fabs(at); // and so written as a cut through it is
        g_autofree char *part = on_point
                                    ? label_of_position(scene, axis, nearest)
                                    : label_of_parameter_value(scene, scene->plan->axis[a].parameter, at);
        g_string_append_printf(caption, "%s%s", a ? ", " : "", part);
    }
    grid_free(&swept);
    subject->caption = g_string_free(caption, caption->len == 0);
    subject->form = FORM_TRACE;
    subject->x_label = label_of_trace_column(scene, "time");
    subject->value_label = label_of_trace_column(scene, observable_trace_column(scene));
}

// A map of one row or one column is drawn as a curve.
static bool choose_form(Subject *subject, Error *error) {
    const GridAxis *axis = subject->grid.axis;
    bool has_y = axis[AXIS_Y].at != NULL,
         is_cut = subject->panel == PANEL_CUT_X || subject->panel == PANEL_CUT_Y;
    if (is_cut && !has_y)
        return error_set(error, STATUS_BAD_INPUT, "it needs a map to cut, and this scene has no y axis");
    if (is_cut)
        take_line(subject, subject->panel == PANEL_CUT_X ? AXIS_X : AXIS_Y);
    else if (has_y && !subject->view.bare && (axis[AXIS_X].points == 1 || axis[AXIS_Y].points == 1))
        take_line(subject, axis[AXIS_Y].points == 1 ? AXIS_X : AXIS_Y);
    subject->form = !axis[AXIS_X].at ? FORM_NUMBER : has_y && !subject->caption ? FORM_MAP : FORM_CURVE;
    return true;
}

static bool plan_values(Subject *subject, Error *error) {
    const Scene *scene = subject->scene;
    if (subject->panel == PANEL_STDERR && !plan_samples(scene->plan))
        return error_set(error, STATUS_BAD_INPUT, "only solver.method \"jumps\" gives standard errors");
    if (subject->with_data && !scene->data)
        return error_set(error, STATUS_BAD_INPUT, "the scene has no data; set data.file");
    if (subject->with_data && !scene_meets_data(scene))
        return error_set(error, STATUS_BAD_INPUT, "a step of process changes the axes, which are the data's");
    bool processed = scene->step_count > 0 && subject->panel != PANEL_RAW && subject->panel != PANEL_STDERR;
    subject->grid = grid_of_scene(scene);
    if (processed && !transform_grid(&subject->grid, (Steps){scene->step, scene->step_count}, error))
        return false;
    if (subject->panel == PANEL_FOURIER &&
        !(subject_add_step(subject, (ProcessStep){.op = STEP_WINDOW}, error) &&
          subject_add_step(subject, (ProcessStep){.op = STEP_FOURIER}, error)))
        return false;
    choose_labels(subject, processed);
    if (!choose_form(subject, error))
        return false;
    place_marks(subject, processed);
    return true;
}

// The map stays the plain theory unless the data is drawn beside it, or over it as on a curve.
static bool goes_with_data(const Scene *scene, Panel asked) {
    if (asked == PANEL_DATA || asked == PANEL_RESIDUAL)
        return true;
    if (!scene_meets_data(scene))
        return false;
    const GridAxis *axis = scene->data->grid.axis;
    bool is_curve = axis[AXIS_X].points == 1 || axis[AXIS_Y].points == 1;
    return asked == PANEL_CUT_X || asked == PANEL_CUT_Y ||
           (asked == PANEL_MAP && (is_curve || scene_has_panel(scene, PANEL_DATA)));
}

bool subject_plan(Subject *subject, const Scene *scene, int index, Error *error) {
    Panel asked = panels_of_scene(scene).panel[index];
    bool is_the_map = (asked == PANEL_RAW && scene->step_count == 0) ||
                      (asked == PANEL_FOURIER && has_step(scene, STEP_FOURIER));
    *subject = (Subject){.scene = scene, .panel = is_the_map ? PANEL_MAP : asked, .stride = 1, .fetched = -1};
    subject->with_data = goes_with_data(scene, asked);
    subject->view = view_of_panel(scene, subject->panel, subject->with_data);
    if (asked == PANEL_TRACE)
        plan_trace(subject);
    return asked == PANEL_TRACE || plan_values(subject, error) ||
           error_prefix(error, "view.panels has \"%s\"", scene_keywords(scene, "view.panels")[asked]);
}

void subject_free(Subject *subject) {
    grid_free(&subject->grid);
    g_free(subject->x_label);
    g_free(subject->y_label);
    g_free(subject->value_label);
    g_free(subject->caption);
    g_free(subject->values);
    g_free(subject->errors);
    g_free(subject->positions);
    g_free(subject->points);
    agreement_free(&subject->agreement);
    trace_free(&subject->trace);
}
