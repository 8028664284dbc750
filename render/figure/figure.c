#include "render/figure/figure.h"

Style figure_style(const Figure *figure) {
    return (Style){.theme = figure->scene->view.theme,
                   .font_size = figure->page.font_size,
                   .pixel = figure->page.medium == MEDIUM_VECTORS ? 0 : 1};
}

cairo_surface_t *figure_create_image(const Figure *figure) {
    return cairo_image_surface_create(CAIRO_FORMAT_RGB24, (int)figure->page.width, (int)figure->page.height);
}

static bool check_cairo(cairo_t *cr, Error *error) {
    return cairo_status(cr) == CAIRO_STATUS_SUCCESS ||
           error_set(error, STATUS_FAILED, "cannot draw the figure: %s",
                     cairo_status_to_string(cairo_status(cr)));
}

bool figure_paint(const Figure *figure, cairo_surface_t *surface, double scale, uint32_t frame,
                  Error *error) {
    cairo_t *cr = cairo_create(surface);
    cairo_scale(cr, scale, scale);
    set_color(cr, theme_paper(figure->scene->view.theme), 1);
    cairo_paint(cr);
    bool painted = check_cairo(cr, error) && cancel_check(figure->cancel, error) &&
                   figure->draw(figure, cr, frame, error) && check_cairo(cr, error);
    cairo_destroy(cr);
    cairo_surface_flush(surface);
    return painted;
}

cairo_surface_t *figure_image(const Figure *figure, uint32_t frame, Error *error) {
    cairo_surface_t *image = figure_create_image(figure);
    if (figure_paint(figure, image, 1, frame, error))
        return image;
    cairo_surface_destroy(image);
    return NULL;
}
