// SVG and PDF.
#include <cairo-pdf.h>
#include <cairo-svg.h>
#include <glib.h>
#include <string.h>

#include "render/figure/figure.h"
#include "sim/result/output.h"
#include "sim/result/result_file.h"

static cairo_status_t append_bytes(void *bytes, const unsigned char *data, unsigned int size) {
    g_string_append_len(bytes, (const char *)data, size);
    return CAIRO_STATUS_SUCCESS;
}

static double points(const Figure *figure, double dots) {
    return dots * 72 / figure->page.dpi;
}

// Destroys the surface.
static bool paint_and_finish(const Figure *figure, cairo_surface_t *surface, Error *error) {
    bool painted = figure_paint(figure, surface, points(figure, 1), figure->shown, error);
    cairo_surface_finish(surface);
    cairo_status_t status = cairo_surface_status(surface);
    cairo_surface_destroy(surface);
    return painted && cancel_check(figure->cancel, error) &&
           (status == CAIRO_STATUS_SUCCESS ||
            error_set(error, STATUS_FAILED, "cannot finish the figure: %s", cairo_status_to_string(status)));
}

static char *stamp_of(const Figure *figure) {
    return figure->style_only ? g_strdup("") : result_file_scene_stamp(figure->scene);
}

bool figure_write_pdf(const Figure *figure, const char *path, Error *error) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    cairo_surface_t *surface = cairo_pdf_surface_create_for_stream(
        append_bytes, bytes, points(figure, figure->page.width), points(figure, figure->page.height));
    // Later versions of PDF compress the keywords, and a byte search would not find the scene.
    cairo_pdf_surface_restrict_to_version(surface, CAIRO_PDF_VERSION_1_4);
    g_autofree char *stamp = stamp_of(figure);
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_KEYWORDS, g_strchomp(stamp));
    cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "qfringe " QFRINGE_VERSION);
    return paint_and_finish(figure, surface, error) && output_write_file(path, bytes->str, bytes->len, error);
}

// Viewers smooth images unless they are told not to, and they differ in which of the two ways they heed.
static void complete_svg(GString *svg, const Figure *figure) {
    g_string_replace(svg, "<image ",
                     "<image image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" ", 0);
    g_autofree char *stamp = stamp_of(figure);
    g_autofree char *metadata =
        g_strconcat("\n<metadata>qfringe " QFRINGE_VERSION "\n", stamp, "</metadata>", NULL);
    const char *root_end = strchr(strstr(svg->str, "<svg"), '>');
    g_string_insert(svg, root_end + 1 - svg->str, metadata);
}

bool figure_write_svg(const Figure *figure, const char *path, Error *error) {
    g_autoptr(GString) bytes = g_string_new(NULL);
    cairo_surface_t *surface = cairo_svg_surface_create_for_stream(
        append_bytes, bytes, points(figure, figure->page.width), points(figure, figure->page.height));
    cairo_svg_surface_set_document_unit(surface, CAIRO_SVG_UNIT_PT);
    if (!paint_and_finish(figure, surface, error))
        return false;
    complete_svg(bytes, figure);
    return output_write_file(path, bytes->str, bytes->len, error);
}
