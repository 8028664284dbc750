// The energy levels at the probe, with the drive moving along them.
#include <math.h>

#include "app/window/panels/chart.h"
#include "render/figure/labels.h"

static void draw_crossing(Desk *desk, const Motion *motion) {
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
    Bounds bounds = bounds_empty();
    for (int i = 0; i < 4; i++) {
        int colour = i < 2 ? GREY_COLOUR : MASTER_COLOUR;
        series[i] = (Series){.x = x, .y = level[i], .count = LEVEL_SAMPLES, .color = colour, .dashed = i < 2};
        bounds_include_series(&bounds, &series[i]);
    }
    g_autofree char *symbol = label_of_trace_column(motion->scene, driven_column(motion));
    g_autofree char *x_label = energy_label(motion, symbol);
    g_autofree char *y_label = energy_label(motion, "Energy");
    PlotSpec spec = {
        range, range_for_curves(bounds, false), x_label, y_label, .series = series, .series_count = 4};
    cairo_t *cr = chart_draw(&desk->ui, &desk->levels, &spec, false);
    const Plot *plot = &desk->levels.plot;
    set_color(cr, theme_ink(desk->ui.theme), 0.08);
    cairo_rectangle(cr, plot_x(plot, swing.low), plot->area.y,
                    plot_x(plot, swing.high) - plot_x(plot, swing.low), plot->area.height);
    cairo_fill(cr);
    canvas_end(&desk->levels.canvas, cr);
}

// Each disc's area is its level's population.
static void mark_crossing(Desk *desk, const Motion *motion, double moment) {
    Ui *ui = &desk->ui;
    const Plot *plot = &desk->levels.plot;
    double driven = trace_value(&motion->master, driven_column(motion), moment);
    double upper = trace_value(&motion->master, "upper", moment), energy = upper_level(motion, driven);
    mark_x(ui, plot, driven);
    mark_point(ui, plot, driven, -energy, 9 * ui->scale * sqrt(fmax(1 - upper, 0)),
               series_colour(ui, MASTER_COLOUR));
    mark_point(ui, plot, driven, energy, 9 * ui->scale * sqrt(fmax(upper, 0)),
               series_colour(ui, MASTER_COLOUR));
}

static void draw_spectrum(Desk *desk, const Motion *motion) {
    Series series[MAX_LEVELS];
    Bounds bounds = bounds_empty(), times = bounds_empty();
    for (int i = 0; i < motion->level_count; i++) {
        series[i] = (Series){
            .x = motion->level_time, .y = motion->level[i], .count = LEVEL_SAMPLES, .color = MASTER_COLOUR};
        bounds_include_series(&bounds, &series[i]);
    }
    bounds_include(&times, motion->level_time, LEVEL_SAMPLES);
    g_autofree char *x_label = label_of_trace_column(motion->scene, "time"),
                    *y_label = energy_label(motion, "Energy");
    PlotSpec spec = {range_of_bounds(times, false),
                     range_for_curves(bounds, false),
                     x_label,
                     y_label,
                     .series = series,
                     .series_count = motion->level_count};
    canvas_end(&desk->levels.canvas, chart_draw(&desk->ui, &desk->levels, &spec, false));
}

static void mark_spectrum(Desk *desk, const Motion *motion, double moment) {
    Ui *ui = &desk->ui;
    double span = motion->level_time[LEVEL_SAMPLES - 1],
           turns = span > 0 ? moment * motion_duration(motion) / span : 0;
    long sample = lround((turns <= 1 ? turns : fmod(turns, 1)) * (LEVEL_SAMPLES - 1));
    double time = motion->level_time[sample];
    mark_x(ui, &desk->levels.plot, time);
    for (int i = 0; i < motion->level_count; i++)
        mark_point(ui, &desk->levels.plot, time, motion->level[i][sample], px(ui, 3), ui->colour->text);
}

void levels_panel(Desk *desk, const Motion *motion, Rect place) {
    Ui *ui = &desk->ui;
    bool is_model = motion->level_count > 0;
    caption(ui, &place, "Energy levels", NULL, 0);
    if (motion_chart_is_stale(desk, &desk->levels, place))
        (is_model ? draw_spectrum : draw_crossing)(desk, motion);
    canvas_show(&desk->levels.canvas);
    (is_model ? mark_spectrum : mark_crossing)(desk, motion, desk->session->playback.moment);
    ui_target(ui, "levels", desk->levels.plot.area,
              is_model ? "The eigenvalues of H(t)"
                       : "The drive sweeps the shaded range. Each disc's area is its level's population");
}
