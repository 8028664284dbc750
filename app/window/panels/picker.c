// The file picker, for opening, saving and exporting.
#include <math.h>
#include <string.h>

#include "app/window/panels/panels.h"
#include "app/window/state/exports.h"
#include "app/window/state/files.h"

enum { MOST_ENTRIES = 2000 };

static const char *listed_endings(Dialog purpose) {
    return purpose == DIALOG_SAVE ? "\\.json$"
           : purpose == DIALOG_OPEN
               ? "\\.(json|npz|png|svg|pdf|html?|csv|tsv|txt|dat|npy|mat|h5|hdf5?|nc4?|cdf)$"
               : "\\.(npz|csv|txt|png|svg|pdf|html?|mp4|gif)$";
}

static int compare_entries(const void *a, const void *b) {
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    int folders_first = g_str_has_suffix(second, "/") - g_str_has_suffix(first, "/");
    return folders_first ? folders_first : g_ascii_strcasecmp(first, second);
}

static void enter_folder(Picker *picker, const char *path) {
    char *folder = g_canonicalize_filename(path, NULL);
    picker_destroy(picker);
    picker->folder = folder;
    picker->entries = g_ptr_array_new_with_free_func(g_free);
    picker->takes_keyboard = true;
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &failure);
    g_strlcpy(picker->problem, listing ? "" : failure->message, sizeof picker->problem);
    g_autoptr(GRegex) wanted =
        g_regex_new(listed_endings(picker->purpose), G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    for (const char *name;
         listing && picker->entries->len < MOST_ENTRIES && (name = g_dir_read_name(listing));) {
        g_autofree char *entry = g_build_filename(folder, name, NULL);
        bool is_folder = g_file_test(entry, G_FILE_TEST_IS_DIR);
        if (name[0] != '.' && (is_folder || g_regex_match(wanted, name, 0, NULL)))
            g_ptr_array_add(picker->entries, g_strconcat(name, is_folder ? "/" : "", NULL));
    }
    if (picker->entries->len == MOST_ENTRIES)
        g_strlcpy(picker->problem, "This folder has more than can be listed; any name can be typed",
                  sizeof picker->problem);
    g_ptr_array_sort(picker->entries, compare_entries);
    if (strcmp(folder, "/") != 0)
        g_ptr_array_insert(picker->entries, 0, g_strdup("../"));
}

void picker_destroy(Picker *picker) {
    g_clear_pointer(&picker->folder, g_free);
    g_clear_pointer(&picker->entries, g_ptr_array_unref);
}

void picker_start(Desk *desk, Dialog purpose) {
    Picker *picker = &desk->picker;
    const Document *document = desk->session->document;
    g_autofree char *stem = document_stem(document);
    const char *own = document->path ? document->path : scene_keyword(document->scene, "data.file");
    g_autofree char *own_folder = own && g_path_is_absolute(own) ? g_path_get_dirname(own) : NULL;
    picker->purpose = purpose;
    picker->name[0] = '\0';
    if (purpose != DIALOG_OPEN)
        g_snprintf(picker->name, sizeof picker->name, "%s.%s", stem, purpose == DIALOG_SAVE ? "json" : "png");
    picker->movie = desk->session->playback.knob_plays     ? EXPORT_SLIDER
                    : desk->session->playback.motion_plays ? EXPORT_MOTION
                                                           : EXPORT_VALUES;
    picker->dark = document->scene->view.theme == THEME_DARK;
    bool beside_own = own_folder && (purpose == DIALOG_SAVE || !picker->folder);
    enter_folder(picker, beside_own ? own_folder : picker->folder ? picker->folder : ".");
}

static char *typed_path(const Picker *picker) {
    if (g_str_has_prefix(picker->name, "~/"))
        return g_canonicalize_filename(picker->name + 2, g_get_home_dir());
    return g_canonicalize_filename(picker->name, picker->folder);
}

char *picker_path(const Picker *picker) {
    g_autofree char *path = typed_path(picker), *name = g_path_get_basename(path);
    bool needs_ending = picker->purpose == DIALOG_SAVE     ? !g_str_has_suffix(name, ".json")
                        : picker->purpose == DIALOG_EXPORT ? !strchr(name, '.')
                                                           : false;
    return g_strconcat(path, !needs_ending ? "" : picker->purpose == DIALOG_SAVE ? ".json" : ".png", NULL);
}

// A failure keeps the dialog open, and is shown in it.
static void conclude(Desk *desk, bool succeeded) {
    Picker *picker = &desk->picker;
    desk->dialog = succeeded ? DIALOG_NONE : picker->purpose;
    if (!succeeded) {
        g_strlcpy(picker->problem, desk->session->message.text, sizeof picker->problem);
        desk->session->message.text[0] = '\0';
        picker->takes_keyboard = true;
    } else if (desk->quits_after_saving) {
        desk->quits_after_saving = false;
        desk_ask_to_quit(desk);
    }
}

