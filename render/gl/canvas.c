#include "render/gl/canvas.h"

#include <glib.h>

#include "render/gl/objects.h"

typedef struct {
    cairo_surface_t *recording, *image;
} Painting;

void canvas_free(Canvas *canvas) {
    job_release(canvas->job);
    glDeleteTextures(1, &canvas->texture);
    cairo_surface_destroy(canvas->surface);
    g_free(canvas->subject);
    *canvas = (Canvas){0};
}

static void resize(Canvas *canvas, int width, int height) {
    glDeleteTextures(1, &canvas->texture);
    cairo_surface_destroy(canvas->surface);
    canvas->surface = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, width, height);
    canvas->texture = texture_create(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, width, height, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, NULL);
}

bool canvas_is_stale(Canvas *canvas, Rect place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *subject = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    place = (Rect){(int)place.x, (int)place.y, MAX((int)place.width, 1), MAX((int)place.height, 1)};
    bool resized = place.width != canvas->place.width || place.height != canvas->place.height;
    canvas->has_moved = resized || place.x != canvas->place.x || place.y != canvas->place.y;
    if (resized || (canvas->has_moved && canvas->job)) // a task keeps the old surface
        resize(canvas, (int)place.width, (int)place.height);
    if (canvas->has_moved)
        g_clear_pointer(&canvas->job, job_release);
    if (canvas->job)
        return g_free(subject), false;
    bool stale = canvas->has_moved || g_strcmp0(subject, canvas->subject) != 0;
    canvas->place = place;
    g_free(canvas->subject);
    canvas->subject = subject;
    return stale;
}

static void choose_parts(Canvas *canvas, Rect hole) {
    Rect all = canvas->place;
    double left = hole.x - all.x, right = all.width - left - hole.width;
    double top = hole.y - all.y, bottom = all.height - top - hole.height;
    canvas->part[0] = all;
    canvas->part_count = 1;
    if (hole.width <= 0 || hole.height <= 0 || left < 0 || right < 0 || top < 0 || bottom < 0)
        return;
    canvas->part[0].height = top;
    canvas->part[1] = (Rect){all.x, hole.y + hole.height, all.width, bottom};
    canvas->part[2] = (Rect){all.x, hole.y, left, hole.height};
    canvas->part[3] = (Rect){hole.x + hole.width, hole.y, right, hole.height};
    canvas->part_count = CANVAS_PARTS;
}

cairo_t *canvas_begin(Canvas *canvas, Rect hole) {
    choose_parts(canvas, hole);
    bool records = canvas->runner && !canvas->has_moved;
    cairo_rectangle_t extent = {0, 0, canvas->place.width, canvas->place.height};
    cairo_surface_t *target = records ? cairo_recording_surface_create(CAIRO_CONTENT_COLOR_ALPHA, &extent)
                                      : cairo_surface_reference(canvas->surface);
    cairo_t *cr = cairo_create(target);
    cairo_surface_destroy(target);
    cairo_translate(cr, -canvas->place.x, -canvas->place.y);
    if (records)
        return cr;
    for (const Rect *part = canvas->part; part < canvas->part + canvas->part_count; part++)
        cairo_rectangle(cr, part->x, part->y, part->width, part->height);
    cairo_set_operator(cr, CAIRO_OPERATOR_CLEAR);
    cairo_fill(cr);
    cairo_set_operator(cr, CAIRO_OPERATOR_OVER);
    return cr;
}

static void upload(const Canvas *canvas) {
    cairo_surface_flush(canvas->surface);
    const unsigned char *pixels = cairo_image_surface_get_data(canvas->surface);
    if (!pixels)
        return;
    int stride = cairo_image_surface_get_stride(canvas->surface);
    glBindTexture(GL_TEXTURE_2D, canvas->texture);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, stride / 4);
    for (const Rect *part = canvas->part; part < canvas->part + canvas->part_count; part++) {
        int x = (int)(part->x - canvas->place.x), y = (int)(part->y - canvas->place.y);
        glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, (GLsizei)part->width, (GLsizei)part->height, GL_BGRA,
                        GL_UNSIGNED_INT_8_8_8_8_REV, pixels + (size_t)y * stride + 4 * x);
    }
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

static bool paint(void *context, const Cancel *cancel, Error *error) {
    (void)cancel, (void)error;
    Painting *painting = context;
    cairo_t *cr = cairo_create(painting->image);
    cairo_set_source_surface(cr, painting->recording, 0, 0);
    cairo_set_operator(cr, CAIRO_OPERATOR_SOURCE);
    cairo_paint(cr);
    cairo_destroy(cr);
    return true;
}

static void painting_free(void *context) {
    Painting *painting = context;
    cairo_surface_destroy(painting->recording);
    cairo_surface_destroy(painting->image);
    g_free(painting);
}

void canvas_end(Canvas *canvas, cairo_t *cr) {
    if (cairo_get_target(cr) == canvas->surface) {
        cairo_destroy(cr);
        upload(canvas);
        return;
    }
    Painting *painting = g_new(Painting, 1);
    *painting =
        (Painting){cairo_surface_reference(cairo_get_target(cr)), cairo_surface_reference(canvas->surface)};
    cairo_destroy(cr);
    canvas->job = runner_post_task(canvas->runner, paint, painting, painting_free, G_MAXINT);
}

void canvas_collect(Canvas *canvas) {
    if (!canvas->job || job_progress(canvas->job).state == JOB_RUNNING)
        return;
    g_clear_pointer(&canvas->job, job_release);
    upload(canvas);
}
