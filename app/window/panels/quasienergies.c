// The quasienergy branches along the probe's row, under the map, and beside them a close-up at the probe.
#include <math.h>
#include <string.h>

#include "app/window/panels/chart.h"
#include "app/window/panels/navigation.h"
#include "render/figure/branch_lines.h"
#include "render/figure/labels.h"
#include "sim/scene/probe.h"

static const double LEAST_CLOSE_UP_WIDTH = 160;
static const double CLOSE_UP_REACH = 0.04; // to each side, as a share of the row

static ColorScale branch_colours(const Session *session, const Spectrum *spectrum) {
    View view = spectrum->scene->view;
    view.colormap = session_scene(session)->view.colormap;
    view.reversed = session_scene(session)->view.reversed;
    return spectrum_colors(spectrum, &view);
}

// A transform or a transpose has other axes.
static bool lies_under_map(const Session *session, const GridAxis *axis) {
    const GridAxis *shown = &session->maps.slot[SLOT_MAIN].grid.axis[AXIS_X];
    return shown->at && strcmp(shown->name, axis->name) == 0;
}

// With `above`, the plot's sides line up with that one's, and it keeps within the same margins.
static void draw_branches(Desk *desk, const Spectrum *spectrum, PlotSpec spec, const Plot *above) {
    const double label_length = 13; // in units of the font's size, with the numbers below the plot
    Chart *chart = &desk->quasienergies;
    const Scene *scene = spectrum->scene;
    const ColorScale colors = branch_colours(desk->session, spectrum);
    const Style style = above ? above->style : chart_style(&desk->ui, chart, true);
    g_autofree char *y_label = label_of_quasienergy(scene), *symbol = label_of_value_symbol(scene);
    spec.y = spectrum_zone(spectrum);
    spec.y_label = chart->canvas.place.height > label_length * style.font_size
                       ? y_label
                       : unit_name(scene->units, KIND_ENERGY);
    spec.colors = !above || above->spec.colors ? &colors : NULL;
    spec.color_label = symbol;
    chart->plot = plot_layout(&spec, chart->canvas.place, style);
    if (above)
        chart->plot.area.x = above->area.x, chart->plot.area.width = above->area.width;
    cairo_t *cr = canvas_begin(&chart->canvas, (Rect){0});
    draw_quasienergies(cr, &chart->plot, spectrum, &colors, 0);
    plot_draw(cr, &chart->plot);
    canvas_end(&chart->canvas, cr);
}

static void branches_chart(Desk *desk, const Spectrum *spectrum, Rect place, bool under_map) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    const View *view = &session_scene(session)->view;
    const GridAxis *axis = &spectrum->grid.axis[AXIS_X];
    const Plot *map = &desk->map[SLOT_MAIN].chart.plot;
    Chart *chart = &desk->quasienergies;
    g_autofree char *x_label = under_map ? NULL : label_of_axis(spectrum->scene, axis);
    const PlotSpec spec = {.x = under_map ? map->spec.x : range_of_points(axis), .x_label = x_label};
    g_autoptr(GString) subject = g_string_new(NULL);
    g_string_printf(subject, "%u %d %d %d %g %g", session->probe.version, view->colormap, view->reversed,
                    under_map, map->area.x, map->area.width);
    describe_range(subject, spec.x);
    if (chart_is_stale(ui, chart, place, subject->str))
        draw_branches(desk, spectrum, spec, under_map ? map : NULL);
    canvas_show(&chart->canvas);
    mark_x(ui, &chart->plot, view->probe[AXIS_X]);
    if (ui_target(ui, "quasienergies", chart->plot.area,
                  "Each line is a Floquet mode. Its width is its overlap with the start, and its colour the "
                  "observable's mean. A resonance is where two lines avoid each other")
            .held)
        session_pin_probe(session, plot_value_x(&chart->plot, gui_pointer().x),
                          probe_coordinate(session_scene(session), AXIS_Y));
}

// The mode that overlaps most with the start at a point, and the near one that shares most of the start.
typedef struct {
    int branch[2];
    double quasienergy, gap;
} ModePair;

static double quasienergy_at(const Spectrum *spectrum, uint32_t point, int branch) {
    return spectrum->branches.quasienergy[(size_t)point * (size_t)spectrum->branches.count + (size_t)branch];
}

// The nearest way, which may cross the zone's edge.
static double way_to(const Spectrum *spectrum, uint32_t point, int branch, double from) {
    return remainder(quasienergy_at(spectrum, point, branch) - from, spectrum_frequency(spectrum, point));
}

