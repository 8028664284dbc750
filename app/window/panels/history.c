// Populations against time at the probe: single trajectories, their mean, and the master equation.
#include <math.h>
#include <stdio.h>

#include "app/window/panels/chart.h"
#include "render/figure/fullest_levels.h"
#include "render/figure/labels.h"
#include "render/figure/overlay.h"
#include "render/figure/tex.h"

static Series series_of(const Trace *trace, const char *column, int colour) {
    return (Series){
        .x = trace->column[0], .y = trace_column(trace, column), .count = trace->samples, .color = colour};
}

static cairo_t *draw_against_time(Desk *desk, Chart *chart, const Motion *motion, const char *label,
                                  const Series *series, int count) {
    Bounds bounds = bounds_empty(), times = bounds_empty();
    bounds_include(&bounds, (double[]){0, 1}, 2);
    for (int i = 0; i < count; i++)
        bounds_include_series(&bounds, &series[i]);
    bounds_include(&times, (double[]){0, motion_duration(motion)}, 2);
    g_autofree char *time_label = label_of_trace_column(motion->scene, "time");
    PlotSpec spec = {
        range_of_bounds(times, false), range_for_curves(bounds, false), time_label, label, .series = series,
        .series_count = count};
    return chart_draw(&desk->ui, chart, &spec, false);
}

static void follow_time(Desk *desk, const char *name, const Chart *chart, const Motion *motion,
                        const char *hint) {
    Playback *playback = &desk->session->playback;
    Rect area = chart->plot.area;
    canvas_show(&chart->canvas);
    if (ui_target(&desk->ui, name, area, hint).held) {
        playback->moment = CLAMP((gui_pointer().x - area.x) / area.width, 0, 1);
        playback->motion_plays = false;
    }
    mark_x(&desk->ui, &chart->plot, playback->moment * motion_duration(motion));
}

// A model's colours belong to its levels, so its trajectories do without.
static int single_colour(const Motion *motion, int index) {
    return motion->level_count ? GREY_COLOUR : SINGLE_COLOUR + index;
}

static int mean_colour(const Motion *motion) {
    return motion->level_count ? MASTER_COLOUR : MEAN_COLOUR;
}

static void draw_history(Desk *desk, const Motion *motion) {
    const char *column = observable_trace_column(motion->scene);
    const int singles = motion_has_trajectories(motion) ? SINGLE_TRAJECTORIES : 0;
    Series series[SINGLE_TRAJECTORIES + 2];
    int count = 0;
    for (; count < singles; count++)
        series[count] = series_of(&motion->single[count], column, single_colour(motion, count));
    if (singles) {
        series[count] = series_of(&motion->mean, column, mean_colour(motion));
        series[count++].dashed = motion->level_count > 0;
    }
    series[count++] = series_of(&motion->master, column, MASTER_COLOUR);
    g_autofree char *label = label_of_trace_column(motion->scene, column);
    cairo_t *cr = draw_against_time(desk, &desk->history, motion, label, series, count);
    for (int i = 0; i < singles; i++)
        overlay_events(cr, &desk->history.plot, (const double *)(const void *)motion->jump_times[i]->data,
                       motion->jump_times[i]->len, single_colour(motion, i));
    canvas_end(&desk->history.canvas, cr);
}

void history_panel(Desk *desk, const Motion *motion, Rect place) {
    Ui *ui = &desk->ui;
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
    if (motion_chart_is_stale(desk, &desk->history, place))
        draw_history(desk, motion);
    follow_time(desk, "history", &desk->history, motion,
                jumps ? "The strokes along the top mark each trajectory's jumps"
                      : "Trajectories are left out with no damping, with spectra, and with over 8 levels");
}

void populations_panel(Desk *desk, const Motion *motion, Rect place) {
    Ui *ui = &desk->ui;
    LegendEntry legend[MOST_DRAWN_LEVELS];
    Series series[MOST_DRAWN_LEVELS];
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
        series[count] = series_of(&motion->master, column, count);
        count++;
    }
    caption(ui, &place, "Populations", legend, count);
    Chart *chart = &desk->populations;
    if (motion_chart_is_stale(desk, chart, place))
        canvas_end(&chart->canvas, draw_against_time(desk, chart, motion, "Population", series, count));
    follow_time(desk, "populations", chart, motion, "Each level's population, by the master equation");
}
