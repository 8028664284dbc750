// The rows that say what the data's axes are.
#include <stdio.h>

#include "app/window/panels/panels.h"
#include "app/window/state/axis_meaning.h"
#include "app/window/state/fit_offers.h"
#include "render/figure/labels.h"
#include "render/figure/tex.h"

bool desk_change_experiment(Desk *desk, const Changes *changes) {
    const Scene *before = session_scene(desk->session);
    Error error;
    const Scene *bare = changes_apply(changes, before, &error);
    bool changed =
        session_take_scene(desk->session, bare ? scene_with_offers(before, bare, &error) : NULL, &error);
    scene_release(bare);
    return changed;
}

static void set_meaning(Desk *desk, int axis, AxisMeaning meaning) {
    Error error;
    session_take_scene(desk->session, scene_with_meaning(session_scene(desk->session), axis, meaning, &error),
                       &error);
}

static bool can_be_set(const Scene *scene, int parameter) {
    if (scene->plan->model == MODEL_QUBIT)
        return parameter < BUILT_IN_PARAMETERS;
    return parameter == PARAMETER_TIME ||
           (scene_uses_parameter(scene, parameter) && scene_axis_of(scene, parameter) < 0);
}

static void parameter_row(Desk *desk, Rect *room, int axis, AxisMeaning meaning) {
    const Scene *scene = session_scene(desk->session);
    char text[MAX_PARAMETERS][96];
    const char *label[MAX_PARAMETERS];
    int parameter[MAX_PARAMETERS];
    Choices choices = {.label = label};
    for (int p = 0; p < scene->parameter_count; p++) {
        if (p == meaning.parameter)
            choices.chosen = choices.count;
        else if (!can_be_set(scene, p))
            continue;
        parameter_label(scene, p, text[p], sizeof text[p]);
        label[choices.count] = text[p];
        parameter[choices.count++] = p;
    }
    int picked =
        menu(&desk->ui, phrase("%s sets", axis_key(axis)).text, labelled_row(&desk->ui, room, "Sets"),
             text[meaning.parameter], choices, "The parameter of the theory that this axis varies");
    if (picked >= 0)
        set_meaning(desk, axis, usual_meaning(scene, axis, parameter[picked]));
}

static void conversion_row(Desk *desk, Rect *room, int axis, AxisMeaning meaning) {
    enum { MOST = 12 };
    Ui *ui = &desk->ui;
    const char *const *units = axis_units(session_scene(desk->session), meaning.parameter);
    const char *label[MOST] = {"Linear", "dBm"};
    char text[MOST][32];
    Choices choices = {.label = label, .count = CONVERSION_UNIT, .chosen = (int)meaning.conversion};
    for (const char *const *unit = units; *unit; unit++, choices.count++) {
        snprintf(text[choices.count], sizeof *text, **unit ? "Itself, in %s" : "Itself%s", *unit);
        label[choices.count] = text[choices.count];
        if (meaning.conversion == CONVERSION_UNIT && meaning.unit == *unit)
            choices.chosen = choices.count;
    }
    int written = choices.count++;
    label[written] = "An expression";
    choices.chosen = meaning.conversion == CONVERSION_WRITTEN ? written : choices.chosen;
    int picked = menu(ui, phrase("%s scale", axis_key(axis)).text, labelled_row(ui, room, "Scale"),
                      label[choices.chosen], choices,
                      "Linear has a slope and a zero to fit, and dBm the value at 0 dBm");
    if (picked == written)
        ui_start_entry(ui, phrase("%s expression", axis_key(axis)).text,
                       meaning.expression ? meaning.expression : "");
    if (picked < 0 || picked == written)
        return;
    meaning.conversion = (Conversion)MIN(picked, CONVERSION_UNIT);
    meaning.unit = picked >= CONVERSION_UNIT ? units[picked - CONVERSION_UNIT] : NULL;
    set_meaning(desk, axis, meaning);
}

static void expression_row(Desk *desk, Rect *room, int axis, AxisMeaning meaning) {
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    Phrase swept = name_for_axis(scene, axis);
    const char *expression = meaning.expression ? meaning.expression : swept.text;
    g_autofree char *hint = g_strdup_printf(
        "%s = %s\nClick to type another expression of %s. Each new name in it becomes a parameter to fit",
        scene->parameter[meaning.parameter].name, expression, swept.text);
    Rect row = inset(cut_top(room, px(ui, CONTROL_HEIGHT + 4)), 0, px(ui, 2));
    ui_text(ui, FONT_BODY, cut_left(&row, px(ui, 16)), ALIGN_LEFT, ui->colour->muted, "=");
    meaning.conversion = CONVERSION_WRITTEN;
    meaning.expression = value_field(ui, phrase("%s expression", axis_key(axis)).text, row, expression,
                                     expression, true, hint);
    if (meaning.expression)
        set_meaning(desk, axis, meaning);
}

void data_axis_rows(Desk *desk, Rect *room, int axis) {
    static void (*const rows[])(Desk *, Rect *, int, AxisMeaning) = {parameter_row, conversion_row,
                                                                     expression_row};
    const Scene *scene = session_scene(desk->session);
    const GridAxis *measured = &scene->data->grid.axis[axis];
    const char *own = axis == AXIS_X ? scene->view.x_label : scene->view.y_label;
    g_autofree char *label = own ? g_strdup(own) : label_of_measured(measured->name, measured->unit);
    g_autofree char *name = tex_to_plain(label), *title = g_strconcat(axis_key(axis), ":  ", name, NULL);
    heading(&desk->ui, room, title);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        rows[i](desk, room, axis, axis_meaning(session_scene(desk->session), axis));
}