static ModePair pair_at(const Spectrum *spectrum, uint32_t point) {
    const int count = spectrum->branches.count;
    const double *overlap = spectrum->branches.overlap + (size_t)point * (size_t)count;
    ModePair pair = {.gap = HUGE_VAL};
    for (int branch = 1; branch < count; branch++)
        pair.branch[0] = overlap[branch] > overlap[pair.branch[0]] ? branch : pair.branch[0];
    pair.quasienergy = quasienergy_at(spectrum, point, pair.branch[0]);
    const double unpopulated = 1e-6; // among such modes the nearest wins
    double least = HUGE_VAL;
    for (int branch = 0; branch < count; branch++) {
        const double gap = fabs(way_to(spectrum, point, branch, pair.quasienergy));
        const double remoteness = gap * gap / (overlap[branch] + unpopulated);
        if (branch != pair.branch[0] && remoteness < least)
            pair.branch[1] = branch, pair.gap = gap, least = remoteness;
    }
    return pair;
}

static PlotSpec frame_pair(const Spectrum *spectrum, uint32_t point, ModePair pair) {
    const GridAxis *axis = &spectrum->grid.axis[AXIS_X];
    const Range row = range_of_points(axis);
    const double reach = fmin(fmax(CLOSE_UP_REACH, 3.0 / axis->points), 0.5);
    const double middle = CLAMP(range_fraction(row, axis->at[point]), reach, 1 - reach);
    Bounds bounds = bounds_empty();
    for (uint32_t near = 0; near < axis->points; near++)
        for (int i = 0; i < 2 && fabs(range_fraction(row, axis->at[near]) - middle) <= 1.001 * reach; i++)
            bounds_include(
                &bounds,
                (double[]){pair.quasienergy + way_to(spectrum, near, pair.branch[i], pair.quasienergy)}, 1);
    return (PlotSpec){
        .x = {range_value(row, middle - reach), range_value(row, middle + reach), row.logarithmic},
        .y = range_for_curves(bounds, false)};
}

// It runs on into the next zone, so that a crossing at the edge is seen whole.
static void draw_close_up(Desk *desk, const Spectrum *spectrum, uint32_t point, ModePair pair) {
    Chart *chart = &desk->close_up;
    const PlotSpec spec = frame_pair(spectrum, point, pair);
    const ColorScale colors = branch_colours(desk->session, spectrum);
    cairo_t *cr = chart_draw(&desk->ui, chart, &spec, true);
    const double near_edge = 0.4 * spectrum_frequency(spectrum, point);
    for (int zone = -(spec.y.from < -near_edge); zone <= (spec.y.to > near_edge); zone++)
        draw_quasienergies(cr, &chart->plot, spectrum, &colors, zone);
    canvas_end(&chart->canvas, cr);
}

static void close_up(Desk *desk, const Spectrum *spectrum, Rect place) {
    Ui *ui = &desk->ui;
    const View *view = &session_scene(desk->session)->view;
    const uint32_t point = grid_nearest(&spectrum->grid.axis[AXIS_X], view->probe[AXIS_X]);
    const ModePair pair = pair_at(spectrum, point);
    g_autofree char *title = g_strdup_printf("At the probe, the gap is %.2g %s", pair.gap,
                                             unit_name(spectrum->scene->units, KIND_ENERGY));
    g_autofree char *subject =
        g_strdup_printf("%u %u %d %d", desk->session->probe.version, point, view->colormap, view->reversed);
    caption(ui, &place, title, NULL, 0);
    if (chart_is_stale(ui, &desk->close_up, place, subject))
        draw_close_up(desk, spectrum, point, pair);
    canvas_show(&desk->close_up.canvas);
    mark_x(ui, &desk->close_up.plot, view->probe[AXIS_X]);
    ui_target(ui, "close-up", desk->close_up.plot.area,
              "The mode that overlaps most with the initial state, and the one that it crosses");
}

void quasienergy_panels(Desk *desk, const Spectrum *spectrum, Rect place) {
    offer_pane(desk, PANE_SPECTRUM, place);
    Ui *ui = &desk->ui;
    const bool fills = desk->panes.filling;
    const bool under_map = !fills && lies_under_map(desk->session, &spectrum->grid.axis[AXIS_X]);
    const Rect map = desk->map[SLOT_MAIN].chart.canvas.place;
    branches_chart(desk, spectrum,
                   cut_left(&place, fills ? round(0.68 * place.width) : map.x + map.width - place.x),
                   under_map);
    cut_left(&place, px(ui, GAP));
    if (place.width >= px(ui, LEAST_CLOSE_UP_WIDTH))
        close_up(desk, spectrum, place);
}
