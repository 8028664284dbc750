#include "render/gl/map_texture.h"

#include <glib.h>
#include <math.h>

#include "kernels/device.h"
#include "render/figure/axis_cells.h"
#include "render/figure/style.h"
#include "render/gl/objects.h"

enum { VALUES_UNIT, PALETTE_UNIT, WORKERS_UNIT, PLACES_UNIT };
// The shader is compiled for each sum of these.
enum { LOGARITHMIC = 1, TINTED = 2, LISTED = 4, VARIANTS = 8 };
// The picture's pixels along a listed axis, at least. Each shows the cell that it lies in.
enum { LISTED_PIXELS = 2048 };

// Larger cells are drawn as sharp blocks. Smaller ones are blended, or their uneven widths would show.
static const double SHARP_CELL_PIXELS = 3;
static const double MIPMAP_CELL_PIXELS = 0.5;

struct MapPainter {
    GLuint program[VARIANTS];
    GLuint layout, palette, target;
    int gpu;
    Error obstacle;
    Device *reader; // for values on a GPU that interop cannot reach
};

uint32_t worker_tint(int worker) {
    Color color = theme_series(THEME_DARK, worker % COLOR_LEVELS);
    return 0xFF000000u | (uint32_t)lround(255 * color.red) << 16 | (uint32_t)lround(255 * color.green) << 8 |
           (uint32_t)lround(255 * color.blue);
}

static bool create_programs(MapPainter *painter, Error *error) {
    for (int variant = 0; variant < VARIANTS; variant++) {
        g_autofree char *definitions =
            g_strdup_printf("const bool LOGARITHMIC = bool(%d), TINTED = bool(%d), LISTED = bool(%d);\n",
                            variant & LOGARITHMIC, variant & TINTED, variant & LISTED);
        GLuint program = painter->program[variant] = program_create("colour", definitions, error);
        if (!program)
            return false;
        glUseProgram(program);
        glUniform1i(glGetUniformLocation(program, "values"), VALUES_UNIT);
        glUniform1i(glGetUniformLocation(program, "palette"), PALETTE_UNIT);
        glUniform1i(glGetUniformLocation(program, "workers"), WORKERS_UNIT);
        glUniform1i(glGetUniformLocation(program, "places"), PLACES_UNIT);
    }
    return true;
}

MapPainter *map_painter_create(Error *error) {
    MapPainter *painter = g_new0(MapPainter, 1);
    if (!create_programs(painter, error)) {
        map_painter_destroy(painter);
        return NULL;
    }
    painter->gpu = interop_display_gpu(&painter->obstacle);
    glGenVertexArrays(1, &painter->layout);
    glGenFramebuffers(1, &painter->target);

    uint32_t palette[2][COLOR_LEVELS] = {{0}};
    for (int worker = 0; worker < COLOR_LEVELS; worker++)
        palette[1][worker] = worker_tint(worker);
    painter->palette = texture_create(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, COLOR_LEVELS, 2, 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV,
                 palette);
    return painter;
}

void map_painter_destroy(MapPainter *painter) {
    if (!painter)
        return;
    if (painter->reader)
        device_close(painter->reader);
    glDeleteTextures(1, &painter->palette);
    glDeleteFramebuffers(1, &painter->target);
    glDeleteVertexArrays(1, &painter->layout);
    for (int variant = 0; variant < VARIANTS; variant++)
        glDeleteProgram(painter->program[variant]);
    g_free(painter);
}

int map_painter_gpu(const MapPainter *painter) {
    return painter->gpu;
}

const char *map_painter_obstacle(const MapPainter *painter) {
    return painter->obstacle.message;
}

void map_texture_free(MapTexture *texture) {
    interop_destroy(texture->interop);
    glDeleteTextures(4, (GLuint[]){texture->values, texture->workers, texture->places, texture->colours});
    *texture = (MapTexture){0};
}

static uint32_t pixels_along(const GridAxis *axis) {
    return axis->listed ? MAX(axis->points, LISTED_PIXELS) : axis->points;
}

