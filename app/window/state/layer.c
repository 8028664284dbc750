#include "app/window/state/layer.h"

void layer_clear(Layer *layer) {
    if (layer_is_empty(layer))
        return;
    map_texture_free(&layer->texture);
    recipe_assign(&layer->recipe, NULL);
    grid_free(&layer->grid);
    *layer = (Layer){.version = layer->version + 1};
}

bool layer_load(Layer *layer, MapPainter *painter, const Recipe *recipe, Picture picture, Error *error) {
    const Snapshot *live = recipe->live;
    MapValues map = {picture.values, picture.gpu, picture.grid, NULL};
    if (recipe->tinted && same_grid(picture.grid, &live->raw.grid))
        map.workers = live->worker_of_point;
    recipe_assign(&layer->recipe, recipe);
    grid_free(&layer->grid);
    layer->grid = grid_copy(picture.grid);
    layer->bounds = (Bounds){picture.extent.low, picture.extent.high, picture.extent.lowest_positive};
    layer->rms = picture.rms;
    layer->errors =
        live && live->trajectories > 1 ? picture.errors : NULL; // one trajectory has no spread to go by
    layer->version++;
    if (map_texture_load(painter, &layer->texture, map, error))
        return true;
    layer_clear(layer);
    return false;
}

ColorScale layer_colours(const Layer *layer, MapQuantity quantity, const View *view) {
    View own = quantity_view(quantity, view);
    return color_scale_of_view(&own, layer_is_empty(layer) ? bounds_empty() : layer->bounds);
}

bool layer_read(const Layer *layer, const MapPainter *painter, uint32_t x, uint32_t y, int axis,
                uint32_t count, double *values, double *errors) {
    bool along_x = axis == AXIS_X;
    map_texture_read(painter, &layer->texture, x, y, along_x ? count : 1, along_x ? 1 : count, values);
    size_t width = layer->texture.width;
    Error unread; // the values are still worth showing
    return layer->errors && snapshot_read(layer->recipe.live, layer->errors + y * width + x, count,
                                          along_x ? 1 : width, errors, &unread);
}
