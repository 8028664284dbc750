// A presenter's second line: the solver, and the parameters that no slider or axis on the screen gives.
#include "app/window/panels/panels.h"
#include "app/window/state/playback.h"
#include "render/figure/equations.h"
#include "render/figure/labels.h"
#include "render/figure/tex.h"

static void append_solver(GString *text, const Session *session) {
    uint32_t count = playback_trajectories(session);
    if (session_has_jumps(session))
        g_string_append_printf(text, "Quantum jumps, %u %s", count,
                               count == 1 ? "trajectory" : "trajectories");
    else
        g_string_append(text, session_scene(session)->plan->mode == MODE_FLOQUET ? "Floquet modes"
                                                                                 : "Master equation");
}

static bool is_fixed(const Scene *scene, int parameter) {
    return scene_uses_parameter(scene, parameter) && scene_axis_of(scene, parameter) < 0 &&
           !scene_formula(scene, parameter);
}

static void append_parameter(GString *text, const char **joint, const Scene *scene, int parameter) {
    Knob knob = knob_of_parameter(scene, scene, parameter, 0);
    g_autofree char *symbol = label_of_slider_symbol(scene, parameter), *name = tex_to_scripts(symbol);
    g_string_append_printf(text, "%s%s = %s", *joint, *name ? name : knob.label, knob_text(&knob).shown);
    *joint = ",  ";
}

// What sets the held map apart from the live one.
static void append_held(GString *text, const Scene *live, const Scene *held) {
    const char *joint = ":  ";
    g_string_append(text, "  ·  Held map");
    if (plan_samples(held->plan) != plan_samples(live->plan)) {
        g_string_append(text, plan_samples(held->plan) ? ":  quantum jumps" : ":  master equation");
        joint = ",  ";
    } else if (plan_samples(held->plan) && held->plan->trajectories != live->plan->trajectories) {
        g_string_append_printf(text, ":  mean of %u", held->plan->trajectories);
        joint = ",  ";
    }
    for (int p = 0; p < held->parameter_count; p++) {
        int same = scene_find_parameter(live, held->parameter[p].name);
        if (is_fixed(held, p) && (same < 0 || held->plan->parameter[p] != live->plan->parameter[same]))
            append_parameter(text, &joint, held, p);
    }
}

static bool has_slider(const Scene *scene, int parameter) {
    for (int i = 0; i < scene->control_count; i++)
        if (g_str_equal(scene->control[i].path, scene->parameter[parameter].name))
            return true;
    return scene->control_count == 0;
}

void presenter_conditions(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    const Scene *scene = session_scene(session);
    g_autoptr(GString) text = g_string_new(NULL);
    append_solver(text, session);
    if (session->held)
        append_held(text, scene, session->held);
    const char *joint = "  ·  Fixed:  ";
    for (int p = 0; p < scene->parameter_count; p++)
        if (parameter_is_worth_naming(scene, p) && !has_slider(scene, p))
            append_parameter(text, &joint, scene, p);
    ui_text(ui, FONT_SMALL, inset(place, 2 * px(ui, GAP), 0), ALIGN_LEFT, ui->colour->muted, text->str);
}
