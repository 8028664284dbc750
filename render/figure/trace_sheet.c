#include <glib.h>
#include <string.h>

#include "render/figure/fullest_levels.h"
#include "render/figure/labels.h"
#include "render/figure/plot.h"
#include "render/figure/sheet.h"

typedef enum { STRIP_POPULATIONS, STRIP_BLOCH, STRIP_DRIVE, STRIP_VALUE, STRIP_KINDS } Strip;

static Strip strip_of(const char *column) {
    if (observable_is_population(column))
        return STRIP_POPULATIONS;
    return strcmp(column, "value") == 0 ? STRIP_VALUE : column[0] == 's' ? STRIP_BLOCH : STRIP_DRIVE;
}

static const char *strip_label(const Scene *scene, Strip strip) {
    static const char *const labels[] = {"Population", "Bloch vector", "Energy", "Observable"};
    return strip == STRIP_DRIVE && scene->units == UNITS_GHZ ? "Energy/$h$ (GHz)" : labels[strip];
}

// The qubit's p0 is left out: it only mirrors p1.
static PlotSpec describe_strip(const Scene *scene, const Trace *trace, Strip strip, Series *series,
                               GPtrArray *texts) {
    const double *time = trace->column[0];
    PlotSpec spec = {.x = range_of_bounds((Bounds){.low = time[0], .high = time[trace->samples - 1]}, false),
                     .y_label = strip_label(scene, strip),
                     .series = series,
                     .hide_x_numbers = true};
    Bounds bounds = bounds_empty();
    const DrawnLevels drawn = fullest_levels(trace);
    for (int i = 1; i < trace->columns; i++) {
        const char *name = trace->name[i];
        if (strip_of(name) != strip || (strip == STRIP_POPULATIONS && !drawn.has_column[i]) ||
            (scene->plan->model == MODEL_QUBIT && strcmp(name, "p0") == 0))
            continue;
        char *symbol = label_of_trace_column(scene, name);
        g_ptr_array_add(texts, symbol);
        series[spec.series_count] = (Series){.x = time,
                                             .y = trace->column[i],
                                             .count = trace->samples,
                                             .name = symbol,
                                             .color = spec.series_count};
        bounds_include_series(&bounds, &series[spec.series_count++]);
    }
    if (scene->plan->model == MODEL_QUBIT && strip == STRIP_POPULATIONS && spec.series_count == 2) {
        Series p1 = series[0]; // goes on top, since `upper` swings with every period and can fill the strip
        series[0] = series[1];
        series[1] = p1;
    }
    spec.y = range_for_curves(bounds, false);
    return spec;
}

static bool draw_trace(const Figure *figure, cairo_t *cr, uint32_t frame, Error *error) {
    (void)frame;
    const Scene *scene = figure->scene;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    Series series[STRIP_KINDS][MAX_TRACE_COLUMNS];
    PlotSpec specs[STRIP_KINDS];
    PlotGrid grid = {.specs = specs, .columns = 1, .heading = scene->title, .bare = scene->view.bare};
    for (Strip strip = 0; strip < STRIP_KINDS; strip++) {
        specs[grid.count] = describe_strip(scene, figure->content, strip, series[strip], texts);
        grid.count += specs[grid.count].series_count > 0;
    }
    if (grid.count == 0)
        return error_set(error, STATUS_BAD_INPUT, "the trace has nothing to draw");
    // The view's labels belong to the map where there is one.
    g_autofree char *time_label = label_of_trace_column(scene, "time");
    const View *view = &scene->view;
    bool own_labels = scene->plan->axis_count == 0;
    specs[grid.count - 1].x_label = own_labels && view->x_label ? view->x_label : time_label;
    specs[grid.count - 1].hide_x_numbers = false;
    if (own_labels && view->y_label)
        specs[0].y_label = view->y_label;

    Plot plots[STRIP_KINDS];
    plot_grid_layout(&grid, (Rect){0, 0, figure->page.width, figure->page.height}, figure_style(figure),
                     plots);
    plot_grid_draw(cr, &grid, plots);
    return true;
}

static bool plan_page(const Scene *scene, FigureFormat format, Page *page, Error *error) {
    PageContent content = {.panels = scene->plan->model == MODEL_QUBIT ? 3 : 2, .stacked = true};
    return page_plan(&scene->view, content, format.medium, page, error);
}

bool trace_sheet_check(const Scene *scene, FigureFormat format, Error *error) {
    Page page;
    return plan_page(scene, format, &page, error);
}

bool trace_sheet_write(const Scene *scene, const Trace *trace, FigureFormat format, const char *path,
                       const Cancel *cancel, Error *error) {
    Figure figure = {
        .scene = scene, .frames = 1, .draw = draw_trace, .content = (void *)trace, .cancel = cancel};
    return plan_page(scene, format, &figure.page, error) && format.write(&figure, path, error);
}
