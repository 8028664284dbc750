#include "render/gl/triangles.h"

#include <glib.h>

#include "render/gl/objects.h"

typedef enum { SHADING_FLAT, SHADING_GLYPHS, SHADING_IMAGE, SHADINGS } Shading;

struct Triangles {
    GLuint program[SHADINGS], layout, vertices, indices, glyphs;
    int screen_height;
};

static const void *buffer_offset(size_t bytes) {
    return (const void *)bytes; // NOLINT(performance-no-int-to-ptr): OpenGL takes offsets as pointers
}

static void describe_attribute(GLuint location, GLint count, GLenum type, size_t offset) {
    glEnableVertexAttribArray(location);
    glVertexAttribPointer(location, count, type, type != GL_FLOAT, sizeof(Vertex), buffer_offset(offset));
}

Triangles *triangles_create(Error *error) {
    Triangles *triangles = g_new0(Triangles, 1);
    for (Shading shading = 0; shading < SHADINGS; shading++) {
        g_autofree char *definitions = g_strdup_printf("const bool TINTED = bool(%d), TEXTURED = bool(%d);\n",
                                                       shading != SHADING_IMAGE, shading != SHADING_FLAT);
        if (!(triangles->program[shading] = program_create("triangles", definitions, error))) {
            triangles_destroy(triangles);
            return NULL;
        }
    }
    glGenVertexArrays(1, &triangles->layout);
    glGenBuffers(1, &triangles->vertices);
    glGenBuffers(1, &triangles->indices);
    glBindVertexArray(triangles->layout);
    glBindBuffer(GL_ARRAY_BUFFER, triangles->vertices);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, triangles->indices);
    describe_attribute(0, 2, GL_FLOAT, offsetof(Vertex, x));
    describe_attribute(1, 2, GL_FLOAT, offsetof(Vertex, u));
    describe_attribute(2, 4, GL_UNSIGNED_BYTE, offsetof(Vertex, colour));
    triangles->glyphs = texture_create(GL_LINEAR);
    glTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_SWIZZLE_RGBA, (GLint[]){GL_RED, GL_RED, GL_RED, GL_RED});
    return triangles;
}

void triangles_destroy(Triangles *triangles) {
    if (!triangles)
        return;
    glDeleteTextures(1, &triangles->glyphs);
    glDeleteBuffers(1, &triangles->indices);
    glDeleteBuffers(1, &triangles->vertices);
    glDeleteVertexArrays(1, &triangles->layout);
    for (Shading shading = 0; shading < SHADINGS; shading++)
        glDeleteProgram(triangles->program[shading]);
    g_free(triangles);
}

unsigned triangles_set_glyphs(Triangles *triangles, const unsigned char *coverage, int width, int height) {
    glBindTexture(GL_TEXTURE_2D, triangles->glyphs);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, width, height, 0, GL_RED, GL_UNSIGNED_BYTE, coverage);
    return triangles->glyphs;
}

static float channel(uint32_t colour, int index) {
    return (float)(colour >> 8 * index & 0xff) / 255;
}

void triangles_begin(Triangles *triangles, int width, int height, uint32_t background) {
    triangles->screen_height = height;
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glViewport(0, 0, width, height);
    glDisable(GL_SCISSOR_TEST);
    glClearColor(channel(background, 0), channel(background, 1), channel(background, 2), 1);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_SCISSOR_TEST);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    for (Shading shading = 0; shading < SHADINGS; shading++) {
        GLuint program = triangles->program[shading];
        glUseProgram(program);
        glUniform2f(glGetUniformLocation(program, "screen"), (float)width, (float)height);
    }
    glBindVertexArray(triangles->layout);
}

void triangles_load(Triangles *triangles, const Vertex *vertices, size_t vertex_count,
                    const uint16_t *indices, size_t index_count) {
    glBindBuffer(GL_ARRAY_BUFFER, triangles->vertices);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(vertex_count * sizeof *vertices), vertices, GL_STREAM_DRAW);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(index_count * sizeof *indices), indices,
                 GL_STREAM_DRAW);
}

void triangles_draw(const Triangles *triangles, const TriangleRun *run) {
    if (!(run->right > run->left && run->bottom > run->top))
        return;
    glScissor((GLint)run->left, triangles->screen_height - (GLint)run->bottom,
              (GLsizei)(run->right - run->left), (GLsizei)(run->bottom - run->top));
    glUseProgram(triangles->program[!run->texture                       ? SHADING_FLAT
                                    : run->texture == triangles->glyphs ? SHADING_GLYPHS
                                                                        : SHADING_IMAGE]);
    (run->opaque ? glDisable : glEnable)(GL_BLEND);
    glBindTexture(GL_TEXTURE_2D, run->texture);
    glDrawElementsBaseVertex(GL_TRIANGLES, (GLsizei)run->index_count, GL_UNSIGNED_SHORT,
                             (void *)buffer_offset(run->first_index * sizeof(uint16_t)),
                             (GLint)run->first_vertex);
}
