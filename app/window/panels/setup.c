// The sidebar's tab for the axes, the measurement, the drive, the bath and the solver.
#include <math.h>
#include <stdio.h>

#include "app/window/panels/panels.h"

static void scene_number_row(Desk *desk, Rect *room, const char *path, const char *label, const char *hint) {
    double value;
    if (!scene_number(session_scene(desk->session), path, &value))
        return;
    const char *typed = number_field(&desk->ui, path, labelled_row(&desk->ui, room, label), value, hint);
    if (typed)
        session_set(desk->session, "%s=%s", path, typed);
}

// The unused one of a pair, such as t1, can be swept too, and then replaces its partner.
static bool can_sweep(const Scene *scene, int axis, int parameter) {
    if (axis >= scene->plan->axis_count && scene_axis_of(scene, parameter) >= 0)
        return false;
    return scene->plan->model == MODEL_QUBIT || scene_uses_parameter(scene, parameter);
}

static void tell_fixed_value(Session *session, const char *name) {
    const Scene *scene = session_scene(session);
    int parameter = scene_find_parameter(scene, name);
    if (parameter < 0 || scene_axis_of(scene, parameter) >= 0 || !scene_uses_parameter(scene, parameter))
        return;
    Knob knob = knob_of_parameter(scene, scene, parameter, 0);
    session_say(session, "%s is now fixed at %s", knob.label, knob_text(&knob).shown);
}

static void axis_menu(Desk *desk, Rect *room, int axis) {
    static const char *const rows[] = {"Along x", "Along y", "Frames"};
    const Scene *scene = session_scene(desk->session);
    const Plan *plan = scene->plan;
    char text[MAX_PARAMETERS][96], name[32];
    const char *label[MAX_PARAMETERS + 1];
    int parameter[MAX_PARAMETERS + 1];
    Choices choices = {.label = label};
    if (axis >= plan->axis_count - 1) { // only the last axis can go
        label[0] = "None";
        parameter[choices.count++] = -1;
    }
    for (int i = 0; i < scene->parameter_count; i++) {
        if (!can_sweep(scene, axis, i))
            continue;
        if (scene_axis_of(scene, i) == axis)
            choices.chosen = choices.count;
        parameter_label(scene, i, text[i], sizeof text[i]);
        label[choices.count] = text[i];
        parameter[choices.count++] = i;
    }
    snprintf(name, sizeof name, "sweep.%s", axis_key(axis));
    int picked =
        menu(&desk->ui, name, labelled_row(&desk->ui, room, rows[axis]),
             choices.count ? label[choices.chosen] : "", choices, "The parameter that this axis sweeps");
    if (picked < 0)
        return;
    g_autoptr(Changes) changes = changes_new();
    if (parameter[picked] < 0)
        change_remove_axis(changes, scene, axis);
    else
        change_axis_parameter(changes, scene, axis, parameter[picked],
                              parameter_travel(desk->session->document->scene,
                                               desk->session->document->original, parameter[picked]));
    int leaving = axis < plan->axis_count ? plan->axis[axis].parameter : -1;
    g_autofree char *left = leaving < 0 ? NULL : g_strdup(scene->parameter[leaving].name);
    if (session_change(desk->session, changes, NULL) && left)
        tell_fixed_value(desk->session, left);
}

static void axis_field(Desk *desk, Rect place, int axis, const char *key, double value, const char *hint) {
    g_autofree char *path = g_strdup_printf("sweep.%s.%s", axis_key(axis), key);
    const char *typed = number_field(&desk->ui, path, place, value, hint);
    if (typed)
        session_set(desk->session, "%s=%s", path, typed);
}

// The ends of a list, with this many points between them.
static void space_evenly(Changes *changes, const Axis *swept, int axis, double points) {
    if (swept->listed) {
        changes_add(changes, "sweep.%s.from=%.17g", axis_key(axis), swept->from);
        changes_add(changes, "sweep.%s.to=%.17g", axis_key(axis), swept->to);
    }
    changes_add(changes, "sweep.%s.points=%.0f", axis_key(axis), points);
}

static void list_rows(Desk *desk, Rect *room, Axis swept, int axis) {
    Ui *ui = &desk->ui;
    g_autofree char *text = g_strdup_printf("%u, from %.4g to %.4g", swept.points, swept.from, swept.to);
    g_autofree char *label = g_strdup_printf("Space %s evenly", axis_key(axis));
    ui_text(ui, FONT_BODY, labelled_row(ui, room, "Listed"), ALIGN_LEFT, ui->colour->text, text);
    if (button(ui, labelled_row(ui, room, ""), label, BUTTON_PLAIN,
               "Replace the list by as many evenly spaced values")) {
        g_autoptr(Changes) changes = changes_new();
        space_evenly(changes, &swept, axis, swept.points);
        session_change(desk->session, changes, NULL);
    }
    cut_top(room, px(ui, 6));
}

