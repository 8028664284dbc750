#include "app/window/panels/panels.h"
#include "app/window/state/files.h"
#include "render/figure/tex.h"

static bool tool(Ui *ui, Rect *room, const char *label, bool enabled, const char *hint) {
    return button(ui, cut_right(room, button_width(ui, label)), label,
                  enabled ? BUTTON_QUIET : BUTTON_DISABLED, hint);
}

static void divider(Ui *ui, Rect *room) {
    gui_fill(centred(cut_right(room, px(ui, 13)), px(ui, 1), px(ui, 18)), ui->colour->border, 0);
}

static void page_turner(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    if (icon_button(ui, "previous scene", cut_left(&place, place.height), ICON_LEFT, false,
                    "Previous scene (PageUp)"))
        session_turn_page(desk->session, -1);
    if (icon_button(ui, "next scene", cut_right(&place, place.height), ICON_RIGHT, false,
                    "Next scene (PageDown)"))
        session_turn_page(desk->session, 1);
    g_autofree char *page =
        g_strdup_printf("%u / %u", session_page(desk->session) + 1, desk->session->documents->len);
    ui_text(ui, FONT_SMALL, place, ALIGN_CENTRE, ui->colour->muted, page);
}

static void title(Desk *desk, Rect room) {
    Ui *ui = &desk->ui;
    const Document *document = desk->session->document;
    g_autofree char *text = tex_to_scripts(*document->scene->title ? document->scene->title : document->name);
    double width = ui_text_width(ui, FONT_TITLE, text);
    ui_text(ui, FONT_TITLE, room, ALIGN_LEFT, ui->colour->text, text);
    cut_left(&room, width + px(ui, 10));
    if (document->modified && !desk->presenting && room.width > ui_text_width(ui, FONT_SMALL, "edited"))
        ui_text(ui, FONT_SMALL, room, ALIGN_LEFT, ui->colour->muted, "edited");
}

static void tools(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    Document *document = desk->session->document;
    if (tool(ui, room, "Keys", true, "List all the keys (F1)"))
        desk_open_dialog(desk, DIALOG_KEYS);
    if (tool(ui, room, "Present", true, "Full screen, with large type (F5)"))
        desk->presenting = true;
    divider(ui, room);
    if (tool(ui, room, "Export", true, "Write a figure, data or a movie (Ctrl+E). P saves a PNG at once"))
        desk_open_dialog(desk, DIALOG_EXPORT);
    if (tool(ui, room, "Save", true, "Save this state as a scene (Ctrl+S)"))
        desk_open_dialog(desk, DIALOG_SAVE);
    if (tool(ui, room, "Open", true,
             "Open a scene, measured file, result or figure (Ctrl+O), or drop one on the window"))
        desk_open_dialog(desk, DIALOG_OPEN);
    if (tool(ui, room, "Gallery", true, "Choose one of the examples (G)"))
        desk_open_dialog(desk, DIALOG_GALLERY);
    divider(ui, room);
    if (tool(ui, room, "Reset", document->modified, "Go back to the scene as it was opened or saved (R)"))
        document_reset(document);
    if (tool(ui, room, "Redo", document->future.length, "Ctrl+Y"))
        document_redo(document);
    if (tool(ui, room, "Undo", document->past.length, "Ctrl+Z"))
        document_undo(document);
}

static Rect bar_row(Ui *ui, Rect place) {
    return centred(place, place.width - 2 * px(ui, GAP), px(ui, CONTROL_HEIGHT));
}

void toolbar(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    gui_fill(place, ui->colour->panel, 0);
    gui_fill(cut_bottom(&place, px(ui, 1)), ui->colour->border, 0);
    Rect room = bar_row(ui, place);
    tools(desk, &room);
    page_turner(desk, cut_left(&room, px(ui, 104)));
    title(desk, inset(room, px(ui, GAP), 0));
}

void presenter_title(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    Rect room = bar_row(ui, place);
    if (desk->presenting && icon_button(ui, "stop presenting", cut_right(&room, room.height), ICON_CLOSE,
                                        false, "Stop presenting (Esc)"))
        desk->presenting = false;
    page_turner(desk, cut_right(&room, px(ui, 104)));
    title(desk, inset(room, px(ui, GAP), 0));
}
