// The strip above the map, which chooses what it shows.
#include <math.h>

#include "app/window/panels/panels.h"

static void quantity_segments(Desk *desk, Rect *room, Choices choices, const MapQuantity *quantities) {
    Ui *ui = &desk->ui;
    for (int i = 0; i < choices.count; i++)
        choices.chosen = quantities[i] == desk->session->quantity ? i : choices.chosen;
    int picked = segments(ui, cut_left(room, segments_width(ui, choices)), choices);
    if (picked >= 0)
        session_show(desk->session, quantities[picked]);
    cut_left(room, px(ui, GAP));
}

static bool toggle_button(Ui *ui, Rect *room, const char *label, bool on, const char *hint) {
    bool clicked =
        button(ui, cut_left(room, button_width(ui, label)), label, on ? BUTTON_ON : BUTTON_PLAIN, hint);
    cut_left(room, px(ui, GAP));
    return clicked;
}

static void threshold_tracks(Desk *desk, Rect room) {
    static const char *const names[] = {"live threshold", "held threshold"};
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    Knob knob = {.range = session_value_range(session)};
    room.width = fmin(room.width, px(ui, 260));
    for (int i = 0; i < 2; i++) {
        Rect line = {room.x, room.y + px(ui, 16) * i - px(ui, 2), room.width, px(ui, 16)};
        g_autofree char *text = g_strdup_printf("%s > %.3g", i ? "held" : "live", session->threshold[i]);
        ui_text(ui, FONT_SMALL, cut_left(&line, px(ui, 88)), ALIGN_LEFT, ui->colour->muted, text);
        double fraction = range_fraction(knob.range, session->threshold[i]);
        fraction = CLAMP(fraction, 0, 1);
        if (track(ui, names[i], line, &fraction, ui->colour->accent, NULL))
            session->threshold[i] = knob_value_at(&knob, fraction);
    }
}

static void held_part(Desk *desk, Rect *room) {
    static const char *const labels[] = {"Minus", "Times", "Mask"};
    static const char *const hints[] = {"The live map minus the held one (4)",
                                        "The live map times the held one (5)",
                                        "The live map, where either map is above its threshold (6)"};
    static const MapQuantity quantities[] = {QUANTITY_MINUS_HELD, QUANTITY_TIMES_HELD, QUANTITY_MASKED};
    Session *session = desk->session;
    if (toggle_button(&desk->ui, room, "Hold", session->held,
                      "Keep this map to compare with, or let it go (H)"))
        session_toggle_hold(session);
    if (session->held)
        quantity_segments(desk, room, (Choices){labels, COUNT_OF(labels), -1, hints}, quantities);
    if (session->quantity == QUANTITY_MASKED)
        threshold_tracks(desk, *room);
    else if (session->held && toggle_button(&desk->ui, room, "Beside", session->held_beside,
                                            "Show the held map beside the live one (7)"))
        session_toggle_held_beside(session);
}

void view_bar(Desk *desk, Rect place) {
    static const char *const labels[] = {"Value", "Error", "Jumps − master"};
    static const char *const hints[] = {"The observable (1)",
                                        "The standard error of the trajectories' mean (2)",
                                        "The difference between the two solvers (3)"};
    static const MapQuantity quantities[] = {QUANTITY_VALUE, QUANTITY_ERROR, QUANTITY_JUMPS_MINUS_MASTER};
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    cut_top(&place, px(ui, 10));
    Rect room = inset(cut_top(&place, px(ui, CONTROL_HEIGHT)), px(ui, MARGIN), 0);
    if (session_shows_data(session)) {
        data_bar(desk, room);
        return;
    }
    if (session_scene(session)->data &&
        toggle_button(ui, &room, "Data", false, "Show the data and the residual beside the theory (D)"))
        desk_show_data(desk, DATA_BESIDE);
    quantity_segments(desk, &room, (Choices){labels, COUNT_OF(labels), -1, hints}, quantities);
    Panel side = session_side_panel(session);
    if (side != PANEL_MAP &&
        toggle_button(ui, &room, side == PANEL_RAW ? "Raw map" : "Fourier",
                      view_has_panel(&session_scene(session)->view, side),
                      side == PANEL_RAW ? "Show the map as it was computed, beside this (F)"
                                        : "Show the Fourier transform beside the map (F)"))
        session_toggle_side(session);
    held_part(desk, &room);
}
