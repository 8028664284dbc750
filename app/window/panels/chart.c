#include "app/window/panels/chart.h"

#include <math.h>

#include "render/figure/labels.h"

static const double SMALLEST_FONT = 12, LARGEST_FONT = 16; // at a scale of 1

bool chart_is_stale(const Ui *ui, Chart *chart, Rect place, const char *subject) {
    return canvas_is_stale(&chart->canvas, place, "%d %g %s", ui->theme, ui->scale, subject);
}

bool motion_chart_is_stale(const Desk *desk, Chart *chart, Rect place) {
    g_autofree char *subject =
        g_strdup_printf("%u %u", desk->session->probe.version, desk->session->second_probe.probe.version);
    return chart_is_stale(&desk->ui, chart, place, subject);
}

void describe_range(GString *subject, Range range) {
    g_string_append_printf(subject, " %a %a %d", range.from, range.to, range.logarithmic);
}

Style chart_style(const Ui *ui, const Chart *chart, bool pans) {
    Rect place = chart->canvas.place;
    double size = (place.width + place.height) / ui->scale;
    double font_size = CLAMP(10 + size / 240, SMALLEST_FONT, LARGEST_FONT);
    return (Style){.theme = ui->theme, .font_size = px(ui, font_size), .pixel = 1, .steady = pans};
}

cairo_t *chart_draw(const Ui *ui, Chart *chart, const PlotSpec *spec, bool pans) {
    chart->plot = plot_layout(spec, chart->canvas.place, chart_style(ui, chart, pans));
    cairo_t *cr = canvas_begin(&chart->canvas, spec->colors ? chart->plot.area : (Rect){0});
    plot_draw(cr, &chart->plot);
    return cr;
}

PlotPaper chart_paper(const Ui *ui, Chart *chart) {
    return (PlotPaper){canvas_begin(&chart->canvas, (Rect){0}), chart->canvas.place,
                       chart_style(ui, chart, false), false};
}

void canvas_show(const Canvas *canvas) {
    Rect all = canvas->place;
    for (const Rect *part = canvas->part; part < canvas->part + canvas->part_count; part++)
        gui_image(canvas->texture, false, *part,
                  (Rect){(part->x - all.x) / all.width, (part->y - all.y) / all.height,
                         part->width / all.width, part->height / all.height});
}

char *slot_axis_label(const Session *session, int slot, int axis) {
    const Scene *scene = session->maps.selection.scene;
    const Slot *shown = &session->maps.slot[slot];
    const char *own = axis == AXIS_X ? scene->view.x_label : scene->view.y_label;
    // The scene's labels are for its processed values.
    bool unprocessed = shown->quantity == QUANTITY_RAW || shown->quantity == QUANTITY_ERROR;
    if (own && shown->quantity != QUANTITY_FOURIER && !(unprocessed && scene->step_count))
        return g_strdup(own);
    return label_of_axis(scene, &shown->grid.axis[axis]);
}

Rgba series_colour(const Ui *ui, int index) {
    return rgba_of_color(theme_series(ui->theme, index));
}

void caption(Ui *ui, Rect *place, const char *title, const LegendEntry *legend, int count) {
    Rect row = inset(cut_top(place, px(ui, 20)), px(ui, 6), 0);
    double gap = px(ui, GAP), dash = px(ui, 10), legend_width = 0;
    for (int i = 0; i < count; i++)
        legend_width += dash + gap / 2 + ui_text_width(ui, FONT_SMALL, legend[i].name) + gap;
    double title_width = ui_text_width(ui, FONT_SMALL, title) + 2 * gap;
    if (count == 0 || title_width + legend_width <= row.width) // the legend matters more
        ui_text(ui, FONT_SMALL, cut_left(&row, fmin(title_width, row.width)), ALIGN_LEFT, ui->colour->text,
                title);
    for (int i = 0; i < count; i++) {
        double width = ui_text_width(ui, FONT_SMALL, legend[i].name);
        if (dash + gap / 2 + width > row.width)
            return;
        Rect key = centred(cut_left(&row, dash), dash, px(ui, 3));
        if (legend[i].dashed) {
            gui_fill(cut_right(&key, px(ui, 4)), legend[i].colour, 0);
            key.width = px(ui, 4);
        }
        gui_fill(key, legend[i].colour, 0);
        cut_left(&row, gap / 2);
        ui_text(ui, FONT_SMALL, cut_left(&row, width + gap), ALIGN_LEFT, ui->colour->muted, legend[i].name);
    }
}

static bool is_in_view(Range range, double value) {
    double fraction = range_fraction(range, value);
    return fraction >= -1e-9 && fraction <= 1 + 1e-9;
}

void mark_x(Ui *ui, const Plot *plot, double x) {
    if (is_in_view(plot->spec.x, x))
        gui_fill((Rect){floor(plot_x(plot, x)), plot->area.y, px(ui, 1), plot->area.height},
                 faded(ui->colour->text, 0.5), 0);
}

void mark_point(Ui *ui, const Plot *plot, double x, double y, double radius, Rgba colour) {
    if (!is_in_view(plot->spec.x, x) || !is_in_view(plot->spec.y, y) || !(radius > 0.5))
        return;
    ScreenPoint at = {plot_x(plot, x), plot_y(plot, y)};
    gui_disc(at, radius + px(ui, 1), ui->colour->stage);
    gui_disc(at, radius, colour);
}
