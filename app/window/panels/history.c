// Populations against time at the probe: single trajectories, their mean, and the master equation.
#include <math.h>
#include <stdio.h>

#include "app/window/panels/chart.h"
#include "render/controls/readout.h"
#include "render/figure/fullest_levels.h"
#include "render/figure/labels.h"
#include "render/figure/tex.h"

static void follow_time(Desk *desk, const char *name, const Chart *chart, const Motion *motion,
                        const char *hint) {
    Playback *playback = &desk->session->playback;
    Rect area = chart->plot.area;
    canvas_show(&chart->canvas);
    if (ui_target(&desk->ui, name, area, hint).held) {
        playback->moment =
            fmin(fmax(plot_value_x(&chart->plot, gui_pointer().x) / motion_duration(motion), 0), 1);
        playback->motion_plays = false;
    }
    mark_x(&desk->ui, &chart->plot, playback->moment * motion_duration(motion));
}

static void two_histories(Desk *desk, const Motion *motion, const Motion *second, Rect place) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    g_autoptr(GString) kept = g_string_new("kept, at ");
    uint32_t index[2];
    Grid grid = grid_of_scene(session->maps.live_scene);
    append_position(kept, session->maps.live_scene, &grid, session->second_probe.at, index, tex_to_scripts);
    grid_free(&grid);
    const LegendEntry legend[] = {{"probe", series_colour(ui, MASTER_COLOUR), false},
                                  {kept->str, series_colour(ui, SECOND_PROBE_COLOUR), false}};
    caption(ui, &place, "Master equation", legend, COUNT_OF(legend));
    if (motion_chart_is_stale(desk, &desk->history, place)) {
        PlotPaper paper = chart_paper(ui, &desk->history);
        desk->history.plot = draw_two_histories(paper, motion, second);
        canvas_end(&desk->history.canvas, paper.cr);
    }
    follow_time(desk, "two histories", &desk->history, motion, "The master equation at both probes");
}

void history_panel(Desk *desk, const Motion *motion, Rect place) {
    offer_pane(desk, PANE_HISTORY, place);
    Ui *ui = &desk->ui;
    const Motion *second = probe_motion(&desk->session->second_probe.probe);
    if (second) {
        two_histories(desk, motion, second, place);
        return;
    }
    char mean[32];
    snprintf(mean, sizeof mean, "mean of %d", MEAN_TRAJECTORIES);
    const bool jumps = motion_has_trajectories(motion), is_model = motion->level_count > 0;
    const LegendEntry legend[] = {
        {"master", series_colour(ui, MASTER_COLOUR), false},
        {mean, series_colour(ui, mean_colour(motion)), is_model},
        {is_model ? "single" : "one", series_colour(ui, single_colour(motion, 0)), false},
        {"another", series_colour(ui, single_colour(motion, 1)), false}};
    caption(ui, &place, jumps ? "Trajectories" : "Master equation", legend,
            jumps ? (int)COUNT_OF(legend) - is_model : 0);
    if (motion_chart_is_stale(desk, &desk->history, place)) {
        PlotPaper paper = chart_paper(ui, &desk->history);
        desk->history.plot = draw_motion_history(paper, motion);
        canvas_end(&desk->history.canvas, paper.cr);
    }
    follow_time(desk, "history", &desk->history, motion,
                jumps ? "The strokes along the top mark each trajectory's jumps"
                      : "Trajectories are left out with no damping, with spectra, and with over 8 levels");
}

void populations_panel(Desk *desk, const Motion *motion, Rect place) {
    offer_pane(desk, PANE_POPULATIONS, place);
    Ui *ui = &desk->ui;
    LegendEntry legend[MOST_DRAWN_LEVELS];
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const DrawnLevels drawn = fullest_levels(&motion->master);
    int count = 0;
    for (int level = 0; level < motion->level_count; level++) {
        if (!drawn.has_column[1 + level])
            continue;
        const char *column = motion->master.name[1 + level];
        g_autofree char *symbol = label_of_trace_column(motion->scene, column);
        g_ptr_array_add(names, tex_to_plain(symbol));
        legend[count] = (LegendEntry){names->pdata[count], series_colour(ui, count), false};
        count++;
    }
    caption(ui, &place, "Populations", legend, count);
    Chart *chart = &desk->populations;
    if (motion_chart_is_stale(desk, chart, place)) {
        PlotPaper paper = chart_paper(ui, chart);
        chart->plot = draw_motion_populations(paper, motion);
        canvas_end(&chart->canvas, paper.cr);
    }
    follow_time(desk, "populations", chart, motion, "Each level's population, by the master equation");
}
