#include "app/window/state/maps.h"

#include <math.h>

#include "app/window/state/changes.h"

// A map of up to this many points is computed as the scene says, however small the plot.
static const uint64_t ALWAYS_AFFORDABLE_POINTS = 1 << 20;
// A processed map's grid is part of its meaning, so it is kept up to this size.
static const uint64_t PROCESSED_POINTS = 1 << 22;
static const uint32_t MOST_POINTS_ALONG_AN_AXIS = 8192;

void maps_init(Maps *maps, Runner *runner, MapPainter *painter) {
    *maps = (Maps){.runner = runner, .painter = painter};
    for (int i = 0; i < SLOT_COUNT; i++)
        slot_init(&maps->slot[i], runner);
}

static void release_scenes(Maps *maps) {
    scene_release(maps->wish.scene);
    scene_release(maps->wish.held);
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
}

static const Scene *make_live_scene(const Wish *wish, Error *error) {
    const Plan *plan = wish->scene->plan;
    g_autoptr(Changes) changes = changes_new();
    uint64_t affordable = MAX((uint64_t)wish->pixels[AXIS_X] * wish->pixels[AXIS_Y],
                              wish->scene->step_count ? PROCESSED_POINTS : ALWAYS_AFFORDABLE_POINTS);
    bool too_fine = (uint64_t)plan->axis[AXIS_X].points * plan->axis[AXIS_Y].points > affordable;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        uint32_t most =
            too_fine ? MIN(wish->pixels[axis], MOST_POINTS_ALONG_AN_AXIS) : MOST_POINTS_ALONG_AN_AXIS;
        if (plan->axis[axis].points > most)
            changes_add(changes, "sweep.%s.points=%u", axis_letter(axis), most);
    }
    if (wish->trajectories) {
        changes_add(changes, "solver.method=jumps");
        changes_add(changes, "solver.trajectories=%u", wish->trajectories);
    }
    return changes->len ? scene_edit(wish->scene, changes_edits(changes), error) : scene_retain(wish->scene);
}

// The held physics is computed over the live axes, so that the comparison follows a pan or a zoom.
static const Scene *make_reference_scene(const Wish *wish, const Scene *live, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    if (!quantity_needs_held(wish->quantity[SLOT_MAIN])) {
        changes_add(changes, "solver.method=master");
        return scene_edit(live, changes_edits(changes), error);
    }
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        if (axis < live->plan->axis_count)
            change_axis_like(changes, axis, live, axis);
        else
            changes_add(changes, "sweep.%s=null", axis_letter(axis));
    }
    changes_add(changes, "view=null");
    change_process(changes, live, NULL);
    const Scene *scene = scene_edit(wish->held, changes_edits(changes), error);
    if (!scene)
        error_prefix(error, "the held map does not fit these axes");
    return scene;
}

static bool same_wish(const Wish *a, const Wish *b) {
    for (int i = 0; i < 2; i++)
        if (a->quantity[i] != b->quantity[i] || a->threshold[i] != b->threshold[i] ||
            a->pixels[i] != b->pixels[i])
            return false;
    return a->scene == b->scene && a->frame == b->frame && a->held == b->held &&
           a->held_frame == b->held_frame && a->trajectories == b->trajectories && a->tinted == b->tinted;
}

static void take_wish(Maps *maps, const Wish *wish) {
    scene_retain(wish->scene);
    if (wish->held)
        scene_retain(wish->held);
    release_scenes(maps);
    maps->wish = *wish;
    maps->live_scene = make_live_scene(wish, &maps->problem);
    maps->has_problem = !maps->live_scene;
    if (!maps->live_scene)
        maps->live_scene = scene_retain(wish->scene);
    if (!maps->has_problem && quantity_needs_reference(wish->quantity[SLOT_MAIN])) {
        maps->reference_scene = make_reference_scene(wish, maps->live_scene, &maps->problem);
        maps->has_problem = !maps->reference_scene;
    }
    for (int i = 0; i < SLOT_COUNT; i++)
        maps->has_problem |= !slot_aim(&maps->slot[i], maps->live_scene, wish->quantity[i], &maps->problem);
}

