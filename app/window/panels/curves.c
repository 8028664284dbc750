// Lines through the values: a scene with one axis, the probe's two cuts, and a scene that is one number.
#include <math.h>
#include <string.h>

#include "app/window/panels/chart.h"
#include "app/window/panels/navigation.h"
#include "render/controls/readout.h"
#include "render/figure/axis_cells.h"
#include "render/figure/labels.h"
#include "render/figure/overlay.h"
#include "render/figure/tex.h"
#include "sim/scene/probe.h"

typedef struct {
    int slot, axis;
    uint32_t through; // the index along the other axis
    bool small;
} Line;

// Where the theory is shown beside data on the same points; otherwise NULL.
static const Layer *data_under(const Session *session, const Layer *layer) {
    const Slot *data = &session->maps.slot[SLOT_DATA];
    bool fits = layer && layer->recipe.quantity == QUANTITY_MODEL && slot_fitting(data, &data->now) &&
                same_grid(&data->now.grid, &layer->grid);
    return fits ? &data->now : NULL;
}

static void draw_line(Desk *desk, Chart *chart, Line line, const Layer *layer, PlotSpec spec) {
    const Session *session = desk->session;
    const Scene *scene = session->maps.selection.scene;
    const Slot *shown = &session->maps.slot[line.slot];
    uint32_t count = layer ? layer->grid.axis[line.axis].points : 0;
    g_autofree double *values = g_new0(double, 4 * (size_t)count + 1);
    Series series = {.y = values, .count = count, .color = line.small ? MASTER_COLOUR : 0};
    if (layer) {
        const GridAxis *along = &layer->grid.axis[line.axis];
        double *errors = values + count,
               *positions = memcpy(errors + count, along->at, count * sizeof *values);
        series.x = positions;
        if (layer_read(layer, session->painter, line.axis == AXIS_X ? 0 : line.through,
                       line.axis == AXIS_X ? line.through : 0, line.axis, count, values, errors))
            series.error = errors;
        AxisCells cells = cells_of_axis(along);
        for (size_t column = 0; column < 3; column++)
            axis_cells_sort(&cells, values + column * count);
        axis_cells_free(&cells);
    }
    bool plain = shown->quantity == QUANTITY_VALUE || shown->quantity == QUANTITY_HELD;
    Bounds bounds = bounds_empty();
    series.dots = shown->quantity == QUANTITY_RESIDUAL;
    series.small = count * px(&desk->ui, 12) > chart->canvas.place.width;
    bounds_include_series(&bounds, &series);
    Series both[2 + MAX_DRAWN_FORMULAS] = {series,
                                           {.x = series.x,
                                            .y = values + 3 * count,
                                            .count = count,
                                            .color = DATA_COLOUR,
                                            .dots = true,
                                            .small = series.small}};
    const Layer *data = data_under(session, layer); // whose axes rise, and need no sorting
    if (data) {
        layer_read(data, session->painter, line.axis == AXIS_X ? 0 : line.through,
                   line.axis == AXIS_X ? line.through : 0, line.axis, count, values + 3 * count, NULL);
        bounds_include_series(&bounds, &both[1]);
        both[0].color = THEORY_COLOUR;
    }
    if (plain && scene->view.has_range && line.small) // so that the scale holds still while the probe moves
        bounds_include(&bounds, scene->view.range, 2);
    const RangeHold *hold = &desk->map[line.slot].range;
    if (line.small && hold->held)
        bounds_include(&bounds, (double[]){hold->bounds.low, hold->bounds.high}, 2);
    spec.y =
        plain && scene->view.has_range && !line.small
            ? layer_colours(&shown->now, QUANTITY_VALUE, &scene->view).range
            : range_for_curves(bounds, plain ? scene->view.logarithmic : shown->quantity == QUANTITY_FOURIER);
    spec.series = both;
    spec.series_count = (layer != NULL) + (data != NULL);
    DrawnLine drawn = {layer ? &layer->grid : NULL, line.axis, line.through, session->frame, plain};
    g_autofree FormulaCurves *formulas =
        layer && (shown->quantity == QUANTITY_VALUE || shown->quantity == QUANTITY_RAW)
            ? formula_curves(scene, drawn, spec.x)
            : NULL;
    spec.series_count += series_of_formulas(scene, formulas, both + spec.series_count);
    cairo_t *cr = chart_draw(&desk->ui, chart, &spec, !line.small);
    if (!line.small)
        overlay_guides(cr, &chart->plot, scene, &shown->grid, session->maps.selection.frame);
    canvas_end(&chart->canvas, cr);
}