static void axis_rows(Desk *desk, Rect *room, int axis) {
    Ui *ui = &desk->ui;
    axis_menu(desk, room, axis);
    const Plan *plan = session_scene(desk->session)->plan;
    if (axis >= plan->axis_count)
        return;
    Axis swept = plan->axis[axis];
    if (swept.listed) {
        list_rows(desk, room, swept, axis);
        return;
    }
    Rect ends = labelled_row(ui, room, "From, to"), points = labelled_row(ui, room, "Points");
    double half = floor((ends.width - px(ui, 4)) / 2);
    axis_field(desk, cut_left(&ends, half), axis, "from", swept.from, "The first value");
    axis_field(desk, cut_right(&ends, half), axis, "to", swept.to, "The last value");
    axis_field(desk, cut_left(&points, half), axis, "points", swept.points,
               "How many values, both ends included");
    g_autofree char *label = g_strdup_printf("log %s", axis_key(axis));
    if (button(ui, cut_right(&points, half), label, swept.logarithmic ? BUTTON_ON : BUTTON_PLAIN,
               "Space the values logarithmically"))
        session_set(desk->session, "sweep.%s.scale=%s", axis_key(axis), swept.logarithmic ? "linear" : "log");
    cut_top(room, px(ui, 6));
}

static void axes_section(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    heading(ui, room, "Axes");
    if (session_scene(session)->data) {
        ui_paragraph(ui, FONT_BODY, room, ui->colour->muted,
                     "They are the data's. Say what they mean under Fit.");
        return;
    }
    for (int axis = AXIS_X; axis < MAX_AXES && axis <= session_scene(session)->plan->axis_count; axis++)
        axis_rows(desk, room, axis);
    int drawn = MIN(session_scene(session)->plan->axis_count, 2);
    if (drawn && button(ui, labelled_row(ui, room, ""), "A point a pixel", BUTTON_PLAIN,
                        "Compute at the screen's resolution, as a pan or a zoom does")) {
        g_autoptr(Changes) changes = changes_new();
        Rect area = desk->map[SLOT_MAIN].chart.plot.area;
        for (int axis = AXIS_X; axis < drawn; axis++)
            space_evenly(changes, &session_scene(session)->plan->axis[axis], axis,
                         axis == AXIS_X ? area.width : area.height);
        session_change(session, changes, NULL);
    }
}

static void measure_section(Desk *desk, Rect *room) {
    heading(&desk->ui, room, "Measurement");
    keyword_row(desk, room, "initial", "Start in", "The state at time 0");
    keyword_row(desk, room, "measure.observable", "Observable", "The observable that the map shows");
    keyword_row(desk, room, "measure.mode", "Mode",
                "The final value, the time average, the steady state, or the nearest Floquet mode");
    if (session_scene(desk->session)->plan->mode == MODE_FLOQUET)
        keyword_row(desk, room, "measure.quantity", "Quantity",
                    "The property of the Floquet mode that is mapped");
    if (session_scene(desk->session)->plan->mode == MODE_MEAN)
        scene_number_row(desk, room, "measure.skip", "Skip",
                         "The initial fraction of the duration that the mean leaves out");
}

void setup_tab(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    axes_section(desk, room);
    measure_section(desk, room);
    if (session_scene(desk->session)->plan->model == MODEL_QUBIT) {
        heading(ui, room, "Drive");
        keyword_row(desk, room, "drive.shape", "Shape", "The waveform");
        keyword_row(desk, room, "drive.axis", "Along", "z moves the detuning, and x the gap");
        scene_number_row(desk, room, "drive.harmonic", "Harmonic",
                         "The second tone's frequency, as a multiple of the drive's");
        heading(ui, room, "Bath");
        keyword_row(desk, room, "bath.basis", "Relaxes in", "The basis in which the qubit relaxes");
        keyword_row(desk, room, "bath.dephasing_basis", "Dephases in",
                    "The basis in which the qubit dephases");
    }
    spectral_bath_rows(desk, room);
    slow_noise_section(desk, room);
    heading(ui, room, "Solver");
    keyword_row(desk, room, "solver.method", "Method", "The master equation, or quantum jumps");
    scene_number_row(desk, room, "solver.tolerance", "Tolerance",
                     "The largest error allowed in any value, apart from sampling noise");
    keyword_row(desk, room, "solver.precision", "Precision", "auto takes whatever meets the tolerance");
    if (plan_samples(session_scene(desk->session)->plan))
        scene_number_row(desk, room, "solver.seed", "Seed", "Another seed gives other trajectories");
}
