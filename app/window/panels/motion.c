// The probe's row of panels: its motion with a play button, or the spectrum along its row.
#include <math.h>

#include "app/window/panels/chart.h"
#include "app/window/state/playback.h"

static void transport(Desk *desk, Rect row) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    Playback *playback = &session->playback;
    const Motion *motion = probe_motion(&session->probe);
    if (icon_button(ui, "play motion", cut_left(&row, row.height),
                    playback->motion_plays ? ICON_PAUSE : ICON_PLAY, true,
                    "Play the motion at the probe (K)"))
        playback_toggle_motion(session);
    Rect time_place = inset(cut_left(&row, px(ui, 116)), px(ui, GAP), 0);
    if (motion) {
        g_autofree char *time = g_strdup_printf("t = %.4g %s", playback->moment * motion_duration(motion),
                                                unit_name(motion->scene->units, KIND_TIME));
        ui_text(ui, FONT_SMALL, time_place, ALIGN_LEFT, ui->colour->text, time);
    }
    const Mode mode = session_scene(session)->plan->mode;
    if (mode == MODE_STEADY || mode == MODE_FLOQUET) {
        const char *caveat =
            mode == MODE_STEADY ? "the start, not the steady state" : "the start, not the Floquet mode";
        ui_text(ui, FONT_SMALL, cut_right(&row, ui_text_width(ui, FONT_SMALL, caveat) + px(ui, 2 * GAP)),
                ALIGN_CENTRE, ui->colour->muted, caveat);
    }
    cut_right(&row, px(ui, GAP));
    if (track(ui, "moment", row, &playback->moment, ui->colour->accent,
              "The time that the panels below show"))
        playback->motion_plays = false;
}

static void motion_panels(Desk *desk, const Motion *motion, Rect place) {
    if (filled_motion_pane(desk, motion, place))
        return;
    levels_panel(desk, motion, cut_left(&place, round(0.29 * place.width)));
    if (motion->level_count)
        populations_panel(desk, motion, cut_right(&place, round(place.width / 2)));
    else
        bloch_panel(desk, motion, cut_right(&place, round(fmin(1.05 * place.height, 0.36 * place.width))));
    history_panel(desk, motion, place);
}

static void subject_switch(Desk *desk, Rect *row) {
    static const char *const labels[] = {"Motion", "Quasienergies"};
    static const char *const hints[] = {"The probe's point through time (Q)",
                                        "The Floquet modes along the probe's row (Q)"};
    Probe *probe = &desk->session->probe;
    Choices choices = {labels, COUNT_OF(labels), probe->subject == PROBE_SPECTRUM, hints};
    int picked = segments(&desk->ui, cut_left(row, segments_width(&desk->ui, choices)), choices);
    if (picked >= 0)
        probe->chosen = picked ? PROBE_SPECTRUM : PROBE_MOTION;
    cut_left(row, px(&desk->ui, GAP));
}

static void probe_bar(Desk *desk, Rect row) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    if (session_scene(session)->view.probe_count &&
        icon_button(ui, "unpin", cut_right(&row, row.height), ICON_CLOSE, false, "Unpin the probe (Esc)"))
        session_set(session, "view.probe=null");
    if (session_scene(session)->plan->axis_count)
        subject_switch(desk, &row);
    if (session_scene(session)->view.probe_count && session->probe.subject != PROBE_SPECTRUM &&
        toggle_chip(ui, "second probe", cut_right(&row, ui_text_width(ui, FONT_SMALL, "Keep") + px(ui, 16)),
                    "Keep", session->second_probe.is_kept, "Keep a probe here, to compare two points (X)"))
        session_toggle_second_probe(session);
    if (session->probe.subject != PROBE_SPECTRUM)
        transport(desk, row);
    else
        ui_text(ui, FONT_SMALL, inset(row, px(ui, GAP), 0), ALIGN_LEFT, ui->colour->muted,
                probe_is_settled(&session->probe) ? "A line's width is its overlap with the start"
                                                  : "Finding the Floquet modes…");
}

void probe_panels(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    const Probe *probe = &desk->session->probe;
    gui_fill(inset(cut_top(&place, px(ui, 1)), px(ui, 6), 0), ui->colour->border, 0);
    probe_bar(desk, inset(cut_top(&place, px(ui, 32)), px(ui, 6), px(ui, 4)));
    if (probe->failed) {
        place = inset(place, px(ui, MARGIN), px(ui, MARGIN));
        ui_mark(ui, "probe problem", place);
        ui_paragraph(ui, FONT_BODY, &place, ui->colour->problem, probe->error.message);
    } else if (probe_motion(probe)) {
        motion_panels(desk, probe_motion(probe), place);
    } else if (probe_spectrum(probe)) {
        quasienergy_panels(desk, probe_spectrum(probe), place);
    } else if (probe->subject != PROBE_SPECTRUM) {
        ui_text(ui, FONT_BODY, place, ALIGN_CENTRE, ui->colour->muted, "Following this point through time…");
    }
}
