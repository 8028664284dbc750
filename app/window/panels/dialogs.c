// What all dialogs share, and the three that ask a question.
#include <math.h>

#include "app/window/panels/panels.h"
#include "app/window/state/files.h"

Rect begin_dialog(Desk *desk, const char *title, double width, double height) {
    Ui *ui = &desk->ui;
    double margin = px(ui, 20);
    Rect box = centred(ui->screen, fmin(width, ui->screen.width - 2 * margin),
                       fmin(height, ui->screen.height - 2 * margin));
    gui_begin_panel("dialog", box, ui->colour->raised, px(ui, 10));
    gui_outline(box, ui->colour->border, px(ui, 10), px(ui, 1));
    Rect room = inset(box, margin, px(ui, 16)), row = cut_top(&room, px(ui, CONTROL_HEIGHT));
    if (icon_button(ui, "close", cut_right(&row, row.height), ICON_CLOSE, false, "Esc"))
        desk_cancel_dialog(desk);
    ui_text(ui, FONT_TITLE, row, ALIGN_LEFT, ui->colour->text, title);
    cut_top(&room, px(ui, 10));
    return room;
}

// The answers end with NULL; the first is at the right, and is the one suggested. Returns the chosen one, or
// -1.
static int ask(Desk *desk, const char *title, const char *text, const char *const *answers) {
    Ui *ui = &desk->ui;
    double width = px(ui, 480);
    Rect room = begin_dialog(desk, title, width,
                             ui_paragraph_height(ui, FONT_BODY, width - px(ui, 40), text) + px(ui, 118));
    Rect row = cut_bottom(&room, px(ui, 30));
    ui_paragraph(ui, FONT_BODY, &room, ui->colour->muted, text);
    int chosen = -1;
    for (int i = 0; answers[i]; i++) {
        if (button(ui, cut_right(&row, button_width(ui, answers[i]) + px(ui, GAP)), answers[i],
                   i ? BUTTON_PLAIN : BUTTON_PRIMARY, NULL))
            chosen = i;
        cut_right(&row, px(ui, GAP));
    }
    gui_end_panel(row.y);
    return chosen;
}

static void replace_dialog(Desk *desk) {
    g_autofree char *path = picker_path(&desk->picker);
    g_autofree char *text = g_strdup_printf("%s is already there. What it holds now will be lost.", path);
    int answer =
        ask(desk, "Replace the file?", text, (const char *[]){"Replace", "Choose another name", NULL});
    if (answer == 0)
        picker_write(desk);
    else if (answer == 1)
        desk_cancel_dialog(desk);
}

static void reload_dialog(Desk *desk) {
    g_autofree char *text =
        g_strdup_printf("%s has changed on the disk, and you have changed the scene here too. "
                        "After a reload, Undo brings your changes back.",
                        desk->session->document->name);
    int answer = ask(desk, "Reload the scene?", text, (const char *[]){"Reload", "Keep mine", NULL});
    if (answer >= 0)
        session_answer_reload(desk->session, answer == 0);
}

static void quit_dialog(Desk *desk) {
    Session *session = desk->session;
    Document *unsaved = session_unsaved(session);
    if (!unsaved && !session->exports->len) { // the export has ended meanwhile
        desk->quits = !(session->message.text[0] && session->message.is_problem);
        desk_cancel_dialog(desk);
        return;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < session->documents->len; i++) {
        const Document *document = session->documents->pdata[i];
        if (document->modified)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "There are unsaved changes in ",
                                   document->name);
    }
    g_string_append(text, unsaved ? ". " : "");
    if (session->exports->len)
        g_string_append_printf(text, "%s is still being written.%s",
                               export_task_path(session->exports->pdata[0]),
                               unsaved ? "" : " The window will close when it is done.");
    const char *const answers[] = {"Save…", unsaved ? "Quit without saving" : "Quit now", "Cancel", NULL};
    int skipped = unsaved ? 0 : 1, answer = ask(desk, "Quit?", text->str, answers + skipped);
    answer += answer >= 0 ? skipped : 0;
    if (answer == 0) {
        session_select(session, unsaved);
        desk_open_dialog(desk, DIALOG_SAVE);
        desk->quits_after_saving = true;
    }
    desk->quits |= answer == 1;
    if (answer == 2)
        desk_cancel_dialog(desk);
}

void dialogs(Desk *desk) {
    static void (*const dialog[])(Desk *) = {
        [DIALOG_GALLERY] = gallery_dialog, [DIALOG_KEYS] = keys_dialog,
        [DIALOG_OPEN] = picker_dialog,     [DIALOG_SAVE] = picker_dialog,
        [DIALOG_EXPORT] = picker_dialog,   [DIALOG_REPLACE] = replace_dialog,
        [DIALOG_RELOAD] = reload_dialog,   [DIALOG_QUIT] = quit_dialog,
        [DIALOG_COLUMNS] = columns_dialog};
    if (desk->dialog == DIALOG_NONE)
        return;
    gui_begin_panel("shade", desk->ui.screen, desk->ui.colour->shade, 0); // which also takes the pointer
    dialog[desk->dialog](desk);
    gui_end_panel(0);
}
