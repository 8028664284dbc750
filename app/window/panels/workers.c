// The table of workers, which opens from the status line.
#include <math.h>
#include <stdio.h>

#include "app/window/panels/panels.h"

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
    const WorkerInfo *worker = runner_worker(desk->session->maps.selection.source.runner, index);
    WorkerShare work = job_worker_share(desk->session->maps.live.job, index);
    char rank[16], share[16], rate[32];
    snprintf(rank, sizeof rank, "%d", worker->rank);
    snprintf(share, sizeof share, "%.1f%%", 100 * work.share);
    int thousands = work.rate >= 1 ? (int)fmin(log10(work.rate) / 3, 3) : 0;
    snprintf(rate, sizeof rate, "%.1f%s", work.rate / pow(1000, thousands),
             (const char *[]){"", " k", " M", " G"}[thousands]);
    g_autofree char *device = g_strjoin(", by ", worker->device.name, worker->route, NULL);
    gui_disc((ScreenPoint){row.x + px(ui, 5), middle_of(row).y}, px(ui, 5), rgba_of_argb(worker_tint(index)));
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

void workers_menu(Desk *desk, Rect anchor) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    int workers = runner_worker_count(session->maps.selection.source.runner);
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
    bool jumps = plan_samples(session->maps.live_scene->plan);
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