static void line_chart(Desk *desk, Chart *chart, Rect place, Line line) {
    const Session *session = desk->session;
    const Slot *shown = &session->maps.slot[line.slot];
    const Scene *scene = session->maps.selection.scene;
    const View *view = &scene->view;
    const Layer *layer = slot_fitting(shown, &shown->now);
    g_autofree char *x_label = slot_axis_label(session, line.slot, line.axis);
    g_autofree char *y_label = line.small ? NULL : quantity_label(scene, shown->quantity);
    PlotSpec spec = {.x = visible_range(desk, line.slot, line.axis), .x_label = x_label, .y_label = y_label};
    g_autoptr(GString) subject = g_string_new(NULL);
    g_string_printf(subject, "%s\n%s\n%d %u %u %d %d %d", x_label, y_label ? y_label : "", line.slot,
                    layer ? layer->version : 0, line.through, view->has_range, view->guide_resonances,
                    view->guide_edge);
    g_string_append_printf(subject, " %u %d", session->maps.slot[SLOT_DATA].now.version,
                           desk->map[line.slot].range.held);
    if (scene->drawn_formula_count)
        g_string_append_printf(subject, " %u", session->maps.selection_count);
    describe_range(subject, spec.x);
    describe_range(subject, (Range){view->range[0], view->range[1], view->logarithmic});
    if (chart_is_stale(&desk->ui, chart, place, subject->str))
        draw_line(desk, chart, line, layer, spec);
    canvas_show(&chart->canvas);
    if (session->second_probe.is_kept && shown->on_swept_axes && !line.small)
        mark_x(&desk->ui, &chart->plot, session->second_probe.at[line.axis]);
    double at[2];
    if (probe_on_slot(desk, line.slot, at))
        mark_x(&desk->ui, &chart->plot, at[line.axis]);
}

void curve_panel(Desk *desk, int slot, Rect place) {
    offer_pane(desk, (Pane)(PANE_MAP + slot), place);
    probe_caption(desk, slot, &place);
    line_chart(desk, &desk->map[slot].chart, place, (Line){slot, AXIS_X, 0, false});
    navigate(desk, slot);
}

void cut_panel(Desk *desk, int slot, int axis, Rect place) {
    Ui *ui = &desk->ui;
    Session *session = desk->session;
    const Scene *scene = session->maps.selection.scene;
    const Slot *shown = &session->maps.slot[slot];
    offer_pane(desk, (Pane)(PANE_CUT_X + axis), place);
    int other = 1 - axis;
    const GridAxis *across =
        &(slot_fitting(shown, &shown->now) ? &shown->now.grid : &shown->grid)->axis[other];
    double at[2] = {probe_coordinate(scene, AXIS_X), probe_coordinate(scene, AXIS_Y)};
    if (!shown->on_swept_axes)
        probe_on_slot(desk, slot, at);
    uint32_t through = grid_nearest(across, at[other]);
    g_autofree char *position = label_of_position(scene, across, across->at[through]);
    g_autofree char *plain = tex_to_scripts(position), *whole = g_strconcat("Cut at ", plain, NULL);
    const char *title = ui_text_width(ui, FONT_SMALL, whole) + px(ui, 12) > place.width ? plain : whole;
    const LegendEntry legend[] = {{"Data", series_colour(ui, DATA_COLOUR), false},
                                  {"Theory", series_colour(ui, THEORY_COLOUR), false}};
    bool has_room = place.width > ui_text_width(ui, FONT_SMALL, title) + px(ui, 160);
    caption(ui, &place, title, legend, session_shows_data(session) && has_room ? 2 : 0);
    Chart *chart = &desk->cut[axis];
    line_chart(desk, chart, place, (Line){slot, axis, through, true});
    if (ui_target(ui, axis == AXIS_X ? "cut x" : "cut y", chart->plot.area, NULL).held) {
        at[axis] = plot_value_x(&chart->plot, gui_pointer().x + 0.5);
        pin_on_slot(desk, slot, at);
    }
}

void number_panel(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    const Slot *shown = &session->maps.slot[SLOT_MAIN];
    if (!slot_fitting(shown, &shown->now))
        return;
    double value, error;
    bool has_error = layer_read(&shown->now, session->painter, 0, 0, AXIS_X, 1, &value, &error);
    g_autoptr(GString) text = g_string_new(NULL);
    append_value(text, value, has_error ? error : (double)NAN);
    g_strlcpy(desk->readout, text->str, sizeof desk->readout);
    g_autofree char *label = quantity_label(session->maps.selection.scene, shown->quantity),
                    *plain = tex_to_scripts(label);
    place = centred(place, place.width, px(ui, 100));
    ui_text(ui, FONT_BODY, cut_top(&place, px(ui, 26)), ALIGN_CENTRE, ui->colour->muted, plain);
    ui_text(ui, FONT_TITLE, cut_top(&place, px(ui, 34)), ALIGN_CENTRE, ui->colour->text, text->str);
    ui_text(ui, FONT_SMALL, place, ALIGN_CENTRE, ui->colour->muted,
            "Choose an axis under Setup to see a curve or a map");
}
