// Under the maps: a fit's progress, and then its values, errors, correlations and warnings.
#include <math.h>
#include <string.h>

#include "app/window/panels/panels.h"
#include "app/window/state/fits.h"
#include "render/figure/labels.h"
#include "render/figure/tex.h"

enum { ROW_HEIGHT = 18, HEADER_HEIGHT = 38, CELL_WIDTH = 40, LEAST_WARNINGS_WIDTH = 200 }; // at a scale of 1
static const double STRONG_CORRELATION = 0.95;

// The one that gave the scene, or else the newest.
static const Fit *reported_fit(const Document *document) {
    const Fit *present = document_present_fit(document);
    return present || !document->fits->len ? present : document->fits->pdata[document->fits->len - 1];
}

double fit_report_height(const Desk *desk) {
    const Session *session = desk->session;
    const Fit *fit = reported_fit(session->document);
    if (!session_shows_data(session) || (!fit && !session_is_fitting(session)))
        return 0;
    int rows = session_is_fitting(session) ? session_scene(session)->fit.free_count : fit->count;
    return px(&desk->ui, HEADER_HEIGHT + GAP) + (MAX(rows, 3) + 1) * px(&desk->ui, ROW_HEIGHT);
}

static char *plain_estimate(double value, double error, const char *unit) {
    g_autofree char *estimate = label_of_estimate(value, error), *plain = tex_to_plain(estimate);
    return g_strconcat(plain, *unit ? " " : "", unit, NULL);
}

// With no symbol, an added parameter is called what its tick box is.
static Phrase short_name(const Scene *scene, int free) {
    const int parameter = scene->fit.free[free].parameter;
    g_autofree char *symbol = label_of_symbol_in_units(scene, parameter);
    g_autofree char *label = label_of_added_parameter(scene, parameter);
    g_autofree char *name = tex_to_scripts(*symbol ? symbol : label);
    return phrase("%s", name);
}

// `errors` may be NULL. Takes its width off the left of the room.
static void value_table(Ui *ui, Rect *room, const Scene *scene, const double *errors, Rgba ink) {
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    double names = px(ui, 40), values = px(ui, 90);
    for (int i = 0; i < scene->fit.free_count; i++) {
        int parameter = scene->fit.free[i].parameter;
        g_autofree char *written = label_of_unit(scene, parameter), *unit = tex_to_scripts(written);
        g_ptr_array_add(texts,
                        plain_estimate(scene->plan->parameter[parameter], errors ? errors[i] : 0, unit));
        names = fmax(names, ui_text_width(ui, FONT_SMALL, short_name(scene, i).text));
        values = fmax(values, ui_text_width(ui, FONT_SMALL, texts->pdata[i]));
    }
    Rect table = cut_left(room, names + values + 2 * px(ui, 10)), row = cut_top(&table, px(ui, ROW_HEIGHT));
    cut_left(&row, names + px(ui, 10));
    ui_text(ui, FONT_SMALL, row, ALIGN_LEFT, ui->colour->muted, errors ? "value ± error" : "best so far");
    for (int i = 0; i < scene->fit.free_count; i++) {
        row = cut_top(&table, px(ui, ROW_HEIGHT));
        ui_text(ui, FONT_SMALL, cut_left(&row, names + px(ui, 10)), ALIGN_LEFT, ui->colour->muted,
                short_name(scene, i).text);
        ui_text(ui, FONT_SMALL, row, ALIGN_LEFT, ink, texts->pdata[i]);
    }
}

// The lower triangle, in the rows of the values.
static void correlation_table(Ui *ui, Rect *room, const Fit *fit, Rgba ink) {
    double width = fmin(px(ui, CELL_WIDTH) * (room->width > px(ui, 800) ? 1.5 : 1), room->width / fit->count);
    for (int column = 0; column + 1 < fit->count; column++) {
        Rect cells = cut_left(room, floor(width));
        ui_text(ui, FONT_SMALL, cut_top(&cells, px(ui, ROW_HEIGHT)), ALIGN_CENTRE, ui->colour->muted,
                short_name(fit->scene, column).text);
        cut_top(&cells, (column + 1) * px(ui, ROW_HEIGHT));
        for (int row = column + 1; row < fit->count; row++) {
            Rect cell = inset(cut_top(&cells, px(ui, ROW_HEIGHT)), px(ui, 1), px(ui, 1));
            double correlation = fit_correlation(fit, row, column),
                   size = isnan(correlation) ? 0 : fmin(fabs(correlation), 1);
            Phrase name = phrase("The correlation of %s and %s", fit_parameter_name(fit->scene, column),
                                 fit_parameter_name(fit->scene, row));
            ui_target(ui, name.text, cell, name.text);
            gui_fill(cell,
                     faded(size > STRONG_CORRELATION ? ui->colour->problem : ui->colour->accent,
                           0.06 + 0.34 * size),
                     px(ui, 3));
            ui_text(ui, FONT_SMALL, cell, ALIGN_CENTRE, ink,
                    isnan(correlation) ? "?" : phrase("%s%.2f", correlation <= -0.005 ? "−" : "", size).text);
        }
    }
    cut_left(room, px(ui, MARGIN));
}

static gboolean write_short_name(const GMatchInfo *match, GString *text, void *scene) {
    g_autofree char *word = g_match_info_fetch(match, 0);
    int free = ((const Scene *)scene)->fit.free_count - 1;
    while (free >= 0 && strcmp(fit_parameter_name(scene, free), word) != 0)
        free--;
    g_string_append(text, free < 0 ? word : short_name(scene, free).text);
    return FALSE;
}

