// The status line, and the table of workers that opens from it.
#include <math.h>
#include <stdio.h>

#include "app/window/panels/panels.h"
#include "kernels/solver.h"

static const double PROGRESS_SECONDS = 0.25;

static void append_duration(GString *text, double seconds) {
    if (seconds < 1)
        g_string_append_printf(text, "%.*f ms", seconds < 0.01, 1000 * seconds);
    else if (seconds < 120)
        g_string_append_printf(text, "%.*f s", seconds < 10, seconds);
    else if (seconds < 7200)
        g_string_append_printf(text, "%.0f min", seconds / 60);
    else
        g_string_append_printf(text, "%.3g h", seconds / 3600);
}

static void append_size(GString *text, const Maps *maps) {
    const Plan *live = maps->live_scene->plan, *asked = maps->wish.scene->plan;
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
        g_string_append(text, "Done in ");
        append_duration(text, progress.seconds_elapsed);
        const Snapshot *live = maps->live.snapshot;
        const Plan *plan = live->scene->plan;
        bool inaccurate = !(live->error_estimate <= plan_allowed_error(plan));
        return live->warning ? live->warning : inaccurate ? "the tolerance was not met" : NULL;
    } else {
        *done = fmin(progress.done, maps->reference.job ? job_progress(maps->reference.job).done : 1);
        g_string_append_printf(text, "Computing %.0f%%", floor(100 * *done));
        if (progress.seconds_left >= 1) {
            g_string_append(text, ", ");
            append_duration(text, progress.seconds_left);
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
    append_size(text, &session->maps);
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

static void table_row(Ui *ui, Rect row, Rgba colour, const char *const cell[5]) {
    cut_left(&row, px(ui, 18));
    ui_text(ui, FONT_SMALL, cut_left(&row, px(ui, 44)), ALIGN_LEFT, colour, cell[0]);
    ui_text(ui, FONT_SMALL, cut_left(&row, px(ui, 120)), ALIGN_LEFT, colour, cell[1]);
    ui_text(ui, FONT_SMALL, cut_right(&row, px(ui, 110)), ALIGN_RIGHT, colour, cell[4]);
    ui_text(ui, FONT_SMALL, cut_right(&row, px(ui, 56)), ALIGN_RIGHT, colour, cell[3]);
    ui_text(ui, FONT_SMALL, inset(row, px(ui, 4), 0), ALIGN_LEFT, colour, cell[2]);
}

static void worker_row(Desk *desk, Rect row, int index) {
    Ui *ui = &desk->ui;
    const WorkerInfo *worker = runner_worker(desk->session->runner, index);
    WorkerShare work = job_worker_share(desk->session->maps.live.job, index);
    char rank[16], share[16], rate[32];
    snprintf(rank, sizeof rank, "%d", worker->rank);
    snprintf(share, sizeof share, "%.1f%%", 100 * work.share);
    int thousands = work.rate >= 1 ? (int)fmin(log10(work.rate) / 3, 3) : 0;
    snprintf(rate, sizeof rate, "%.1f%s", work.rate / pow(1000, thousands),
             (const char *[]){"", " k", " M", " G"}[thousands]);
    g_autofree char *device = g_strjoin(", by ", worker->device.name, worker->route, NULL);
    gui_disc((Point){row.x + px(ui, 5), middle_of(row).y}, px(ui, 5), rgba_of_argb(worker_tint(index)));
    table_row(ui, row, ui->colour->text, (const char *[]){rank, worker->host, device, share, rate});
    g_autofree char *name = g_strdup_printf("worker %d", index);
    ui_mark(ui, name, row);
}

static char *explain_path(const Session *session) {
    if (session->maps.slot[SLOT_MAIN].now.texture.by_interop)
        return g_strdup("The map goes from the solver to the screen within the GPU's memory.");
    const char *reason = map_painter_gpu(session->painter) == HOST_MEMORY
                             ? map_painter_obstacle(session->painter)
                             : "it is not computed on the screen's GPU";
    return g_strdup_printf("The map is uploaded from the host's memory: %s.", reason);
}

static void workers_menu(Desk *desk, Rect anchor) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    int workers = runner_worker_count(session->runner);
    g_autofree char *path = explain_path(session);
    double pad = px(ui, MARGIN), line = px(ui, 24), width = fmin(px(ui, 660), ui->screen.width - 2 * pad);
    double height = 2 * pad + (workers + 1) * line + px(ui, 36) +
                    ui_paragraph_height(ui, FONT_SMALL, width - 2 * pad, path);
    height = fmin(height, anchor.y - 2 * pad);
    Rect room;
    if (!gui_begin_menu("workers",
                        (Rect){anchor.x + anchor.width - width, anchor.y - height - px(ui, 6), width, height},
                        &room))
        return;
    room = inset(room, pad, pad);
    bool jumps = session->maps.live_scene->plan->method == METHOD_JUMPS;
    table_row(ui, cut_top(&room, line), ui->colour->muted,
              (const char *[]){"Rank", "Host", "Device", "Share", jumps ? "Trajectories/s" : "Points/s"});
    for (int i = 0; i < workers; i++)
        worker_row(desk, cut_top(&room, line), i);
    cut_top(&room, px(ui, 3));
    session->tinted ^= switch_row(ui, &room, "Tint the map by worker", session->tinted, "W");
    cut_top(&room, px(ui, 3));
    ui_paragraph(ui, FONT_SMALL, &room, ui->colour->muted, path);
    gui_end_menu(room.y, false);
}

static void device_part(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    int workers = runner_worker_count(session->runner);
    g_autoptr(GString) text = g_string_new(runner_worker(session->runner, 0)->device.name);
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