static bool resize(MapTexture *texture, const GridAxis *axis, Error *error) {
    uint32_t width = axis[AXIS_X].points, height = axis[AXIS_Y].points;
    map_texture_free(texture);
    glGetError();
    texture->values = texture_create(GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RG32UI, (GLsizei)width, (GLsizei)height, 0, GL_RG_INTEGER,
                 GL_UNSIGNED_INT, NULL);
    texture->colours = texture_create(GL_LINEAR);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, (GLsizei)pixels_along(&axis[AXIS_X]),
                 (GLsizei)pixels_along(&axis[AXIS_Y]), 0, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, NULL);
    if (glGetError() != GL_NO_ERROR) {
        map_texture_free(texture);
        return error_set(error, STATUS_FAILED, "OpenGL has no room for a map of %u × %u points", width,
                         height);
    }
    texture->width = width;
    texture->height = height;
    for (int a = AXIS_X; a <= AXIS_Y; a++)
        texture->pixels[a] = pixels_along(&axis[a]);
    return true;
}

// After one failure, the painter uploads for good.
static bool load_by_interop(MapPainter *painter, MapTexture *texture, MapValues map) {
    if (map.gpu == HOST_MEMORY || map.gpu != painter->gpu)
        return false;
    if (!texture->interop)
        texture->interop = interop_create(map.gpu, texture->values, &painter->obstacle);
    if (texture->interop &&
        interop_copy(texture->interop, map.values, texture->width, texture->height, &painter->obstacle))
        return true;
    painter->gpu = HOST_MEMORY;
    return false;
}

static void upload(const MapTexture *texture, const double *values) {
    glBindTexture(GL_TEXTURE_2D, texture->values);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, (GLsizei)texture->width, (GLsizei)texture->height, GL_RG_INTEGER,
                    GL_UNSIGNED_INT, values);
}

static bool load_by_upload(MapPainter *painter, const MapTexture *texture, MapValues map, Error *error) {
    if (map.gpu == HOST_MEMORY)
        return upload(texture, map.values), true;
    if (!painter->reader && !(painter->reader = device_open_gpu(map.gpu, error)))
        return false;
    size_t bytes = (size_t)texture->width * texture->height * sizeof(double);
    g_autofree double *values = g_malloc(bytes);
    if (!device_copy(painter->reader, values, map.values, bytes, error))
        return false;
    upload(texture, values);
    return true;
}

static void load_workers(MapTexture *texture, const uint16_t *workers) {
    if (!texture->workers)
        texture->workers = texture_create(GL_NEAREST);
    glBindTexture(GL_TEXTURE_2D, texture->workers);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R16UI, (GLsizei)texture->width, (GLsizei)texture->height, 0,
                 GL_RED_INTEGER, GL_UNSIGNED_SHORT, workers);
}

// The point that each of the picture's columns shows, and in a second row that for each of its rows.
static void load_places(MapTexture *texture, const GridAxis *axis) {
    size_t length = MAX(texture->pixels[AXIS_X], texture->pixels[AXIS_Y]);
    uint32_t *places = g_new0(uint32_t, 2 * length);
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        AxisCells cells = cells_of_axis(&axis[a]);
        for (uint32_t i = 0; i < texture->pixels[a]; i++)
            places[a * length + i] = cell_point(&cells, cell_at(&cells, (i + 0.5) / texture->pixels[a]));
        axis_cells_free(&cells);
    }
    if (!texture->places)
        texture->places = texture_create(GL_NEAREST);
    glBindTexture(GL_TEXTURE_2D, texture->places);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R32UI, (GLsizei)length, 2, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, places);
    g_free(places);
}

