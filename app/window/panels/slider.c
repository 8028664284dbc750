// The rows that show one setting of the scene.
#include <math.h>
#include <stdio.h>

#include "app/window/panels/panels.h"
#include "app/window/state/playback.h"
#include "sim/text/decimal.h"

const char *number_field(Ui *ui, const char *name, Rect place, double value, const char *hint) {
    char shown[32], exact[DECIMAL_SIZE];
    snprintf(shown, sizeof shown, value == round(value) && fabs(value) < 1e16 ? "%.0f" : "%.5g", value);
    decimal_format(value, exact);
    return value_field(ui, name, place, shown, exact, true, hint);
}

static void slider_value(Desk *desk, Rect *line, const Knob *knob) {
    Ui *ui = &desk->ui;
    KnobText value = knob_text(knob);
    g_autofree char *name = g_strconcat(knob->path, " value", NULL);
    bool typing = g_str_equal(ui->entry.owner, name);
    double width =
        typing ? px(ui, 110) : fmax(ui_text_width(ui, FONT_BODY, value.shown) + px(ui, 10), px(ui, 34));
    const char *typed =
        value_field(ui, name, cut_right(line, width), value.shown, value.precise, false,
                    *knob->unit ? "Click to type a value, with a unit if you like" : "Click to type a value");
    if (!typed)
        return;
    g_autofree char *text = knob_typed_value(knob, typed);
    desk->slider_moves = true;
    session_type_knob(desk->session, knob, text);
}

// Where room is short, the symbol at the end matters more than this first word.
static void slider_label(Ui *ui, Rect place, const char *label) {
    bool shortens = g_str_has_prefix(label, "Drive ") && ui_text_width(ui, FONT_BODY, label) > place.width;
    g_autofree char *text = g_strdup(label + (shortens ? sizeof "Drive" : 0));
    if (shortens)
        text[0] = g_ascii_toupper(text[0]);
    ui_text(ui, FONT_BODY, place, ALIGN_LEFT, ui->colour->muted, text);
}

void slider(Desk *desk, Rect *room, const Knob *knob) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    Rect line = cut_top(room, px(ui, 24)), below = cut_top(room, px(ui, 18));
    cut_top(room, px(ui, 3));
    if (desk->knob_has_keyboard && g_str_equal(desk->last_knob, knob->path)) {
        Rect both = inset((Rect){line.x, line.y, line.width, line.height + below.height}, -px(ui, 5), 0);
        ui_mark(ui, "focus", both);
        gui_outline(both, ui->colour->accent, px(ui, ROUNDING), px(ui, 1.5));
        if (desk->reveals_knob)
            gui_scroll_to(both);
        desk->reveals_knob = false;
    }
    const char *role = knob->axis == AXIS_Z ? ". Here it chooses the frame"
                       : knob->axis >= 0    ? ". Here it moves the probe"
                                            : "";
    g_autofree char *help = desk->presenting
                                ? NULL
                                : g_strconcat(knob->help ? knob->help : "", knob->help ? "\n" : "",
                                              "In a scene: ", knob->path, role, NULL);
    g_autofree char *label_name = g_strconcat(knob->path, " label", NULL);
    g_autofree char *play_name = g_strconcat(knob->path, " play", NULL);
    slider_value(desk, &line, knob);
    ui_target(ui, label_name, line, help);
    slider_label(ui, line, knob->label);

    bool plays = playback_plays_knob(session, knob);
    bool toggles = icon_button(ui, play_name, cut_right(&below, px(ui, 20)), plays ? ICON_PAUSE : ICON_PLAY,
                               plays, "Sweep back and forth (Space)");
    cut_right(&below, px(ui, 4));
    double fraction = range_fraction(knob->range, knob->value);
    fraction = isnan(fraction) ? fraction : CLAMP(fraction, 0, 1);
    bool dragged = track(ui, knob->path, below, &fraction, ui->colour->accent, help);
    if (toggles || (dragged && plays))
        playback_toggle_knob(session, knob);
    if (dragged && knob_value_at(knob, fraction) != knob->value)
        session_turn_knob(session, knob, knob_value_at(knob, fraction));
    if (dragged && knob->axis < 0)
        desk->slider_moves = true;
    if (desk->slider_moves)
        ui->wait = 0; // the colour range is let go in the frame after the last move
    if (dragged || toggles)
        g_strlcpy(desk->last_knob, knob->path, sizeof desk->last_knob);
}

void keyword_row(Desk *desk, Rect *room, const char *path, const char *label, const char *hint) {
    const Scene *scene = session_scene(desk->session);
    const char *present = scene_keyword(scene, path);
    Choices choices = {.label = scene_keywords(scene, path), .chosen = -1};
    if (!choices.label)
        return;
    for (; choices.label[choices.count]; choices.count++)
        if (g_strcmp0(choices.label[choices.count], present) == 0)
            choices.chosen = choices.count;
    int picked = menu(&desk->ui, path, labelled_row(&desk->ui, room, label),
                      present ? present : "the scene's own", choices, hint);
    if (picked < 0)
        return;
    g_autoptr(Changes) changes = changes_new();
    change_keyword(changes, scene, path, choices.label[picked]);
    session_change(desk->session, changes, NULL);
}
