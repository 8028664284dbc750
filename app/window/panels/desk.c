#include <math.h>

#include "app/window/panels/panels.h"
#include "app/window/state/files.h"
#include "render/controls/sphere.h"

// Up to a window of this size the type has its plain size; beyond, it grows with the window.
static const double PLAIN_WIDTH = 1700, PLAIN_HEIGHT = 1000;
// A presenter's type is sized as if the screen were this small, whatever its pixels.
static const double SLIDE_WIDTH = 820, SLIDE_HEIGHT = 540;
// No scale leaves less room than this.
static const double LEAST_WIDTH = 720, LEAST_HEIGHT = 480;

// The map's picture should not wait for these, so tasks paint them.
#define PROBE_CHARTS(desk)                                                                                   \
    {                                                                                                        \
        &(desk)->cut[AXIS_X], &(desk)->cut[AXIS_Y], &(desk)->levels, &(desk)->history, &(desk)->populations, \
            &(desk)->equations                                                                               \
    }

void desk_init(Desk *desk, Session *session) {
    *desk = (Desk){.session = session,
                   .shows_notes = true,
                   .theme = {THEME_DARK, THEME_LIGHT},
                   .text_size = 1,
                   .divider = 0.5,
                   .sphere = {.turn = USUAL_TURN, .tilt = USUAL_TILT}};
    ui_init(&desk->ui);
    Chart *charts[] = PROBE_CHARTS(desk);
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        charts[i]->canvas.runner = session->sources.runner;
}

bool desk_is_settled(const Desk *desk) {
    const Chart *charts[] = PROBE_CHARTS(desk);
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        if (charts[i]->canvas.job)
            return false;
    return session_is_settled(desk->session);
}

void desk_destroy(Desk *desk) {
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        canvas_free(&desk->map[slot].chart.canvas);
        canvas_free(&desk->map[slot].guides);
    }
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        canvas_free(&desk->cut[axis].canvas);
    canvas_free(&desk->levels.canvas);
    canvas_free(&desk->history.canvas);
    canvas_free(&desk->populations.canvas);
    canvas_free(&desk->quasienergies.canvas);
    canvas_free(&desk->close_up.canvas);
    canvas_free(&desk->equations.canvas);
    g_strfreev(desk->equation_lines);
    scene_release(desk->equations_of);
    canvas_free(&desk->question);
    preview_stop(&desk->picker.preview);
    canvas_free(&desk->picker.preview.canvas);
    picker_destroy(&desk->picker);
    ui_destroy(&desk->ui);
}

static double fit(DisplaySize size, double width, double height) {
    return fmin(size.width / width, size.height / height);
}

// In eighths, so that resizing the window seldom makes the glyphs again.
static double choose_scale(const Desk *desk, DisplaySize size) {
    double scale = desk->presenting ? fit(size, SLIDE_WIDTH, SLIDE_HEIGHT)
                                    : fmax(size.scale, floor(4 * fit(size, PLAIN_WIDTH, PLAIN_HEIGHT)) / 4);
    scale = fmin(scale * desk->text_size, fit(size, LEAST_WIDTH, LEAST_HEIGHT));
    return fmax(round(8 * scale) / 8, 0.75);
}

static void forget_magnification(Desk *desk) {
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        desk->map[slot].navigation = (Navigation){0};
        desk->map[slot].range = (RangeHold){0};
    }
}

void desk_reset_axes(Desk *desk) {
    forget_magnification(desk);
    session_reset_axes(desk->session);
}

