#include "render/controls/motion_plots.h"

#include <math.h>

#include "render/figure/fullest_levels.h"
#include "render/figure/labels.h"
#include "render/figure/overlay.h"

static Plot draw_plot(PlotPaper paper, PlotSpec spec, Series *series, int count, Bounds bounds) {
    for (int i = 0; i < count; i++) {
        bounds_include_series(&bounds, &series[i]);
        series[i].name = paper.with_legend ? series[i].name : NULL;
    }
    spec.y = range_for_curves(bounds, false);
    spec.series = series;
    spec.series_count = count;
    Plot plot = plot_layout(&spec, paper.place, paper.style);
    plot_draw(paper.cr, &plot);
    plot.spec = (PlotSpec){.x = spec.x, .y = spec.y};
    return plot;
}

static Plot draw_crossing(PlotPaper paper, const Motion *motion) {
    Bounds swing = bounds_empty();
    bounds_include(&swing, trace_column(&motion->master, driven_column(motion)), motion->master.samples);
    Range range = crossing_range(motion, swing);
    double x[LEVEL_SAMPLES], level[4][LEVEL_SAMPLES];
    for (int i = 0; i < LEVEL_SAMPLES; i++) {
        x[i] = range_value(range, (double)i / (LEVEL_SAMPLES - 1));
        level[0][i] = x[i] / 2;
        level[1][i] = -x[i] / 2;
        level[2][i] = -upper_level(motion, x[i]);
        level[3][i] = -level[2][i];
    }
    Series series[4];
    for (int i = 0; i < 4; i++) {
        int colour = i < 2 ? GREY_COLOUR : MASTER_COLOUR;
        series[i] = (Series){.x = x, .y = level[i], .count = LEVEL_SAMPLES, .color = colour, .dashed = i < 2};
    }
    g_autofree char *symbol = label_of_trace_column(motion->scene, driven_column(motion));
    g_autofree char *x_label = energy_label(motion, symbol), *y_label = energy_label(motion, "Energy");
    Plot plot = draw_plot(paper, (PlotSpec){.x = range, .x_label = x_label, .y_label = y_label}, series, 4,
                          bounds_empty());
    set_color(paper.cr, theme_ink(paper.style.theme), 0.08);
    cairo_rectangle(paper.cr, plot_x(&plot, swing.low), plot.area.y,
                    plot_x(&plot, swing.high) - plot_x(&plot, swing.low), plot.area.height);
    cairo_fill(paper.cr);
    return plot;
}

static Plot draw_against_time(PlotPaper paper, const Motion *motion, const char *label, Series *series,
                              int count, Bounds bounds) {
    Bounds times = bounds_empty();
    for (int i = 0; i < count; i++)
        bounds_include(&times, (double[]){0, series[i].x[series[i].count - 1]}, 2);
    g_autofree char *time_label = label_of_trace_column(motion->scene, "time");
    PlotSpec spec = {.x = range_of_bounds(times, false), .x_label = time_label, .y_label = label};
    return draw_plot(paper, spec, series, count, bounds);
}

Plot draw_motion_levels(PlotPaper paper, const Motion *motion) {
    if (motion->level_count == 0)
        return draw_crossing(paper, motion);
    Series series[MAX_LEVELS];
    for (int i = 0; i < motion->level_count; i++)
        series[i] = (Series){
            .x = motion->level_time, .y = motion->level[i], .count = LEVEL_SAMPLES, .color = MASTER_COLOUR};
    g_autofree char *label = energy_label(motion, "Energy");
    return draw_against_time(paper, motion, label, series, motion->level_count, bounds_empty());
}

LevelMarks level_marks(const Motion *motion, double moment) {
    if (motion->level_count == 0) {
        double driven = trace_value(&motion->master, driven_column(motion), moment);
        double upper = trace_value(&motion->master, "upper", moment), energy = upper_level(motion, driven);
        return (LevelMarks){driven, 2, {-energy, energy}, {sqrt(fmax(1 - upper, 0)), sqrt(fmax(upper, 0))}};
    }
    double span = motion->level_time[LEVEL_SAMPLES - 1],
           turns = span > 0 ? moment * motion_duration(motion) / span : 0;
    long sample = lround((turns <= 1 ? turns : fmod(turns, 1)) * (LEVEL_SAMPLES - 1));
    LevelMarks marks = {.x = motion->level_time[sample], .count = motion->level_count};
    for (int i = 0; i < marks.count; i++)
        marks.energy[i] = motion->level[i][sample], marks.size[i] = 1.0 / 3;
    return marks;
}

static const Bounds ZERO_TO_ONE = {0, 1, 1};

static Series series_of(const Trace *trace, const char *column, const char *name, int colour) {
    return (Series){.x = trace->column[0],
                    .y = trace_column(trace, column),
                    .count = trace->samples,
                    .name = name,
                    .color = colour};
}

Plot draw_motion_history(PlotPaper paper, const Motion *motion) {
    const char *column = observable_trace_column(motion->scene);
    const int singles = motion_has_trajectories(motion) ? SINGLE_TRAJECTORIES : 0;
    g_autofree char *mean = g_strdup_printf("mean of %d", MEAN_TRAJECTORIES);
    Series series[SINGLE_TRAJECTORIES + 2];
    int count = 0;
    for (; count < singles; count++) {
        const char *name = count == 0 ? "one trajectory" : motion->level_count ? NULL : "another";
        series[count] = series_of(&motion->single[count], column, name, single_colour(motion, count));
    }
    if (singles) {
        series[count] = series_of(&motion->mean, column, mean, mean_colour(motion));
        series[count++].dashed = motion->level_count > 0;
    }
    series[count++] = series_of(&motion->master, column, "master equation", MASTER_COLOUR);
    g_autofree char *label = label_of_trace_column(motion->scene, column);
    Plot plot = draw_against_time(paper, motion, label, series, count, ZERO_TO_ONE);
    for (int i = 0; i < singles; i++)
        overlay_events(paper.cr, &plot, (const double *)(const void *)motion->jump_times[i]->data,
                       motion->jump_times[i]->len, single_colour(motion, i));
    return plot;
}

Plot draw_two_histories(PlotPaper paper, const Motion *motion, const Motion *second) {
    const char *column = observable_trace_column(motion->scene);
    Series series[] = {
        series_of(&second->master, observable_trace_column(second->scene), NULL, SECOND_PROBE_COLOUR),
        series_of(&motion->master, column, NULL, MASTER_COLOUR)};
    g_autofree char *label = label_of_trace_column(motion->scene, column);
    return draw_against_time(paper, motion, label, series, COUNT_OF(series), ZERO_TO_ONE);
}

Plot draw_motion_populations(PlotPaper paper, const Motion *motion) {
    Series series[MOST_DRAWN_LEVELS];
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const DrawnLevels drawn = fullest_levels(&motion->master);
    int count = 0;
    for (int level = 0; level < motion->level_count; level++) {
        if (!drawn.has_column[1 + level])
            continue;
        const char *column = motion->master.name[1 + level];
        g_ptr_array_add(names, label_of_trace_column(motion->scene, column));
        series[count] = series_of(&motion->master, column, names->pdata[count], count);
        count++;
    }
    return draw_against_time(paper, motion, "Population", series, count, ZERO_TO_ONE);
}
