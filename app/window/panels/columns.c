// The dialog that asks what to take from a measured file.
#include <string.h>

#include "app/window/panels/panels.h"
#include "app/window/state/files.h"

// Returns true, with the new choice in `*name`, where the user has made one. `automatic` names the lack of
// one.
static bool name_menu(Ui *ui, Rect *room, const char *label, const char *automatic, GStrv names,
                      char **name) {
    g_autoptr(GPtrArray) labels = g_ptr_array_new();
    g_ptr_array_add(labels, (char *)automatic);
    int chosen = *name ? -1 : 0;
    for (GStrv each = names; each && *each; each++) {
        chosen = g_strcmp0(*each, *name) == 0 ? (int)labels->len : chosen;
        g_ptr_array_add(labels, *each);
    }
    int picked = menu(ui, label, labelled_row(ui, room, label), *name ? *name : automatic,
                      (Choices){(const char *const *)labels->pdata, (int)labels->len, chosen, NULL}, NULL);
    if (picked < 0)
        return false;
    g_free(*name);
    *name = picked ? g_strdup(labels->pdata[picked]) : NULL;
    return true;
}

static Phrase automatic_choice(const Measurement *read, const char *chosen, const char *taken) {
    return !read->is_read || chosen ? phrase("Automatic")
                                    : phrase("Automatic: %.100s", *taken ? taken : "none");
}

static void choice_rows(Desk *desk, Rect *room) {
    static const char *const marks[] = {"Automatic", "Point", "Comma"};
    Ui *ui = &desk->ui;
    const Opening *opening = &desk->session->opening;
    const Measurement *read = opening->waiting;
    const Measured *map = &read->reading.map;
    GStrv names = read->reading.choices;
    Measurement *next = measurement_like(opening->coming ? opening->coming : read);
    bool changed =
        name_menu(ui, room, "Along x", automatic_choice(read, read->x, map->grid.axis[AXIS_X].name).text,
                  names, &next->x);
    changed |= name_menu(ui, room, "Along y",
                         automatic_choice(read, read->y, map->grid.axis[AXIS_Y].name).text, names, &next->y);
    changed |= name_menu(ui, room, "Value", automatic_choice(read, read->value, map->name).text, names,
                         &next->value);
    if (next->value)
        changed |= name_menu(ui, room, "Imaginary", "None", names, &next->imaginary);
    if (!read->reading.listing || g_str_has_prefix(read->reading.listing->str, "text")) {
        int picked =
            segments(ui, labelled_row(ui, room, "Decimals"),
                     (Choices){marks, COUNT_OF(marks), (next->decimal != 0) + (next->decimal == ','), NULL});
        if (picked >= 0)
            next->decimal = "\0.,"[picked];
        changed |= picked >= 0;
    }
    if (changed)
        session_choose_columns(desk->session, next);
    else
        measurement_free(next);
}

static void findings(Ui *ui, Rect place, const Measurement *read) {
    Rect room = inset(gui_begin_panel("findings", place, ui->colour->stage, px(ui, ROUNDING)), px(ui, 10),
                      px(ui, GAP));
    const GridAxis *axis = read->reading.map.grid.axis;
    if (!read->is_read) {
        ui_mark(ui, "columns problem", room);
        ui_paragraph(ui, FONT_BODY, &room, ui->colour->problem, read->problem.message);
    } else {
        ui_paragraph(
            ui, FONT_BODY, &room, ui->colour->text,
            axis[AXIS_Y].at
                ? phrase("This gives a map of %u × %u points.", axis[AXIS_X].points, axis[AXIS_Y].points).text
                : phrase("This gives a curve of %u points.", axis[AXIS_X].points).text);
    }
    cut_top(&room, px(ui, GAP));
    for (int i = 0; i < read->reading.notices.count; i++)
        ui_paragraph(ui, FONT_SMALL, &room, ui->colour->text, read->reading.notices.text[i]);
    if (read->reading.listing) {
        g_autofree char *listing = g_strconcat("Format: ", read->reading.listing->str, NULL);
        ui_paragraph(ui, FONT_SMALL, &room, ui->colour->muted, listing);
    }
    gui_end_panel(room.y);
}

void columns_dialog(Desk *desk) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    const Measurement *read = session->opening.waiting;
    if (!read)
        return;
    g_autofree char *name = g_filename_display_basename(read->path),
                    *title = g_strconcat("What to take from ", name, NULL);
    Rect room = begin_dialog(desk, title, px(ui, 600), px(ui, 500));
    double top = room.y;
    if (session->opening.waiting) { // unless it has just been closed
        bool is_ready = read->is_read && !session->opening.job;
        Rect row = cut_bottom(&room, px(ui, 30));
        cut_bottom(&room, px(ui, GAP));
        choice_rows(desk, &room);
        cut_top(&room, px(ui, GAP));
        findings(ui, room, read);
        if (button(ui, cut_right(&row, px(ui, 110)), "Use these", is_ready ? BUTTON_PRIMARY : BUTTON_DISABLED,
                   NULL))
            session_accept_opening(session);
        ui_text(ui, FONT_BODY, row, ALIGN_LEFT, ui->colour->muted, session->opening.job ? "Reading…" : "");
    }
    gui_end_panel(top);
}
