// From what the user wants to see to textures: selection → scenes → jobs → snapshots → slots.
#pragma once

#include "app/window/state/feed.h"
#include "app/window/state/selection.h"
#include "app/window/state/slot.h"

typedef struct {
    MapPainter *painter;
    ViewSelection selection;
    unsigned selection_count;                  // so far
    const Scene *live_scene, *reference_scene; // what is really computed; the second may be NULL
    Feed live, reference;
    Slot slot[SLOT_COUNT];
    bool has_problem; // until the selection changes
    Error problem;
} Maps;

void maps_init(Maps *maps, Runner *runner, MapPainter *painter);
void maps_destroy(Maps *maps);
// Drops the jobs and the pictures.
void maps_forget(Maps *maps);

// Never waits. Returns the seconds after which it must be called again even if the runner is silent.
double maps_follow(Maps *maps, const ViewSelection *selection);

// Whether the main slot shows the selection at least coarsely.
bool maps_have_answered(const Maps *maps);
// Whether every slot shows all of it.
bool maps_are_complete(const Maps *maps);
// Why they never will, or NULL.
const Error *maps_problem(const Maps *maps);
