// The export dialog's picture of what it will write, over the figure's own texts.
#include <math.h>

#include "app/window/panels/chart.h"
#include "app/window/state/exports.h"
#include "render/figure/tex.h"
#include "sim/text/json.h"

// In quotes, so that no text is taken for a number or for JSON.
static void set_text(Session *session, const char *path, const char *text) {
    cJSON *string = cJSON_CreateString(text);
    char *quoted = cJSON_PrintUnformatted(string);
    session_set(session, "%s=%s", path, quoted);
    cJSON_free(quoted);
    cJSON_Delete(string);
}

// `present` is what the figure has, be it the scene's own text or the default.
static void text_row(Desk *desk, Rect *room, const char *label, const char *path, const char *present) {
    Ui *ui = &desk->ui;
    Rect row = labelled_row(ui, room, label);
    const char *own = scene_keyword(session_scene(desk->session), path);
    g_autofree char *clear = g_strconcat(path, " clear", NULL), *shown = tex_to_plain(present);
    const bool clears = own && icon_button(ui, clear, cut_right(&row, row.height), ICON_CLOSE, false,
                                           g_str_equal(path, "title") ? "No title" : "Use the default label");
    const char *typed =
        value_field(ui, path, row, shown, present, true, "Click to edit. A formula goes between two $");
    if (clears)
        session_set(desk->session, "%s=null", path);
    else if (typed)
        set_text(desk->session, path, typed);
}

static void text_rows(Desk *desk, Rect *room) {
    const Session *session = desk->session;
    const Slot *shown = &session->maps.slot[SLOT_MAIN];
    g_autofree char *title = g_strdup(session_scene(session)->title);
    text_row(desk, room, "Title", "title", title);
    if (export_order(desk).subject == EXPORT_MOTION || shown->quantity == QUANTITY_NONE)
        return;
    for (int axis = AXIS_X; axis <= AXIS_Y && grid_has_axis(&shown->grid, axis); axis++) {
        g_autofree char *label = slot_axis_label(session, SLOT_MAIN, axis);
        text_row(desk, room, axis ? "y label" : "x label", axis ? "view.y_label" : "view.x_label", label);
    }
    if (shown->quantity == QUANTITY_VALUE || shown->quantity == QUANTITY_MODEL) {
        g_autofree char *label = quantity_label(session->maps.selection.scene, shown->quantity);
        text_row(desk, room, "Values", "view.value_label", label);
    }
    const bool printed = session_scene(session)->view.show_parameters;
    if (switch_row(&desk->ui, room, "Print the parameters", printed, NULL))
        session_set(desk->session, "view.show_parameters=%s", printed ? "null" : "true");
}

void preview_stop(Preview *preview) {
    g_clear_pointer(&preview->task, export_task_release);
    g_clear_pointer(&preview->subject, g_free);
    g_clear_pointer(&preview->image, cairo_surface_destroy);
}

// The last picture stays until the next is ready.
static void follow_choices(Desk *desk, double side) {
    Preview *preview = &desk->picker.preview;
    Session *session = desk->session;
    g_autoptr(Changes) changes = export_changes(desk);
    ExportOrder order = export_order(desk);
    order.preview_side = side;
    g_autoptr(GString) subject = g_string_new(NULL);
    g_string_printf(subject, "%u %d %g", session->maps.selection_count, order.subject == EXPORT_MOTION, side);
    for (guint i = 0; i < changes->len; i++)
        g_string_append(subject, changes->pdata[i]);
    if (g_strcmp0(subject->str, preview->subject) != 0 && !session_is_behind(session)) {
        g_free(preview->subject);
        preview->subject = g_strdup(subject->str);
        g_clear_pointer(&preview->task, export_task_release);
        preview->task = session_start_export(session, order, changes, &preview->error);
        preview->failed = !preview->task;
    }
    const JobState state = preview->task ? export_task_state(preview->task, &preview->error) : JOB_RUNNING;
    if (state == JOB_RUNNING)
        return;
    preview->failed = state != JOB_FINISHED;
    cairo_surface_destroy(preview->image);
    preview->image = cairo_surface_reference(export_task_image(preview->task));
    preview->version++;
    g_clear_pointer(&preview->task, export_task_release);
}

static void show_image(Ui *ui, Preview *preview, Rect room) {
    const double width = cairo_image_surface_get_width(preview->image),
                 height = cairo_image_surface_get_height(preview->image);
    const double scale = fmin(room.width / width, room.height / height);
    const Rect place = centred(room, fmax(round(scale * width), 1), fmax(round(scale * height), 1));
    if (canvas_is_stale(&preview->canvas, place, "%u", preview->version)) {
        cairo_t *cr = canvas_begin(&preview->canvas, (Rect){0});
        cairo_translate(cr, place.x, place.y);
        cairo_scale(cr, place.width / width, place.height / height);
        cairo_set_source_surface(cr, preview->image, 0, 0);
        cairo_paint(cr);
        canvas_end(&preview->canvas, cr);
    }
    canvas_show(&preview->canvas);
    gui_outline(inset(place, -1, -1), ui->colour->border, 0, 1);
    if (!preview->task)
        ui_mark(ui, "preview", place);
}

void export_preview(Desk *desk, Rect room) {
    Ui *ui = &desk->ui;
    Preview *preview = &desk->picker.preview;
    Rect rows = cut_bottom(&room, px(ui, 160));
    cut_bottom(&room, px(ui, GAP));
    text_rows(desk, &rows);
    follow_choices(desk, 2 * room.width); // a print's small type is drawn larger, and scaled down
    if (preview->failed)
        ui_paragraph(ui, FONT_SMALL, &room, ui->colour->problem, preview->error.message);
    else if (preview->image)
        show_image(ui, preview, room);
    else
        ui_text(ui, FONT_BODY, room, ALIGN_CENTRE, ui->colour->muted, "Drawing the preview…");
}
