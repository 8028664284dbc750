// One place for a map in the window. It follows a recipe, and keeps the old picture through a pan or a zoom.
#pragma once

#include "app/window/state/derivation.h"
#include "app/window/state/layer.h"

typedef struct {
    MapQuantity quantity; // that is wanted, on `grid`
    Grid grid;
    bool on_swept_axes; // so that a probe means something on it
    bool on_swept_grid; // so that a pan or a zoom can change the sweep
    Layer now;
    Layer before; // the same physics over another range; empty once `now` is complete
    Recipe begun;
    Derivation *derivation;
} Slot;

void slot_init(Slot *slot, Runner *runner);
void slot_destroy(Slot *slot);
// Drops the pictures, and the one that is on its way.
void slot_forget(Slot *slot);

bool slot_aim(Slot *slot, const Scene *scene, MapQuantity quantity, Error *error);
// `recipe` is NULL while the snapshots for one are not at hand.
bool slot_follow(Slot *slot, MapPainter *painter, const Recipe *recipe, Error *error);

// The layer if it belongs on the slot's axes, or else NULL.
const Layer *slot_fitting(const Slot *slot, const Layer *layer);
// Whether the old picture has more detail than the new one has so far.
bool slot_prefers_before(const Slot *slot);
