// Draws the textured triangles that the widgets come down to.
#pragma once

#include "kernels/error.h"

BEGIN_C

typedef struct {
    float x, y, u, v;
    uint32_t colour; // red in the lowest byte; not premultiplied
} Vertex;

typedef struct Triangles Triangles;
Triangles *triangles_create(Error *error);
void triangles_destroy(Triangles *triangles); // NULL is allowed

// Returns a texture of white with this coverage, which replaces the last one.
unsigned triangles_set_glyphs(Triangles *triangles, const unsigned char *coverage, int width, int height);

// Clears the screen to a colour.
void triangles_begin(Triangles *triangles, int width, int height, uint32_t background);
void triangles_load(Triangles *triangles, const Vertex *vertices, size_t vertex_count,
                    const uint16_t *indices, size_t index_count);

// A software renderer pays for each look-up and each blend, so a run says which it needs.
typedef struct {
    unsigned texture; // with premultiplied alpha, or 0 for none. Only the glyphs take the vertices' colours
    bool opaque;
    unsigned first_vertex, first_index, index_count;
    float left, top, right, bottom; // nothing is drawn outside
} TriangleRun;

void triangles_draw(const Triangles *triangles, const TriangleRun *run);

END_C
