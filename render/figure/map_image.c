#include "render/figure/map_image.h"

#include <glib.h>
#include <math.h>
#include <string.h>

#include "render/figure/axis_cells.h"

enum { MOST_VECTOR_PIXELS = 8192, MOST_REPEATED_PIXELS = 2048 };
static const uint32_t color_of_nan = 0xFF9A9A9A;

// The cells under one pixel, and its stretch of the axis: in units of a cell, or of AxisCells.edge.
typedef struct {
    size_t first, count;
    double start, end;
} Footprint;

static double edge_of(const AxisCells *cells, size_t cell) {
    return cells->edge ? cells->edge[cell] : (double)cell;
}

static Footprint whole_cell(const AxisCells *cells, size_t cell) {
    return (Footprint){cell, 1, edge_of(cells, cell), edge_of(cells, cell + 1)};
}

static Footprint even_footprint(int pixel, int pixels, const AxisCells *cells) {
    if (cells->count <= (uint32_t)pixels)
        return whole_cell(cells, (size_t)floor((pixel + 0.5) * cells->count / pixels));
    double start = (double)pixel * cells->count / pixels, end = (pixel + 1.0) * cells->count / pixels;
    return (Footprint){(size_t)start, (size_t)ceil(end) - (size_t)start, start, end};
}

// A pixel that only straddles an edge takes one side, which keeps the edge sharp.
static Footprint footprint(int pixel, int pixels, const AxisCells *cells) {
    if (!cells->edge)
        return even_footprint(pixel, pixels, cells);
    double start = (double)pixel / pixels, end = (pixel + 1.0) / pixels;
    size_t first = cell_at(cells, start), count = cell_at(cells, nextafter(end, 0)) - first + 1;
    return count > 2 ? (Footprint){first, count, start, end}
                     : whole_cell(cells, cell_at(cells, (start + end) / 2));
}

static double weight(const AxisCells *cells, Footprint under, size_t cell) {
    return (MIN(edge_of(cells, cell + 1), under.end) - MAX(edge_of(cells, cell), under.start)) /
           (under.end - under.start);
}

static void mean_of_rows(const double *values, size_t columns, const AxisCells *rows, Footprint under,
                         double *mean) {
    memset(mean, 0, columns * sizeof *mean);
    for (size_t cell = under.first; cell < under.first + under.count; cell++) {
        const double share = weight(rows, under, cell), *row = values + cell_point(rows, cell) * columns;
        for (size_t x = 0; x < columns; x++)
            mean[x] += share * row[x];
    }
}

static double mean_of_cells(const double *row, const AxisCells *columns, Footprint under) {
    double mean = 0;
    for (size_t cell = under.first; cell < under.first + under.count; cell++)
        mean += weight(columns, under, cell) * row[cell_point(columns, cell)];
    return mean;
}

static void color_image(cairo_surface_t *image, const Grid *grid, const double *values,
                        const ColorScale *colors) {
    int width = cairo_image_surface_get_width(image), height = cairo_image_surface_get_height(image);
    size_t stride = (size_t)cairo_image_surface_get_stride(image) / sizeof(uint32_t);
    uint32_t table[COLOR_LEVELS];
    AxisCells columns = cells_of_axis(&grid->axis[AXIS_X]), rows = cells_of_axis(&grid->axis[AXIS_Y]);
    color_scale_table(colors, table);
    double *row = g_new(double, columns.count);
    Footprint *across = g_new(Footprint, width);
    for (int x = 0; x < width; x++)
        across[x] = footprint(x, width, &columns);

    for (int y = 0; y < height; y++) {
        uint32_t *pixels = (uint32_t *)cairo_image_surface_get_data(image) + (height - 1 - y) * stride;
        Footprint under = footprint(y, height, &rows);
        if (y > 0 && under.count == 1 && under.start == footprint(y - 1, height, &rows).start &&
            under.end == footprint(y - 1, height, &rows).end) {
            memcpy(pixels, pixels + stride, width * sizeof *pixels);
            continue;
        }
        mean_of_rows(values, columns.count, &rows, under, row);
        for (int x = 0; x < width; x++) {
            double value = mean_of_cells(row, &columns, across[x]);
            pixels[x] =
                isnan(value) ? color_of_nan : table[color_level(range_fraction(colors->range, value))];
        }
    }
    g_free(across);
    g_free(row);
    axis_cells_free(&columns);
    axis_cells_free(&rows);
    cairo_surface_mark_dirty(image);
}

static int pixels_along(double length, const GridAxis *axis, const Style *style) {
    if (style->pixel > 0)
        return MAX((int)lround(length / style->pixel), 1);
    if (axis->listed)
        return MOST_REPEATED_PIXELS;
    uint32_t cells = axis->points;
    double repeats = fmax(floor(fmin(length, MOST_REPEATED_PIXELS) / cells), 1);
    return (int)fmin(repeats * cells, MOST_VECTOR_PIXELS);
}

bool map_paint(cairo_t *cr, const Grid *grid, const double *values, const ColorScale *colors, Rect area,
               const Style *style, Error *error) {
    cairo_surface_t *image =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, pixels_along(area.width, &grid->axis[AXIS_X], style),
                                   pixels_along(area.height, &grid->axis[AXIS_Y], style));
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
