#include "render/gl/canvas.h"

#include <glib.h>

#include "render/gl/objects.h"

void canvas_free(Canvas *canvas) {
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
    if (resized)
        resize(canvas, (int)place.width, (int)place.height);
    bool stale = resized || place.x != canvas->place.x || place.y != canvas->place.y ||
                 g_strcmp0(subject, canvas->subject) != 0;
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
    cairo_t *cr = cairo_create(canvas->surface);
    cairo_translate(cr, -canvas->place.x, -canvas->place.y);
    for (const Rect *part = canvas->part; part < canvas->part + canvas->part_count; part++)
        cairo_rectangle(cr, part->x, part->y, part->width, part->height);
    cairo_set_operator(cr, CAIRO_OPERATOR_CLEAR);
    cairo_fill(cr);
    cairo_set_operator(cr, CAIRO_OPERATOR_OVER);
    return cr;
}

void canvas_end(Canvas *canvas, cairo_t *cr) {
    cairo_destroy(cr);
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
