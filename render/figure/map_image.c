#include "render/figure/map_image.h"

#include <glib.h>
#include <math.h>
#include <string.h>

enum { MOST_VECTOR_PIXELS = 8192, MOST_REPEATED_PIXELS = 2048 };
static const uint32_t color_of_nan = 0xFF9A9A9A;

// The cells under one pixel: from `start` to `end` in units of a cell.
typedef struct {
    double start, end;
} Footprint;

static Footprint footprint(int pixel, int pixels, uint32_t cells) {
    if (cells > (uint32_t)pixels)
        return (Footprint){(double)pixel * cells / pixels, (pixel + 1.0) * cells / pixels};
    double nearest = floor((pixel + 0.5) * cells / pixels);
    return (Footprint){nearest, nearest + 1};
}

static double weight(Footprint under, size_t cell) {
    return (MIN(cell + 1.0, under.end) - MAX((double)cell, under.start)) / (under.end - under.start);
}

static void mean_of_rows(const double *values, size_t columns, Footprint under, double *mean) {
    memset(mean, 0, columns * sizeof *mean);
    for (size_t row = (size_t)under.start; (double)row < under.end; row++) {
        double share = weight(under, row);
        for (size_t x = 0; x < columns; x++)
            mean[x] += share * values[row * columns + x];
    }
}

static double mean_of_cells(const double *row, Footprint under) {
    double mean = 0;
    for (size_t cell = (size_t)under.start; (double)cell < under.end; cell++)
        mean += weight(under, cell) * row[cell];
    return mean;
}

static void color_image(cairo_surface_t *image, const Grid *grid, const double *values,
                        const ColorScale *colors) {
    int width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
    size_t stride = (size_t)cairo_image_surface_get_stride(image) / sizeof(uint32_t);
    uint32_t table[COLOR_LEVELS], columns = grid->axis[AXIS_X].points, rows = grid->axis[AXIS_Y].points;
    color_scale_table(colors, table);
    double *row = g_new(double, columns);
    Footprint *across = g_new(Footprint, width);
    for (int x = 0; x < width; x++)
        across[x] = footprint(x, width, columns);

    for (int y = 0; y < height; y++) {
        uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image) + (height - 1 - y) * stride;
        Footprint under = footprint(y, height, rows);
        if (y > 0 && under.start == footprint(y - 1, height, rows).start) {
            memcpy(pixels, pixels + stride, width * sizeof *pixels);
            continue;
        }
        mean_of_rows(values, columns, under, row);
        for (int x = 0; x < width; x++) {
            double value = mean_of_cells(row, across[x]);
            pixels[x] =
                isnan(value) ? color_of_nan : table[color_level(range_fraction(colors->range, value))];
        }
    }
    g_free(across);
    g_free(row);
    cairo_surface_mark_dirty(image);
}

static int pixels_along(double length, uint32_t cells, const Style *style) {
    if (style->pixel > 0)
        return MAX((int)lround(length / style->pixel), 1);
    double repeats = fmax(floor(fmin(length, MOST_REPEATED_PIXELS) / cells), 1);
    return (int)fmin(repeats * cells, MOST_VECTOR_PIXELS);
}

bool map_paint(cairo_t *cr, const Grid *grid, const double *values, const ColorScale *colors, Rect area,
               const Style *style, Error *error) {
    cairo_surface_t *image = cairo_image_surface_create(
        CAIRO_FORMAT_RGB24, pixels_along(area.width, grid->axis[AXIS_X].points, style),
        pixels_along(area.height, grid->axis[AXIS_Y].points, style));
    bool made = cairo_surface_status(image) == CAIRO_STATUS_SUCCESS;
    if (made) {
        color_image(image, grid, values, colors);
        paint_sharp(cr, image, area);
    }
    cairo_surface_destroy(image);
    return made || error_set(error, STATUS_FAILED, "out of memory for the map's image; lower view.dpi");
}

void paint_sharp(cairo_t *cr, cairo_surface_t *image, Rect area) {
    int width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
    cairo_save(cr);
    cairo_translate(cr, area.x, area.y);
    cairo_scale(cr, area.width / width, area.height / height);
    cairo_set_source_surface(cr, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cr), CAIRO_FILTER_NEAREST);
    cairo_paint(cr);
    cairo_restore(cr);
}
