#include "app/window/state/wish.h"

// A map of up to this many points is computed as the scene says, however small the plot.
static const uint64_t ALWAYS_AFFORDABLE_POINTS = 1 << 20;
// A processed map's grid is part of its meaning, so it is kept up to this size.
static const uint64_t PROCESSED_POINTS = 1 << 22;

void wish_assign(Wish *to, const Wish *from) {
    Wish old = *to;
    *to = from ? *from : (Wish){0};
    if (to->scene)
        scene_retain(to->scene);
    if (to->held)
        scene_retain(to->held);
    stored_retain(to->source.stored);
    scene_release(old.scene);
    scene_release(old.held);
    stored_release(old.source.stored);
}

bool wish_equal(const Wish *a, const Wish *b) {
    for (int i = 0; i < 2; i++)
        if (a->quantity[i] != b->quantity[i] || a->threshold[i] != b->threshold[i] ||
            a->pixels[i] != b->pixels[i])
            return false;
    return a->scene == b->scene && a->source.stored == b->source.stored && a->frame == b->frame &&
           a->held == b->held && a->held_frame == b->held_frame && a->trajectories == b->trajectories &&
           a->tinted == b->tinted;
}

void wish_change_solver(const Wish *wish, Changes *changes) {
    if (!wish->trajectories)
        return;
    changes_add(changes, "solver.method=jumps");
    changes_add(changes, "solver.trajectories=%u", wish->trajectories);
}

static void limit_points(const Wish *wish, Changes *changes) {
    const Plan *plan = wish->scene->plan;
    uint64_t affordable = MAX((uint64_t)wish->pixels[AXIS_X] * wish->pixels[AXIS_Y],
                              wish->scene->step_count ? PROCESSED_POINTS : ALWAYS_AFFORDABLE_POINTS);
    bool too_fine = (uint64_t)plan->axis[AXIS_X].points * plan->axis[AXIS_Y].points > affordable;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        uint32_t most = MIN(too_fine ? wish->pixels[axis] : UINT32_MAX, (uint32_t)MOST_POINTS_ALONG_AN_AXIS);
        if (plan->axis[axis].points > most)
            change_axis_points(changes, wish->scene, axis, most);
    }
}

const Scene *wish_live_scene(const Wish *wish, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    if (!wish->trajectories && stored_holds(wish->source.stored, wish->scene))
        stored_thin(wish->scene, changes);
    else
        limit_points(wish, changes);
    wish_change_solver(wish, changes);
    return changes_apply(changes, wish->scene, error);
}

// The held physics is computed over the live axes, so that the comparison follows a pan or a zoom.
const Scene *wish_reference_scene(const Wish *wish, const Scene *live, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    if (!quantity_needs_held(wish->quantity[SLOT_MAIN])) {
        changes_add(changes, "solver.method=master");
        return changes_apply(changes, live, error);
    }
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        if (axis < live->plan->axis_count)
            change_axis_like(changes, axis, live, axis);
        else
            changes_add(changes, "sweep.%s=null", axis_key(axis));
    }
    changes_add(changes, "view=null");
    change_process(changes, live, NULL);
    const Scene *scene = changes_apply(changes, wish->held, error);
    if (!scene)
        error_prefix(error, "the held map does not fit these axes");
    return scene;
}

uint32_t wish_reference_frame(const Wish *wish, uint32_t frame) {
    return quantity_needs_held(wish->quantity[SLOT_MAIN]) ? wish->held_frame : frame;
}