// With the table's names for the parameters that it speaks of. Elsewhere, "noise" or "time" is only a word.
static char *warning_item(const Scene *scene, const char *warning) {
    g_autoptr(GRegex) subject = g_regex_new("\\w+(?= (is|and|are|=) )", G_REGEX_RAW, 0, NULL);
    g_autofree char *item = g_strconcat("• ", warning, NULL);
    return g_regex_replace_eval(subject, item, -1, 0, 0, write_short_name, (void *)scene, NULL);
}

static void remarks(Ui *ui, Rect *room, const Fit *fit, bool is_present) {
    g_autofree char *gain = plain_estimate(fit->terms.gain, fit->gain_error, ""),
                    *offset = plain_estimate(fit->terms.offset, fit->offset_error, fit->scene->data->unit);
    cut_top(room, px(ui, 2));
    for (int i = 0; i < fit->warnings.count; i++) {
        g_autofree char *text = warning_item(fit->scene, fit->warnings.text[i]);
        ui_mark(ui, "fit warning", *room);
        ui_paragraph(ui, FONT_SMALL, room, is_present ? ui->colour->problem : ui->colour->faint, text);
        cut_top(room, px(ui, 4));
    }
    ui_paragraph(
        ui, FONT_SMALL, room, is_present ? ui->colour->muted : ui->colour->faint,
        phrase("%sGain %s, offset %s", fit->warnings.count ? "" : "No warnings.\n", gain, offset).text);
}

static void fit_menu(Desk *desk, Rect row, const Fit *reported, bool is_present) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    const GPtrArray *fits = session->document->fits;
    g_autoptr(GPtrArray) labels = g_ptr_array_new_with_free_func(g_free);
    guint shown = 0;
    for (guint i = 0; i < fits->len; i++) {
        const Fit *fit = fits->pdata[i];
        g_autofree char *description = describe_fit(fit);
        g_ptr_array_add(
            labels, g_strdup_printf("Fit %u:  rms %.4g  ·  %s%s", i + 1, fit->terms.rms, description,
                                    fit->scene->data == session_scene(session)->data ? "" : ", other data"));
        shown = fit == reported ? i : shown;
    }
    Choices choices = {(const char *const *)labels->pdata, (int)fits->len, is_present ? (int)shown : -1,
                       NULL};
    double width = fmin(button_width(ui, labels->pdata[shown]) + px(ui, 20), row.width);
    int picked = menu(ui, "fits", cut_left(&row, width), labels->pdata[shown], choices,
                      "Go back to a fit. To compare baths, choose another under Setup and fit again");
    cut_left(&row, px(ui, 10));
    if (!is_present)
        ui_text(ui, FONT_SMALL, row, ALIGN_LEFT, ui->colour->muted, "The scene has changed since this fit");
    else if (reported->warnings.count > 1)
        ui_text(ui, FONT_SMALL, row, ALIGN_RIGHT, ui->colour->problem,
                phrase("%d warnings", reported->warnings.count).text);
    if (picked >= 0)
        session_take_scene(session, scene_retain(((const Fit *)fits->pdata[picked])->scene), NULL);
}

static void progress_row(Desk *desk, Rect row) {
    Ui *ui = &desk->ui;
    FitProgress progress = fit_task_progress(desk->session->fitting.task);
    Phrase text = phrase("%s, %d solves",
                         progress.stage == FIT_SEARCHING ? "Searching the ranges" : "Refining the best",
                         progress.solves);
    ui_text(ui, FONT_BODY, cut_left(&row, px(ui, 250)), ALIGN_LEFT, ui->colour->text, text.text);
    Rect bar = centred(row, row.width, px(ui, 4));
    gui_fill(bar, ui->colour->control_hover, bar.height / 2);
    gui_fill(cut_left(&bar, round(progress.done * bar.width)), ui->colour->accent, bar.height / 2);
}

void fit_report(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    bool is_present = document_present_fit(session->document);
    const Fit *fit = session_is_fitting(session) ? NULL : reported_fit(session->document);
    if (!fit && !session_is_fitting(session))
        return;
    ui_mark(ui, "fit report", place);
    gui_fill(place, ui->colour->panel, 0);
    gui_fill(cut_top(&place, px(ui, 1)), ui->colour->border, 0);
    Rect header = inset(cut_top(&place, px(ui, HEADER_HEIGHT)), px(ui, MARGIN), px(ui, 5));
    if (fit)
        fit_menu(desk, header, fit, is_present);
    else
        progress_row(desk, header);
    Rect room = gui_begin_panel("fit report", place, 0, 0);
    room.width = place.width; // the scroll bar lies in the margin
    room = inset(room, px(ui, MARGIN), 0);
    const Scene *scene = fit ? fit->scene : session_scene(session);
    Rect rest = room;
    Rgba ink = is_present || !fit ? ui->colour->text : ui->colour->faint;
    value_table(ui, &rest, scene, fit ? fit->standard_error : NULL, ink);
    cut_top(&room, (scene->fit.free_count + 1) * px(ui, ROW_HEIGHT));
    if (fit) {
        correlation_table(ui, &rest, fit, ink);
        remarks(ui, rest.width >= px(ui, LEAST_WARNINGS_WIDTH) ? &rest : &room, fit, is_present);
    }
    gui_end_panel(fmax(room.y, rest.y));
}
