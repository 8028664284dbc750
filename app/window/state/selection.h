// What the user has selected to see, and the scenes that must be solved for it.
#pragma once

#include "app/window/state/recipe.h"
#include "app/window/state/source.h"

enum { SLOT_MAIN, SLOT_SIDE, SLOT_DATA, SLOT_RESIDUAL, SLOT_COUNT };

typedef struct {
    const Scene *scene;
    Source source;
    uint32_t frame;
    MapQuantity quantity[SLOT_COUNT];
    const Scene *held; // or NULL
    uint32_t held_frame;
    double threshold[2];
    uint32_t pixels[2];    // of the plot: a very fine map is computed no finer
    uint32_t trajectories; // if not 0, in place of the scene's solver, and shown only when finished
    bool tinted;
} ViewSelection;

// Retains what `from` refers to, and releases what *to did. A NULL `from` empties it.
void selection_assign(ViewSelection *to, const ViewSelection *from);
bool selection_equal(const ViewSelection *a, const ViewSelection *b);

static inline bool selection_needs_held(const ViewSelection *selection) {
    return quantity_needs_held(selection->quantity[SLOT_MAIN]) ||
           selection->quantity[SLOT_SIDE] == QUANTITY_HELD;
}

// The solver of slow motion, if that is on.
void selection_change_solver(const ViewSelection *selection, Changes *changes);
// The scene as it is solved for the screen.
const Scene *selection_live_scene(const ViewSelection *selection, Error *error);
// What the main quantity compares `live` with, and which of its frames goes with one of the live scene's.
const Scene *selection_reference_scene(const ViewSelection *selection, const Scene *live, Error *error);
uint32_t selection_reference_frame(const ViewSelection *selection, uint32_t frame);
