#include "app/window/state/maps.h"

#include <math.h>

void maps_init(Maps *maps, Runner *runner, MapPainter *painter) {
    *maps = (Maps){.painter = painter};
    for (int i = 0; i < SLOT_COUNT; i++)
        slot_init(&maps->slot[i], runner);
}

static void release_scenes(Maps *maps) {
    g_clear_pointer(&maps->live_scene, scene_release);
    g_clear_pointer(&maps->reference_scene, scene_release);
}

void maps_forget(Maps *maps) {
    feed_stop(&maps->live);
    feed_stop(&maps->reference);
    for (int i = 0; i < SLOT_COUNT; i++)
        slot_forget(&maps->slot[i]);
}

void maps_destroy(Maps *maps) {
    maps_forget(maps);
    for (int i = 0; i < SLOT_COUNT; i++)
        slot_destroy(&maps->slot[i]);
    release_scenes(maps);
    selection_assign(&maps->selection, NULL);
}

static void take_selection(Maps *maps, const ViewSelection *selection) {
    selection_assign(&maps->selection, selection);
    maps->selection_count++;
    release_scenes(maps);
    maps->live_scene = selection_live_scene(selection, &maps->problem);
    maps->has_problem = !maps->live_scene;
    if (!maps->live_scene)
        maps->live_scene = scene_retain(selection->scene);
    if (!maps->has_problem &&
        (quantity_needs_reference(selection->quantity[SLOT_MAIN]) || selection_needs_held(selection))) {
        maps->reference_scene = selection_reference_scene(selection, maps->live_scene, &maps->problem);
        maps->has_problem = !maps->reference_scene;
    }
    for (int i = 0; i < SLOT_COUNT; i++)
        maps->has_problem |=
            !slot_aim(&maps->slot[i], maps->live_scene, selection->quantity[i], &maps->problem);
}

// False while the snapshots at hand do not allow it.
static bool make_recipe(const Maps *maps, MapQuantity quantity, Recipe *recipe) {
    const Snapshot *live = maps->live.snapshot, *reference = maps->reference.snapshot;
    if (quantity == QUANTITY_DATA) {
        *recipe = (Recipe){.quantity = quantity, .measured = maps->live_scene, .done = 1};
        return true;
    }
    if (quantity == QUANTITY_HELD) {
        *recipe = (Recipe){.quantity = quantity, .live = reference, .done = maps->reference.done};
        return reference != NULL;
    }
    if (quantity == QUANTITY_NONE || !live || (quantity == QUANTITY_ERROR && !live->raw.errors))
        return false;
    *recipe = (Recipe){
        .quantity = quantity, .live = live, .tinted = maps->selection.tinted, .done = maps->live.done};
    if (quantity == QUANTITY_FOURIER) // an earlier scene's axes may not allow one
        return feed_shows(&maps->live, maps->live_scene, maps->selection.frame) ||
               same_axes(picture_of_snapshot(live, QUANTITY_VALUE).grid, &maps->slot[SLOT_MAIN].grid);
    if (quantity_needs_data(quantity)) {
        recipe->measured = maps->live_scene;
        return same_grid(picture_of_snapshot(live, QUANTITY_VALUE).grid, &maps->slot[SLOT_MAIN].grid);
    }
    if (!quantity_needs_reference(quantity))
        return true;
    if (!reference || !same_grid(picture_of_snapshot(live, QUANTITY_VALUE).grid,
                                 picture_of_snapshot(reference, QUANTITY_VALUE).grid))
        return false;
    recipe->reference = reference;
    recipe->threshold[0] = maps->selection.threshold[0];
    recipe->threshold[1] = maps->selection.threshold[1];
    recipe->done = fmin(recipe->done, maps->reference.done);
    return true;
}

// What `qfringe matrix` has made from a result of jumps has none.
static bool check_errors_exist(const Maps *maps, const Slot *slot, Error *error) {
    return slot->quantity != QUANTITY_ERROR ||
           !feed_is_complete(&maps->live, maps->live_scene, maps->selection.frame) ||
           error_set(error, STATUS_BAD_INPUT, "the result holds no standard errors");
}

double maps_follow(Maps *maps, const ViewSelection *selection) {
    if (!selection_equal(selection, &maps->selection))
        take_selection(maps, selection);
    MapRequest request = {maps->live_scene, selection->frame, PRIORITY_LIVE, !selection->trajectories,
                          selection->tinted};
    double wait = feed_follow(&maps->live, &selection->source, &request);
    if (maps->reference_scene) {
        request = (MapRequest){maps->reference_scene, selection_reference_frame(selection, selection->frame),
                               PRIORITY_LIVE, true, false};
        wait = fmin(wait, feed_follow(&maps->reference, &selection->source, &request));
    } else {
        feed_stop(&maps->reference);
    }
    for (Slot *slot = maps->slot; slot < maps->slot + SLOT_COUNT; slot++) {
        Recipe recipe;
        bool ready = make_recipe(maps, slot->quantity, &recipe);
        maps->has_problem |= !slot_follow(slot, maps->painter, ready ? &recipe : NULL, &maps->problem) ||
                             (!ready && !check_errors_exist(maps, slot, &maps->problem));
    }
    return wait;
}

static bool slot_is_current(const Maps *maps, const Slot *slot) {
    Recipe recipe;
    return slot->quantity == QUANTITY_NONE ||
           (make_recipe(maps, slot->quantity, &recipe) && recipe_equal(&recipe, &slot->now.recipe));
}

bool maps_have_answered(const Maps *maps) {
    return feed_shows(&maps->live, maps->live_scene, maps->selection.frame) &&
           slot_is_current(maps, &maps->slot[SLOT_MAIN]);
}

bool maps_are_complete(const Maps *maps) {
    for (int i = 0; i < SLOT_COUNT; i++)
        if (!slot_is_current(maps, &maps->slot[i]))
            return false;
    return feed_is_complete(&maps->live, maps->live_scene, maps->selection.frame) &&
           (!maps->reference_scene ||
            feed_is_complete(&maps->reference, maps->reference_scene,
                             selection_reference_frame(&maps->selection, maps->selection.frame)));
}

const Error *maps_problem(const Maps *maps) {
    if (maps->has_problem)
        return &maps->problem;
    const Error *failure = feed_failure(&maps->live, maps->live_scene);
    return failure || !maps->reference_scene ? failure
                                             : feed_failure(&maps->reference, maps->reference_scene);
}
