// What the user wants to see, and the scenes that must be solved for it.
#pragma once

#include "app/window/state/recipe.h"
#include "app/window/state/source.h"

enum { SLOT_MAIN, SLOT_SIDE, SLOT_COUNT };

typedef struct {
    const Scene *scene;
    Source source;
    uint32_t frame;
    Quantity quantity[SLOT_COUNT];
    const Scene *held; // or NULL
    uint32_t held_frame;
    double threshold[2];
    uint32_t pixels[2];    // of the plot: a very fine map is computed no finer
    uint32_t trajectories; // if not 0, in place of the scene's solver, and shown only when finished
    bool tinted;
} Wish;

// Retains what `from` refers to, and releases what *to did. A NULL `from` empties it.
void wish_assign(Wish *to, const Wish *from);
bool wish_equal(const Wish *a, const Wish *b);

// The solver of slow motion, if that is on.
void wish_change_solver(const Wish *wish, Changes *changes);
// The scene as it is solved for the screen.
const Scene *wish_live_scene(const Wish *wish, Error *error);
// What the main quantity compares `live` with, and which of its frames goes with one of the live scene's.
const Scene *wish_reference_scene(const Wish *wish, const Scene *live, Error *error);
uint32_t wish_reference_frame(const Wish *wish, uint32_t frame);