void picker_write(Desk *desk) {
    g_autofree char *path = picker_path(&desk->picker);
    g_autoptr(Changes) changes = export_changes(desk);
    ExportOrder order = export_order(desk);
    order.path = path;
    conclude(desk, desk->picker.purpose == DIALOG_SAVE ? session_save(desk->session, path)
                                                       : session_export(desk->session, order, changes));
}

// A stack's figures are numbered where the name is such as frame%03d.png, and any of them may be there
// already.
static bool may_replace(const Desk *desk, const char *path) {
    bool numbered = desk->picker.purpose == DIALOG_EXPORT && strchr(desk->picker.name, '%');
    return numbered || session_will_find_file(desk->session, path);
}

static void accept(Desk *desk) {
    Picker *picker = &desk->picker;
    g_autofree char *typed = typed_path(picker), *path = picker_path(picker);
    if (g_file_test(typed, G_FILE_TEST_IS_DIR)) {
        picker->name[0] = '\0';
        enter_folder(picker, typed);
    } else if (picker->purpose == DIALOG_OPEN) {
        conclude(desk, session_open(desk->session, path));
    } else if (may_replace(desk, path)) {
        desk->dialog = DIALOG_REPLACE;
    } else {
        picker_write(desk);
    }
}

static void entry_list(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    Picker *picker = &desk->picker;
    Rect room = inset(gui_begin_panel(picker->folder, place, ui->colour->stage, px(ui, ROUNDING)), px(ui, 4),
                      px(ui, 4));
    g_autofree char *clicked = NULL;
    bool twice = false;
    for (guint i = 0; i < picker->entries->len; i++) {
        const char *entry = picker->entries->pdata[i];
        Rect row = cut_top(&room, px(ui, 26));
        if (row.y + row.height < place.y || row.y > place.y + place.height)
            continue;
        Touch touch = list_item(ui, entry, row, entry, strcmp(entry, picker->name) == 0);
        if (!clicked && (touch.clicked || (touch.double_clicked && strcmp(entry, picker->name) == 0))) {
            clicked = g_strdup(entry);
            twice = touch.double_clicked;
        }
    }
    gui_end_panel(room.y);
    gui_outline(inset(place, -1, -1), ui->colour->border, px(ui, ROUNDING), 1);
    if (clicked && g_str_has_suffix(clicked, "/")) {
        g_autofree char *path = g_build_filename(picker->folder, clicked, NULL);
        enter_folder(picker, path);
    } else if (clicked) {
        g_strlcpy(picker->name, clicked, sizeof picker->name);
        picker->takes_keyboard = !twice;
        if (twice)
            accept(desk);
    }
}

void picker_dialog(Desk *desk) {
    Ui *ui = &desk->ui;
    Picker *picker = &desk->picker;
    bool exports = picker->purpose == DIALOG_EXPORT, opens = picker->purpose == DIALOG_OPEN;
    const char *verb = exports ? "Export" : opens ? "Open" : "Save";
    Rect room = begin_dialog(desk,
                             exports ? "Export"
                             : opens ? "Open a scene, measured file, result or figure"
                                     : "Save the scene",
                             px(ui, exports ? 1100 : 640), px(ui, exports ? 640 : 500));
    double top = room.y, gap = px(ui, GAP);
    if (exports) {
        export_preview(desk, cut_right(&room, round(fmin(0.46 * room.width, room.width - px(ui, 450)))));
        cut_right(&room, 2 * gap);
    }
    ui_text(ui, FONT_SMALL, cut_top(&room, px(ui, 24)), ALIGN_LEFT, ui->colour->muted, picker->folder);
    Rect row = cut_bottom(&room, px(ui, 30));
    cut_bottom(&room, gap);
    if (picker->problem[0]) {
        Rect lines = cut_bottom(&room, ui_paragraph_height(ui, FONT_SMALL, room.width, picker->problem));
        ui_mark(ui, "picker problem", lines);
        ui_paragraph(ui, FONT_SMALL, &lines, ui->colour->problem, picker->problem);
    }
    if (exports)
        export_options(desk, cut_bottom(&room, export_options_height(desk)));
    cut_bottom(&room, gap);
    g_autofree char *label = g_strconcat(verb, " file", NULL);
    bool accepted = button(ui, cut_right(&row, button_width(ui, label) + gap), label, BUTTON_PRIMARY, NULL);
    cut_right(&row, gap);
    ui_mark(ui, "file name", row);
    fonts_notice(ui->fonts, picker->name);
    accepted |=
        gui_text_entry("file name", row, picker->name, sizeof picker->name, picker->takes_keyboard).entered;
    picker->takes_keyboard = false;
    entry_list(desk, room);
    gui_end_panel(top);
    if (accepted)
        accept(desk);
}
