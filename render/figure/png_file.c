#include "render/figure/png_file.h"

#include <glib.h>
#include <math.h>
#include <png.h>

#include "render/figure/figure.h"
#include "sim/result/output.h"
#include "sim/result/result_file.h"

typedef struct {
    cairo_surface_t *image;
    double dpi;
    char *stamp;
    const char *path;
    FILE *stream;
    const Cancel *cancel;
    Error *error;
} PngJob;

static void on_error(png_structp png, png_const_charp message) {
    const PngJob *job = png_get_error_ptr(png);
    if (stream_check(job->stream, job->path, job->error))
        error_set(job->error, STATUS_FAILED, "cannot write %s: %s", job->path, message);
    png_longjmp(png, 1);
}

static void describe(png_structp png, png_infop info, const PngJob *job) {
    png_set_IHDR(png, info, (png_uint_32)cairo_image_surface_get_width(job->image),
                 (png_uint_32)cairo_image_surface_get_height(job->image), 8, PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_uint_32 per_metre = (png_uint_32)lround(job->dpi / 0.0254);
    if (per_metre)
        png_set_pHYs(png, info, per_metre, per_metre, PNG_RESOLUTION_METER);
    png_text texts[] = {
        {.compression = PNG_TEXT_COMPRESSION_NONE, .key = "Software", .text = "qfringe " QFRINGE_VERSION},
        {.compression = PNG_TEXT_COMPRESSION_NONE, .key = "Comment", .text = job->stamp},
    };
    png_set_text(png, info, texts, job->stamp ? 2 : 1);
}

static bool write_rows(png_structp png, png_infop info, const PngJob *job) {
    describe(png, info, job);
    // A map has only 256 colours, which repeat; filters would turn them into many more differences.
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
    png_write_info(png, info);
    png_set_filler(png, 0, G_BYTE_ORDER == G_LITTLE_ENDIAN ? PNG_FILLER_AFTER : PNG_FILLER_BEFORE);
    if (G_BYTE_ORDER == G_LITTLE_ENDIAN)
        png_set_bgr(png);
    const unsigned char *row = cairo_image_surface_get_data(job->image);
    for (int y = cairo_image_surface_get_height(job->image); y > 0; y--) {
        if (!cancel_check(job->cancel, job->error))
            return false;
        png_write_row(png, row);
        row += cairo_image_surface_get_stride(job->image);
    }
    png_write_end(png, NULL);
    return true;
}

static bool write_guarded(png_structp png, png_infop info, const PngJob *job) {
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, job->stream);
    return write_rows(png, info, job);
}

bool png_stream_write(cairo_surface_t *image, FILE *stream, const char *name, double dpi, const Scene *scene,
                      const Cancel *cancel, Error *error) {
    cairo_surface_flush(image);
    g_autofree char *stamp = scene ? result_file_scene_stamp(scene) : NULL;
    PngJob job = {image, dpi, stamp, name, stream, cancel, error};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &job, on_error, NULL);
    png_infop info = png_create_info_struct(png);
    bool written = info ? write_guarded(png, info, &job) : error_set(error, STATUS_FAILED, "out of memory");
    png_destroy_write_struct(&png, &info);
    return written;
}

bool png_file_write(cairo_surface_t *image, const char *path, double dpi, const Scene *scene,
                    const Cancel *cancel, Error *error) {
    Output *output = output_open(path, error);
    if (!output)
        return false;
    bool written = png_stream_write(image, output_stream(output), path, dpi, scene, cancel, error);
    return output_close(output, written, error);
}

bool figure_write_png(const Figure *figure, const char *path, Error *error) {
    cairo_surface_t *image = figure_create_image(figure);
    bool written = figure_paint(figure, image, 1, figure->shown, error) &&
                   png_file_write(image, path, figure->page.dpi, figure->style_only ? NULL : figure->scene,
                                  figure->cancel, error);
    cairo_surface_destroy(image);
    return written;
}
