// The row of panels that follow the probe through time, and its play button.
#include <math.h>

#include "app/window/panels/chart.h"
#include "app/window/state/playback.h"

static void transport(Desk *desk, Rect row) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    Playback *playback = &session->playback;
    const Motion *motion = session->probe.motion;
    if (session_scene(session)->view.probe_count &&
        icon_button(ui, "unpin", cut_right(&row, row.height), ICON_CLOSE, false, "Unpin the probe (Esc)"))
        session_set(session, "view.probe=null");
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

void motion_panels(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    const Probe *probe = &desk->session->probe;
    gui_fill(inset(cut_top(&place, px(ui, 1)), px(ui, 6), 0), ui->colour->border, 0);
    transport(desk, inset(cut_top(&place, px(ui, 32)), px(ui, 6), px(ui, 4)));
    const Motion *motion = probe->motion;
    if (probe->failed) {
        place = inset(place, px(ui, MARGIN), px(ui, MARGIN));
        ui_paragraph(ui, FONT_BODY, &place, ui->colour->problem, probe->error.message);
        return;
    }
    if (!motion) {
        ui_text(ui, FONT_BODY, place, ALIGN_CENTRE, ui->colour->muted, "Following this point through time…");
        return;
    }
    levels_panel(desk, motion, cut_left(&place, round(0.29 * place.width)));
    if (motion->level_count)
        populations_panel(desk, motion, cut_right(&place, round(place.width / 2)));
    else
        bloch_panel(desk, motion, cut_right(&place, round(fmin(1.05 * place.height, 0.36 * place.width))));
    history_panel(desk, motion, place);
}
