// The energy levels at the probe, with the drive moving along them.
#include <math.h>

#include "app/window/panels/chart.h"

void levels_panel(Desk *desk, const Motion *motion, Rect place) {
    offer_pane(desk, PANE_LEVELS, place);
    Ui *ui = &desk->ui;
    bool is_model = motion->level_count > 0;
    caption(ui, &place, "Energy levels", NULL, 0);
    if (motion_chart_is_stale(desk, &desk->levels, place)) {
        PlotPaper paper = chart_paper(ui, &desk->levels);
        desk->levels.plot = draw_motion_levels(paper, motion);
        canvas_end(&desk->levels.canvas, paper.cr);
    }
    canvas_show(&desk->levels.canvas);
    const LevelMarks marks = level_marks(motion, desk->session->playback.moment);
    const double largest = fmax(9 * ui->scale, place.height / 32);
    mark_x(ui, &desk->levels.plot, marks.x);
    for (int i = 0; i < marks.count; i++)
        mark_point(ui, &desk->levels.plot, marks.x, marks.energy[i], largest * marks.size[i],
                   series_colour(ui, MASTER_COLOUR));
    ui_target(ui, "levels", desk->levels.plot.area,
              is_model ? "The eigenvalues of H(t)"
                       : "The drive sweeps the shaded range. Each disc's area is its level's population");
}