static void follow_session(Desk *desk) {
    Session *session = desk->session;
    if (desk->laid_out != session->document) {
        desk->laid_out = session->document;
        desk->last_knob[0] = '\0';
        desk->question_step = 0;
        second_probe_drop(&session->second_probe);
        desk->knob_has_keyboard = false;
        session->probe.chosen = PROBE_AS_SUITS;
        desk->left_pointer = gui_pointer();
        forget_magnification(desk);
        if (session_scene(session)->data)
            desk->tab = TAB_FIT;
        else if (desk->tab == TAB_FIT)
            desk->tab = TAB_SLIDERS;
    }
    bool asks = session->opening.asks && session->opening.waiting;
    if (desk->dialog == (asks ? DIALOG_NONE : DIALOG_COLUMNS))
        desk->dialog = asks ? DIALOG_COLUMNS : DIALOG_NONE;
    if (session->newer_on_disk && desk->dialog == DIALOG_NONE)
        desk->dialog = DIALOG_RELOAD;
    if (!session->newer_on_disk && desk->dialog == DIALOG_RELOAD)
        desk->dialog = DIALOG_NONE;
    if (desk->dialog != DIALOG_EXPORT && desk->dialog != DIALOG_REPLACE)
        preview_stop(&desk->picker.preview);
    session->wants_thumbnails = desk->dialog == DIALOG_GALLERY;
}

void desk_lay_out(Desk *desk, DisplaySize size, Triangles *triangles) {
    Ui *ui = &desk->ui;
    Rect room = {0, 0, size.width, size.height};
    ui_begin_frame(ui, room, desk->theme[desk->presenting], choose_scale(desk, size), triangles);
    follow_session(desk);
    Chart *charts[] = PROBE_CHARTS(desk);
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        canvas_collect(&charts[i]->canvas);
    desk->readout[0] = desk->probe_readout[0] = '\0';
    desk->slider_moves = false;
    if (desk->blanked) {
        gui_fill(room, 0xFF000000, 0);
        desk->blanked = !ui_target(ui, "blank", room, NULL).clicked;
    } else if (desk->presenting || desk->panes.filling) {
        presenter_title(desk, cut_top(&room, px(ui, 36)));
        presenter_conditions(desk, cut_top(&room, px(ui, 18)));
        ui->dock = (Rect){px(ui, 6), px(ui, 2), room.width - px(ui, 150), room.y - px(ui, 2)};
        stage(desk, room);
    } else {
        toolbar(desk, cut_top(&room, px(ui, 46)));
        status_line(desk, cut_bottom(&room, px(ui, 28)));
        sidebar(desk, cut_left(&room, px(ui, room.width < px(ui, 1200) ? 264 : 296)));
        stage(desk, room);
    }
    if (desk->dialog != DIALOG_NONE) // which the dock would cover
        ui->dock = (Rect){0};
    dialogs(desk);
    follow_session(desk);
    ui_end_frame(ui);
}

void desk_open_dialog(Desk *desk, Dialog dialog) {
    if (dialog == DIALOG_OPEN || dialog == DIALOG_SAVE || dialog == DIALOG_EXPORT)
        picker_start(desk, dialog);
    desk->dialog = dialog;
}

void desk_cancel_dialog(Desk *desk) {
    if (desk->dialog == DIALOG_REPLACE) {
        desk->dialog = desk->picker.purpose;
        desk->picker.takes_keyboard = true;
        return;
    }
    if (desk->dialog == DIALOG_COLUMNS)
        opening_stop(&desk->session->opening);
    if (desk->dialog == DIALOG_RELOAD)
        session_answer_reload(desk->session, false);
    desk->dialog = DIALOG_NONE;
    desk->quits_after_saving = false;
}

void desk_ask_to_quit(Desk *desk) {
    if (session_unsaved(desk->session) || desk->session->exports->len)
        desk->dialog = DIALOG_QUIT;
    else
        desk->quits = true;
}

void desk_toggle_theme(Desk *desk) {
    Theme *theme = &desk->theme[desk->presenting];
    *theme = *theme == THEME_DARK ? THEME_LIGHT : THEME_DARK;
}

const char *desk_message(const Desk *desk, bool *is_problem) {
    const Session *session = desk->session;
    const Error *failure = maps_problem(&session->maps);
    const char *lasting = session->document->file_problem ? session->document->file_problem
                          : failure                       ? failure->message
                                                          : "";
    if (is_problem)
        *is_problem = !session->message.text[0] || session->message.is_problem;
    return session->message.text[0] ? session->message.text : lasting;
}
