// The sidebar, and its first tab: the solver and a slider for each parameter.
#include <string.h>

#include "app/window/panels/panels.h"
#include "app/window/state/fit_offers.h"
#include "app/window/state/playback.h"

static void list_session_knobs(const Session *session, Knobs *knobs) {
    list_knobs(session_scene(session), session->document->original, session->frame, knobs);
    suit_knobs_to_data(session_scene(session), knobs);
    for (Knob *knob = knobs->knob; knob < knobs->knob + knobs->count; knob++)
        if (session->playback.slow_trajectories && strcmp(knob->path, "solver.trajectories") == 0)
            knob->value = playback_trajectories(session);
}

void list_shown_knobs(const Desk *desk, Knobs *knobs) {
    list_session_knobs(desk->session, knobs);
    if (desk->presenting && knobs->controls)
        knobs->count = knobs->controls;
}

bool desk_present_knob(const Desk *desk, Knob *knob) {
    const Session *session = desk->session;
    const Plan *plan = session_scene(session)->plan;
    if (session->playback.knob_plays) {
        *knob = session->playback.knob;
        return true;
    }
    Knobs knobs;
    list_session_knobs(session, &knobs);
    int chosen = 0;
    while (chosen < knobs.count && strcmp(knobs.knob[chosen].path, desk->last_knob) != 0)
        chosen++;
    if (chosen == knobs.count && plan->axis_count > AXIS_Z)
        *knob = knob_of_parameter(session->document->scene, session->document->original,
                                  plan->axis[AXIS_Z].parameter, session->frame);
    else if (knobs.count)
        *knob = knobs.knob[chosen % knobs.count];
    return knobs.count || plan->axis_count > AXIS_Z;
}

static void solver_switch(Desk *desk, Rect *room) {
    static const char *const labels[] = {"Master eq.", "Jumps"};
    static const char *const hints[] = {"Solve the master equation, with no sampling noise (J)",
                                        "Average quantum-jump trajectories (J)"};
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    Choices choices = {labels, 2, session_has_jumps(session), hints};
    int method = segments(ui, labelled_row(ui, room, "Solver"), choices);
    if (method < 0)
        return;
    session->playback.slow_trajectories = 0;
    session_set(session, "solver.method=%s", scene_keywords(session_scene(session), "solver.method")[method]);
}

static void slow_motion_switch(Desk *desk, Rect *room) {
    Session *session = desk->session;
    if (!session_has_jumps(session))
        return;
    if (switch_row(&desk->ui, room, "Slow motion", session->playback.slow_trajectories,
                   "Build the map up from 1 trajectory to 10, 100 and 1,000 (S)"))
        playback_toggle_slow_motion(session);
}

// A slider would replace the expression, so these are only shown.
static void formula_rows(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    if (scene->plan->derived)
        heading(ui, room, "From expressions");
    FOR_EACH_PARAMETER(p, scene->plan->derived) {
        g_autofree char *text = g_strconcat(scene->parameter[p].name, " = ", scene_formula(scene, p), NULL);
        g_autofree char *name = g_strconcat(scene->parameter[p].name, " expression", NULL);
        Rect row = cut_top(room, px(ui, 24));
        ui_target(ui, name, row, text);
        ui_text(ui, FONT_BODY, row, ALIGN_LEFT, ui->colour->muted, g_strdelimit(text, "\r\n\t", ' '));
    }
}

static void parameters_tab(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    Knobs knobs;
    list_shown_knobs(desk, &knobs);
    if (!desk->presenting) {
        cut_top(room, px(ui, GAP));
        solver_switch(desk, room);
        slow_motion_switch(desk, room);
    }
    for (int i = 0; i < knobs.count; i++) {
        if (!desk->presenting && (i == 0 || i == knobs.controls))
            heading(ui, room, i < knobs.controls ? "Try these" : i ? "Other parameters" : "Parameters");
        if (knobs.knob[i].axis != AXIS_Z) // the frame's slider is under the map
            slider(desk, room, &knobs.knob[i]);
    }
    if (desk->presenting)
        slow_motion_switch(desk, room);
    else
        formula_rows(desk, room);
}

void sidebar(Desk *desk, Rect place) {
    static const char *const names[] = {"Sliders", "Setup", "Display", "Fit"};
    static void (*const tabs[])(Desk *, Rect *) = {parameters_tab, setup_tab, display_tab, fit_tab};
    Ui *ui = &desk->ui;
    double margin = px(ui, MARGIN);
    if (!desk->presenting) {
        gui_fill(place, ui->colour->panel, 0);
        gui_fill(cut_right(&place, px(ui, 1)), ui->colour->border, 0);
        cut_top(&place, px(ui, 10));
        int picked = segments(ui, inset(cut_top(&place, px(ui, CONTROL_HEIGHT)), margin, 0),
                              (Choices){names, COUNT_OF(names), desk->tab, NULL});
        desk->tab = picked >= 0 ? picked : desk->tab;
        cut_top(&place, px(ui, 2));
    }
    int tab = desk->presenting ? 0 : desk->tab;
    Rect room = gui_begin_panel(names[tab], place, 0, 0);
    room.width = place.width; // the scroll bar lies in the margin
    room = inset(room, margin, 0);
    tabs[tab](desk, &room);
    if (tab == TAB_SLIDERS) {
        question_button(desk, &room);
        equation_rows(desk, &room, place.y + place.height - px(ui, GAP));
    }
    gui_end_panel(room.y + px(ui, GAP));
}
