// A map's values as a texture of the solver's own doubles, and the picture that is coloured from it.
#pragma once

#include "render/figure/colormap.h"
#include "render/gl/interop.h"

// What all the maps of one OpenGL context share.
typedef struct MapPainter MapPainter;
MapPainter *map_painter_create(Error *error);
void map_painter_destroy(MapPainter *painter); // NULL is allowed

// The GPU whose memory reaches textures by interop, or HOST_MEMORY.
int map_painter_gpu(const MapPainter *painter);
// Why there is no such GPU.
const char *map_painter_obstacle(const MapPainter *painter);

// All zero is an empty one.
typedef struct {
    uint32_t width, height; // in points
    uint32_t pixels[2];     // of the picture along x and y, which along a listed axis are more
    bool by_interop;        // how the values came
    unsigned values, workers, places, colours;
    Interop *interop;
    bool tinted, listed;
    bool coloured, has_mipmaps; // up to date with the values, in `scale`
    ColorScale scale;
} MapTexture;

void map_texture_free(MapTexture *texture);

typedef struct {
    const double *values; // the first row is the bottom one
    int gpu;              // whose memory holds them, or HOST_MEMORY
    const Grid *grid;
    const uint16_t *workers; // in the host's memory, to tint each point by; or NULL
} MapValues;

// By interop where that can be done, and by upload otherwise.
bool map_texture_load(MapPainter *painter, MapTexture *texture, MapValues map, Error *error);

// Reads a block of values back, bit for bit.
void map_texture_read(const MapPainter *painter, const MapTexture *texture, uint32_t x, uint32_t y,
                      uint32_t width, uint32_t height, double *values);

// The picture, filtered for drawing at this size in pixels. It spans range_of_cells, with v = 0 at its
// bottom.
unsigned map_texture_picture(MapPainter *painter, MapTexture *texture, const ColorScale *scale, double width,
                             double height);

// As 0xFFRRGGBB.
uint32_t worker_tint(int worker);
