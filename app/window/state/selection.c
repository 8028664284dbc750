#include "app/window/state/selection.h"

#include <string.h>

// A map of up to this many points is computed as the scene says, however small the plot.
static const uint64_t ALWAYS_AFFORDABLE_POINTS = 1 << 20;
// A processed map's grid is part of its meaning, so it is kept up to this size.
static const uint64_t PROCESSED_POINTS = 1 << 22;

void selection_assign(ViewSelection *to, const ViewSelection *from) {
    ViewSelection old = *to;
    *to = from ? *from : (ViewSelection){0};
    if (to->scene)
        scene_retain(to->scene);
    if (to->held)
        scene_retain(to->held);
    stored_retain(to->source.stored);
    scene_release(old.scene);
    scene_release(old.held);
    stored_release(old.source.stored);
}

bool selection_equal(const ViewSelection *a, const ViewSelection *b) {
    for (int i = 0; i < 2; i++)
        if (a->quantity[i] != b->quantity[i] || a->threshold[i] != b->threshold[i] ||
            a->pixels[i] != b->pixels[i])
            return false;
    return a->scene == b->scene && a->source.stored == b->source.stored && a->frame == b->frame &&
           a->held == b->held && a->held_frame == b->held_frame && a->trajectories == b->trajectories &&
           a->tinted == b->tinted;
}

void selection_change_solver(const ViewSelection *selection, Changes *changes) {
    if (!selection->trajectories)
        return;
    changes_add(changes, "solver.method=jumps");
    changes_add(changes, "solver.trajectories=%u", selection->trajectories);
}

static void limit_points(const ViewSelection *selection, Changes *changes) {
    const Plan *plan = selection->scene->plan;
    uint64_t affordable = MAX((uint64_t)selection->pixels[AXIS_X] * selection->pixels[AXIS_Y],
                              selection->scene->step_count ? PROCESSED_POINTS : ALWAYS_AFFORDABLE_POINTS);
    bool too_fine = (uint64_t)plan->axis[AXIS_X].points * plan->axis[AXIS_Y].points > affordable;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        uint32_t most =
            MIN(too_fine ? selection->pixels[axis] : UINT32_MAX, (uint32_t)MOST_POINTS_ALONG_AN_AXIS);
        if (plan->axis[axis].points > most)
            change_axis_points(changes, selection->scene, axis, most);
    }
}

// The data gives the axes their values, so it is the data that must lose points.
static const Scene *with_thinner_data(const Scene *scene, const Changes *changes, Error *error) {
    const Measured *all = scene->data;
    size_t step[2], kept[2];
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        size_t points = all->grid.axis[axis].points, others = all->grid.axis[!axis].points;
        size_t most = CLAMP(ALWAYS_AFFORDABLE_POINTS / others, 1024, MOST_POINTS_ALONG_AN_AXIS);
        step[axis] = (points + most - 1) / most;
        kept[axis] = grid_has_axis(&all->grid, axis) ? (points + step[axis] - 1) / step[axis] : 0;
    }
    Measured some;
    if (!measured_create(&some, kept[AXIS_X], kept[AXIS_Y], all->imaginary, error))
        return NULL;
    memcpy(some.name, all->name, sizeof some.name);
    memcpy(some.unit, all->unit, sizeof some.unit);
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        memcpy(some.grid.axis[axis].unit, all->grid.axis[axis].unit, sizeof some.grid.axis[axis].unit);
        for (size_t i = 0; i < kept[axis]; i++)
            some.grid.axis[axis].at[i] = all->grid.axis[axis].at[i * step[axis]];
    }
    for (size_t row = 0, to = 0; row < some.grid.axis[AXIS_Y].points; row++)
        for (size_t column = 0; column < kept[AXIS_X]; column++, to++) {
            size_t from = row * step[AXIS_Y] * all->grid.axis[AXIS_X].points + column * step[AXIS_X];
            some.real[to] = all->real[from];
            if (all->imaginary)
                some.imaginary[to] = all->imaginary[from];
        }
    Edits edits = changes_edits(changes);
    edits.data = &(DataSource){.map = &some};
    const Scene *thinner = scene_edit(scene, edits, error);
    measured_free(&some);
    return thinner;
}

const Scene *selection_live_scene(const ViewSelection *selection, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    if (!selection->trajectories && stored_holds(selection->source.stored, selection->scene))
        stored_thin(selection->scene, changes);
    else
        limit_points(selection, changes);
    bool thins_data = changes->len && selection->scene->data;
    if (thins_data)
        g_ptr_array_set_size(changes, 0);
    selection_change_solver(selection, changes);
    return thins_data ? with_thinner_data(selection->scene, changes, error)
                      : changes_apply(changes, selection->scene, error);
}

// The held physics is computed over the live axes, so that the comparison follows a pan or a zoom.
const Scene *selection_reference_scene(const ViewSelection *selection, const Scene *live, Error *error) {
    g_autoptr(Changes) changes = changes_new();
    if (!selection_needs_held(selection)) {
        changes_add(changes, "solver.method=master");
        return changes_apply(changes, live, error);
    }
    if (selection->held->data)
        changes_add(changes, "data=null");
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        if (axis < live->plan->axis_count)
            change_axis_like(changes, axis, live, axis);
        else
            changes_add(changes, "sweep.%s=null", axis_key(axis));
    }
    changes_add(changes, "view=null");
    change_process(changes, live, NULL);
    const Scene *scene = changes_apply(changes, selection->held, error);
    if (!scene)
        error_prefix(error, "the held map does not fit these axes");
    return scene;
}

uint32_t selection_reference_frame(const ViewSelection *selection, uint32_t frame) {
    return selection_needs_held(selection) ? selection->held_frame : frame;
}
