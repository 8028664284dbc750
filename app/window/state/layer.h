// A picture in a texture, with what is needed to place it, colour it and read it.
#pragma once

#include "app/window/state/recipe.h"
#include "render/gl/map_texture.h"

// All zero is an empty one.
typedef struct {
    MapTexture texture;
    Recipe recipe;
    Grid grid;
    Bounds bounds;
    double rms;           // of a residual
    const double *errors; // in the memory of the recipe's live snapshot, or NULL
    unsigned version;     // grows at each load
} Layer;

static inline bool layer_is_empty(const Layer *layer) {
    return recipe_is_empty(&layer->recipe);
}

void layer_clear(Layer *layer);
bool layer_load(Layer *layer, MapPainter *painter, const Recipe *recipe, Picture picture, Error *error);

// `view` is the document's, which may be newer than the layer. An empty layer gets a plain range.
ColorScale layer_colours(const Layer *layer, MapQuantity quantity, const View *view);

// Reads `count` points from (x, y) along an axis. Fills in `errors`, and returns true, if the layer has them.
bool layer_read(const Layer *layer, const MapPainter *painter, uint32_t x, uint32_t y, int axis,
                uint32_t count, double *values, double *errors);