bool map_texture_load(MapPainter *painter, MapTexture *texture, MapValues map, Error *error) {
    const GridAxis *axis = map.grid->axis;
    bool fits = axis[AXIS_X].points == texture->width && axis[AXIS_Y].points == texture->height &&
                pixels_along(&axis[AXIS_X]) == texture->pixels[AXIS_X] &&
                pixels_along(&axis[AXIS_Y]) == texture->pixels[AXIS_Y];
    if (!fits && !resize(texture, axis, error))
        return false;
    texture->listed = axis[AXIS_X].listed || axis[AXIS_Y].listed;
    if (texture->listed)
        load_places(texture, axis);
    texture->coloured = false;
    texture->tinted = map.workers != NULL;
    if (map.workers)
        load_workers(texture, map.workers);
    texture->by_interop = load_by_interop(painter, texture, map);
    return texture->by_interop || load_by_upload(painter, texture, map, error);
}

static void attach(const MapPainter *painter, GLuint texture) {
    glBindFramebuffer(GL_FRAMEBUFFER, painter->target);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
}

static void detach(const MapPainter *painter) {
    attach(painter, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

void map_texture_read(const MapPainter *painter, const MapTexture *texture, uint32_t x, uint32_t y,
                      uint32_t width, uint32_t height, double *values) {
    attach(painter, texture->values);
    glReadPixels((GLint)x, (GLint)y, (GLsizei)width, (GLsizei)height, GL_RG_INTEGER, GL_UNSIGNED_INT, values);
    detach(painter);
}

static void bind_to_unit(int unit, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + unit);
    glBindTexture(GL_TEXTURE_2D, texture);
}

static void colour(const MapPainter *painter, const MapTexture *texture, const ColorScale *scale) {
    uint32_t table[COLOR_LEVELS];
    color_scale_table(scale, table);
    bind_to_unit(PLACES_UNIT, texture->places);
    bind_to_unit(WORKERS_UNIT, texture->workers);
    bind_to_unit(PALETTE_UNIT, painter->palette);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, COLOR_LEVELS, 1, GL_BGRA, GL_UNSIGNED_INT_8_8_8_8_REV, table);
    bind_to_unit(VALUES_UNIT, texture->values);

    Range range = scale->range;
    double from = range.logarithmic ? log2(range.from) : range.from;
    double to = range.logarithmic ? log2(range.to) : range.to;
    GLuint program =
        painter
            ->program[range.logarithmic * LOGARITHMIC + texture->tinted * TINTED + texture->listed * LISTED];
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "scale"), (float)from, (float)(1 / (to - from)));
    attach(painter, texture->colours);
    glViewport(0, 0, (GLsizei)texture->pixels[AXIS_X], (GLsizei)texture->pixels[AXIS_Y]);
    glDisable(GL_BLEND);
    glDisable(GL_SCISSOR_TEST);
    glBindVertexArray(painter->layout);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    detach(painter);
}

static bool same_scale(const ColorScale *a, const ColorScale *b) {
    return a->colormap == b->colormap && a->reversed == b->reversed && a->range.from == b->range.from &&
           a->range.to == b->range.to && a->range.logarithmic == b->range.logarithmic;
}

unsigned map_texture_picture(MapPainter *painter, MapTexture *texture, const ColorScale *scale, double width,
                             double height) {
    double cell_width = width / texture->pixels[AXIS_X], cell_height = height / texture->pixels[AXIS_Y];
    if (!texture->coloured || !same_scale(scale, &texture->scale)) {
        colour(painter, texture, scale);
        texture->scale = *scale;
        texture->coloured = true;
        texture->has_mipmaps = false;
    }
    glBindTexture(GL_TEXTURE_2D, texture->colours);
    // A listed axis has pixels to spare, and the other axis would pay for their mipmaps with its detail.
    bool shrunk = !texture->listed && fmax(cell_width, cell_height) < MIPMAP_CELL_PIXELS;
    if (shrunk && !texture->has_mipmaps) {
        glGenerateMipmap(GL_TEXTURE_2D);
        texture->has_mipmaps = true;
    }
    bool exact = fabs(cell_width - 1) < 1e-4 && fabs(cell_height - 1) < 1e-4;
    GLint filter = exact || texture->listed || fmin(cell_width, cell_height) >= SHARP_CELL_PIXELS ? GL_NEAREST
                                                                                                  : GL_LINEAR;
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, shrunk ? GL_LINEAR_MIPMAP_NEAREST : filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
    return texture->colours;
}
