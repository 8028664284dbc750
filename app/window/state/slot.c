#include "app/window/state/slot.h"

#include <math.h>
#include <stdlib.h>

#include "kernels/sweep.h"

void slot_init(Slot *slot, Runner *runner) {
    *slot = (Slot){.derivation = derivation_create(runner)};
}

void slot_forget(Slot *slot) {
    layer_clear(&slot->now);
    layer_clear(&slot->before);
    recipe_assign(&slot->begun, NULL);
}

void slot_destroy(Slot *slot) {
    derivation_destroy(slot->derivation);
    slot_forget(slot);
    grid_free(&slot->grid);
}

bool slot_aim(Slot *slot, const Scene *scene, MapQuantity quantity, Error *error) {
    Grid grid = {0};
    bool possible = quantity == QUANTITY_NONE || quantity_grid(scene, quantity, &grid, error);
    grid_free(&slot->grid);
    slot->grid = possible ? grid : (Grid){0};
    slot->quantity = possible ? quantity : QUANTITY_NONE;
    Grid swept = grid_of_scene(scene);
    slot->on_swept_axes = slot->quantity != QUANTITY_NONE && same_axes(&slot->grid, &swept);
    slot->on_swept_grid = slot->on_swept_axes && same_grid(&slot->grid, &swept) && !scene->data;
    grid_free(&swept);
    if (slot->quantity == QUANTITY_NONE)
        slot_forget(slot);
    return possible;
}

static bool differ_only_in_ranges(const Snapshot *a, const Snapshot *b) {
    Plan *moved = plan_copy(a->scene->plan);
    if (!moved)
        return false;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        const Axis *like = &b->scene->plan->axis[axis];
        moved->axis[axis].from = like->from;
        moved->axis[axis].to = like->to;
        moved->axis[axis].points = like->points;
    }
    plan_derive(moved);
    bool same = a->frame == b->frame && plan_equal(moved, b->scene->plan);
    free(moved);
    return same;
}

static bool show(Slot *slot, MapPainter *painter, Picture picture, Error *error) {
    const Recipe *old = &slot->now.recipe, *next = &slot->begun;
    bool navigating = old->live && !old->measured && old->quantity == next->quantity &&
                      differ_only_in_ranges(old->live, next->live);
    if (!navigating || next->done == 1) {
        layer_clear(&slot->before);
    } else if (old->done == 1 ||
               (layer_is_empty(&slot->before) && !same_grid(&slot->now.grid, picture.grid))) {
        Layer spare = slot->before;
        spare.version = slot->now.version;
        slot->before = slot->now;
        slot->now = spare;
    }
    return layer_load(&slot->now, painter, next, picture, error);
}

bool slot_follow(Slot *slot, MapPainter *painter, const Recipe *recipe, Error *error) {
    if (derivation_has_ended(slot->derivation)) {
        Picture picture;
        if (!derivation_finish(slot->derivation, &picture, error))
            return false;
        if (recipe_is_empty(&slot->begun) || slot->begun.quantity != slot->quantity)
            recipe_assign(&slot->begun, NULL);
        else if (!show(slot, painter, picture, error))
            return false;
    }
    if (!recipe || derivation_is_busy(slot->derivation) || recipe_equal(recipe, &slot->begun))
        return true;
    recipe_assign(&slot->begun, recipe);
    if (!quantity_is_derived(recipe->quantity))
        return show(slot, painter, picture_of_snapshot(recipe->live, recipe->quantity), error);
    derivation_start(slot->derivation, recipe);
    return true;
}

const Layer *slot_fitting(const Slot *slot, const Layer *layer) {
    bool fits = !layer_is_empty(layer) && layer->recipe.quantity == slot->quantity;
    return fits && same_axes(&layer->grid, &slot->grid) ? layer : NULL;
}

// Computed points over the slot's range, were the layer to cover it.
static double detail(const Slot *slot, const Layer *layer) {
    double points = layer->recipe.done * (double)grid_frame_points(&layer->grid);
    for (int axis = AXIS_X; axis <= AXIS_Y && grid_has_axis(&slot->grid, axis); axis++) {
        Range shown = range_of_cells(&slot->grid.axis[axis]), own = range_of_cells(&layer->grid.axis[axis]);
        points /= fabs(range_fraction(shown, own.to) - range_fraction(shown, own.from));
    }
    return points;
}

bool slot_prefers_before(const Slot *slot) {
    return slot_fitting(slot, &slot->before) && slot_fitting(slot, &slot->now) &&
           detail(slot, &slot->before) > detail(slot, &slot->now);
}
