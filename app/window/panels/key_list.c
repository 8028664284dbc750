// The list of all the keys, in two columns.
#include <math.h>

#include "app/window/panels/keys.h"

void keys_dialog(Desk *desk) {
    enum { GROUPS_IN_A_COLUMN = 2 };
    Ui *ui = &desk->ui;
    Rect place = begin_dialog(desk, "Keys", px(ui, 820), px(ui, 720));
    Rect room = gui_begin_panel("keys", place, 0, 0);
    double width = floor((room.width - px(ui, 24)) / 2);
    Rect columns[] = {cut_left(&room, width), cut_right(&room, width)}, *column = columns;
    int groups = 0;
    for (const KeyBinding *binding = key_bindings; binding < key_bindings + key_binding_count; binding++) {
        if (binding->group) {
            column = &columns[groups++ >= GROUPS_IN_A_COLUMN];
            heading(ui, column, binding->group);
        }
        if (!binding->keys)
            continue;
        Rect row = cut_top(column, px(ui, 23));
        ui_text(ui, FONT_STRONG, cut_left(&row, px(ui, 100)), ALIGN_LEFT, ui->colour->accent, binding->keys);
        ui_text(ui, FONT_BODY, row, ALIGN_LEFT, ui->colour->text, binding->meaning);
    }
    gui_end_panel(fmax(columns[0].y, columns[1].y));
    gui_end_panel(place.y);
}
