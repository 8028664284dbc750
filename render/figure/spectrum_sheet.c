#include <glib.h>

#include "render/figure/branch_lines.h"
#include "render/figure/labels.h"
#include "render/figure/sheet.h"

enum { QUASIENERGIES, MODE_VALUES, SPECTRUM_STRIPS };

static bool draw_spectrum(const Figure *figure, cairo_t *cr, uint32_t frame, Error *error) {
    (void)frame, (void)error;
    const Spectrum *spectrum = figure->content;
    const Scene *scene = spectrum->scene;
    const View *view = &scene->view;
    const GridAxis *axis = &spectrum->grid.axis[AXIS_X];
    const ColorScale colors = spectrum_colors(spectrum, view);
    g_autofree char *x_label = label_of_axis(scene, axis), *y_label = label_of_quasienergy(scene),
                    *value_label = label_of_values(scene, false), *symbol = label_of_value_symbol(scene);
    const PlotSpec specs[SPECTRUM_STRIPS] = {
        [QUASIENERGIES] = {.x = range_of_points(axis),
                           .y = spectrum_zone(spectrum),
                           .y_label = view->y_label ? view->y_label : y_label,
                           .title = "A line's width is its overlap with the start",
                           .colors = &colors,
                           .color_label = view->value_label ? view->value_label : value_label,
                           .hide_x_numbers = true},
        [MODE_VALUES] = {.x = range_of_points(axis),
                         .y = range_widen(colors.range, 0.05),
                         .x_label = view->x_label ? view->x_label : x_label,
                         .y_label = symbol}};
    const PlotGrid grid = {specs, SPECTRUM_STRIPS, 1, scene->title, .one_colorbar = true, .bare = view->bare};
    Plot plots[SPECTRUM_STRIPS];
    plot_grid_layout(&grid, (Rect){0, 0, figure->page.width, figure->page.height}, figure_style(figure),
                     plots);
    draw_quasienergies(cr, &plots[QUASIENERGIES], spectrum, &colors, 0);
    draw_mode_values(cr, &plots[MODE_VALUES], spectrum, &colors);
    plot_grid_draw(cr, &grid, plots);
    return true;
}

// As high as three of a trace's strips.
static bool plan_page(const Scene *scene, FigureFormat format, Page *page, Error *error) {
    return page_plan(&scene->view, (PageContent){.panels = 3, .stacked = true}, format.medium, page, error);
}

bool spectrum_sheet_check(const Scene *scene, FigureFormat format, Error *error) {
    Page page;
    return plan_page(scene, format, &page, error);
}

bool spectrum_sheet_write(const Spectrum *spectrum, FigureFormat format, const char *path,
                          const Cancel *cancel, Error *error) {
    Figure figure = {.scene = spectrum->scene,
                     .frames = 1,
                     .draw = draw_spectrum,
                     .content = (void *)spectrum,
                     .cancel = cancel};
    return plan_page(spectrum->scene, format, &figure.page, error) && format.write(&figure, path, error);
}
