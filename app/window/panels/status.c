// The status line: how far the map has come, and on which device.
#include <math.h>

#include "app/window/panels/panels.h"
#include "kernels/solver.h"
#include "sim/evaluator/accuracy.h"
#include "sim/evaluator/cautions.h"
#include "sim/text/phrase.h"

static const double PROGRESS_SECONDS = 0.25;

static void append_size(GString *text, const Maps *maps) {
    const Plan *live = maps->live_scene->plan, *asked = maps->selection.scene->plan;
    uint32_t width = live->axis[AXIS_X].points, height = live->axis[AXIS_Y].points;
    if (live->axis_count)
        g_string_append_printf(text, "  ·  %u", width);
    if (live->axis_count > 1)
        g_string_append_printf(text, " × %u", height);
    if (width != asked->axis[AXIS_X].points || height != asked->axis[AXIS_Y].points)
        g_string_append_printf(text, " of %u × %u", asked->axis[AXIS_X].points, asked->axis[AXIS_Y].points);
    if (live->axis_count)
        g_string_append(text, " points");
}

// Returns what the user should know of a finished map's accuracy, or NULL.
static const char *append_progress(GString *text, const Maps *maps, double *done) {
    JobProgress progress = job_progress(maps->live.job);
    *done = 1;
    if (maps_problem(maps)) {
        g_string_append(text, "Stopped");
    } else if (maps_are_complete(maps)) {
        g_string_append(text, maps->live.reading ? "Stored values" : "Done in ");
        if (!maps->live.reading)
            g_string_append(text, duration_phrase(progress.seconds_elapsed).text);
        const Snapshot *live = maps->live.snapshot;
        const Plan *plan = live->scene->plan;
        bool unknown = maps->live.reading && isnan(live->error_estimate); // as of a comparison
        bool inaccurate = !unknown && !is_accurate(plan, live->error_estimate);
        uint32_t cautions = live->cautions;
        return live->warning ? live->warning
               : inaccurate  ? "the tolerance was not met"
                             : cautions_take(&cautions);
    } else if (maps->live.reading && progress.state == JOB_RUNNING) {
        g_string_append(text, "Reading the stored values");
    } else {
        *done = fmin(progress.done, maps->reference.job ? job_progress(maps->reference.job).done : 1);
        g_string_append_printf(text, "Computing %.0f%%", floor(100 * *done));
        if (progress.seconds_left >= 1) {
            g_string_append(text, ", ");
            g_string_append(text, duration_phrase(progress.seconds_left).text);
            g_string_append(text, " left");
        }
    }
    return NULL;
}

static void progress_part(Desk *desk, Rect room, Rect bar) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    g_autoptr(GString) text = g_string_new(NULL);
    double done;
    const char *warning = append_progress(text, &session->maps, &done);
    if (!warning && session->maps.selection.source.runner != session->sources.runner)
        warning = session->sources.fallback.notice.message;
    if (!warning)
        warning = runner_warning(session->sources.runner);
    append_size(text, &session->maps);
    if (session_is_reading(session))
        g_string_append(text, "  ·  reading a measured file");
    if (session->exports->len)
        g_string_append_printf(text, "  ·  exporting %.0f%%",
                               floor(100 * export_task_done(session->exports->pdata[0])));
    if (done < 1) {
        gui_fill(cut_left(&bar, round(done * bar.width)), ui->colour->accent, 0);
        ui->wait = fmin(ui->wait, PROGRESS_SECONDS);
    }
    ui_text(ui, FONT_SMALL, room, ALIGN_LEFT, ui->colour->muted, text->str);
    cut_left(&room, ui_text_width(ui, FONT_SMALL, text->str) + px(ui, MARGIN));
    if (warning && room.width > 0) {
        ui_target(ui, "warning", room, warning);
        ui_text(ui, FONT_SMALL, room, ALIGN_LEFT, ui->colour->problem, warning);
    }
}

static void device_part(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    int workers = runner_worker_count(session->maps.selection.source.runner);
    g_autoptr(GString) text =
        g_string_new(runner_worker(session->maps.selection.source.runner, 0)->device.name);
    if (workers > 1)
        g_string_append_printf(text, " and %d more", workers - 1);
    g_string_append(text, session->maps.slot[SLOT_MAIN].now.texture.by_interop ? "  ·  CUDA–GL interop"
                                                                               : "  ·  upload");
    Rect place =
        cut_right(room, fmin(ui_text_width(ui, FONT_SMALL, text->str) + 2 * px(ui, GAP), room->width / 2));
    Touch touch = ui_target(ui, "devices", place, "Show each worker's share and rate");
    gui_fill(place, touch.hovered ? ui->colour->control : 0, px(ui, 4));
    ui_text(ui, FONT_SMALL, place, ALIGN_CENTRE, ui->colour->muted, text->str);
    if (touch.clicked)
        gui_open_menu("workers");
    workers_menu(desk, place);
}

void status_line(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    gui_fill(place, ui->colour->panel, 0);
    Rect edge = cut_top(&place, px(ui, 1)), room = inset(place, px(ui, 6), px(ui, 3));
    gui_fill(edge, ui->colour->border, 0);
    if (!desk->session->maps.live.job)
        return;
    device_part(desk, &room);
    cut_left(&room, px(ui, GAP));
    edge.height = px(ui, 2);
    progress_part(desk, room, edge);
}
