#include "render/figure/labels.h"
#include "render/figure/map_image.h"
#include "render/figure/plot.h"
#include "render/figure/sheet.h"

typedef struct {
    const DataReading *reading;
    const double *shown;
} Content;

static char *choose_label(const char *given, const char *name, const char *unit) {
    return given ? g_strdup(given) : label_of_measured(name, unit);
}

static bool draw_measured(const Figure *figure, cairo_t *cr, uint32_t frame, Error *error) {
    (void)frame;
    const Content *content = figure->content;
    const DataReading *reading = content->reading;
    const Grid *grid = &reading->map.grid;
    const GridAxis *x = &grid->axis[AXIS_X], *y = &grid->axis[AXIS_Y];
    const View *view = &figure->scene->view;
    g_autofree char *x_label = choose_label(view->x_label, reading->label[0], x->unit);
    g_autofree char *y_label = choose_label(view->y_label, reading->label[1], y->unit);
    g_autofree char *value_label = choose_label(view->value_label, reading->label[2], reading->map.unit);
    Bounds bounds = bounds_empty();
    bounds_include(&bounds, content->shown, grid_frame_points(grid));
    ColorScale colors = color_scale_of_view(view, bounds);
    Series points = {.x = x->at, .y = content->shown, .count = x->points, .dots = true, .small = true};
    PlotSpec spec = {.x = range_of_cells(x), .x_label = x_label};
    if (y->at) {
        spec.y = range_of_cells(y);
        spec.y_label = y_label;
        spec.colors = &colors;
        spec.color_label = value_label;
    } else {
        spec.y = view->has_range ? colors.range : range_for_curves(bounds, view->logarithmic);
        spec.y_label = value_label;
        spec.series = &points;
        spec.series_count = 1;
    }
    PlotGrid plots = {
        .specs = &spec, .count = 1, .columns = 1, .heading = figure->scene->title, .bare = view->bare};
    Plot plot;
    plot_grid_layout(&plots, (Rect){0, 0, figure->page.width, figure->page.height}, figure_style(figure),
                     &plot);
    if (y->at && !map_paint(cr, grid, content->shown, &colors, plot.area, &plot.style, error))
        return false;
    plot_grid_draw(cr, &plots, &plot);
    return true;
}

bool measured_sheet_write(const DataReading *reading, const double *shown, const Scene *style,
                          FigureFormat format, const char *path, const Cancel *cancel, Error *error) {
    Content content = {reading, shown};
    Figure figure = {.scene = style,
                     .frames = 1,
                     .draw = draw_measured,
                     .content = &content,
                     .cancel = cancel,
                     .style_only = true};
    PageContent page = {.panels = 1};
    for (int a = AXIS_X; a <= AXIS_Y && grid_has_axis(&reading->map.grid, AXIS_Y); a++)
        page.cells[a] = reading->map.grid.axis[a].points;
    return page_plan(&style->view, page, format.medium, &figure.page, error) &&
           format.write(&figure, path, error);
}