static uint32_t reference_frame(const Wish *wish) {
    return quantity_needs_held(wish->quantity[SLOT_MAIN]) ? wish->held_frame : wish->frame;
}

// False while the snapshots at hand do not allow it.
static bool make_recipe(const Maps *maps, Quantity quantity, Recipe *recipe) {
    const Snapshot *live = maps->live.snapshot, *reference = maps->reference.snapshot;
    if (quantity == QUANTITY_NONE || !live || (quantity == QUANTITY_ERROR && !live->raw.errors))
        return false;
    *recipe =
        (Recipe){.quantity = quantity, .live = live, .tinted = maps->wish.tinted, .done = maps->live.done};
    if (quantity == QUANTITY_FOURIER) // an earlier scene's axes may not allow one
        return feed_shows(&maps->live, maps->live_scene, maps->wish.frame) ||
               same_axes(&live->raw.grid, &maps->slot[SLOT_MAIN].grid);
    if (!quantity_needs_reference(quantity))
        return true;
    if (!reference || reference->gpu != live->gpu ||
        !same_grid(picture_of_snapshot(live, QUANTITY_VALUE).grid,
                   picture_of_snapshot(reference, QUANTITY_VALUE).grid))
        return false;
    recipe->reference = reference;
    recipe->threshold[0] = maps->wish.threshold[0];
    recipe->threshold[1] = maps->wish.threshold[1];
    recipe->done = fmin(recipe->done, maps->reference.done);
    return true;
}

double maps_follow(Maps *maps, const Wish *wish) {
    if (!same_wish(wish, &maps->wish))
        take_wish(maps, wish);
    MapRequest request = {maps->live_scene, wish->frame, PRIORITY_LIVE, !wish->trajectories, wish->tinted};
    double wait = feed_follow(&maps->live, maps->runner, &request);
    if (maps->reference_scene) {
        request = (MapRequest){maps->reference_scene, reference_frame(wish), PRIORITY_LIVE, true, false};
        wait = fmin(wait, feed_follow(&maps->reference, maps->runner, &request));
    } else {
        feed_stop(&maps->reference);
    }
    for (Slot *slot = maps->slot; slot < maps->slot + SLOT_COUNT; slot++) {
        Recipe recipe;
        bool ready = make_recipe(maps, slot->quantity, &recipe);
        maps->has_problem |= !slot_follow(slot, maps->painter, ready ? &recipe : NULL, &maps->problem);
    }
    return wait;
}

static bool slot_is_current(const Maps *maps, const Slot *slot) {
    Recipe recipe;
    return slot->quantity == QUANTITY_NONE ||
           (make_recipe(maps, slot->quantity, &recipe) && recipe_equal(&recipe, &slot->now.recipe));
}

bool maps_have_answered(const Maps *maps) {
    return feed_shows(&maps->live, maps->live_scene, maps->wish.frame) &&
           slot_is_current(maps, &maps->slot[SLOT_MAIN]);
}

bool maps_are_complete(const Maps *maps) {
    return feed_is_complete(&maps->live, maps->live_scene, maps->wish.frame) &&
           (!maps->reference_scene ||
            feed_is_complete(&maps->reference, maps->reference_scene, reference_frame(&maps->wish))) &&
           slot_is_current(maps, &maps->slot[SLOT_MAIN]) && slot_is_current(maps, &maps->slot[SLOT_SIDE]);
}

const Error *maps_problem(const Maps *maps) {
    if (maps->has_problem)
        return &maps->problem;
    const Error *failure = feed_failure(&maps->live, maps->live_scene);
    return failure || !maps->reference_scene ? failure
                                             : feed_failure(&maps->reference, maps->reference_scene);
}
