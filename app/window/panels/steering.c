// The keyboard in place of the pointer: Tab goes from slider to slider, and the arrows move it or the probe.
#include <math.h>
#include <string.h>

#include "app/window/panels/panels.h"
#include "app/window/state/playback.h"
#include "render/figure/axis_cells.h"
#include "sim/scene/probe.h"

static const double KNOB_STEP = 0.01; // of the travel

static int focused_knob(const Desk *desk, const Knobs *knobs) {
    for (int i = 0; desk->knob_has_keyboard && i < knobs->count; i++)
        if (strcmp(knobs->knob[i].path, desk->last_knob) == 0)
            return i;
    return -1;
}

// Between the last slider and the first, the probe has the keyboard again.
void desk_focus_next_knob(Desk *desk, int step) {
    Knobs knobs;
    list_shown_knobs(desk, &knobs);
    const int stops = knobs.count + 1, next = (focused_knob(desk, &knobs) + 1 + step + stops) % stops - 1;
    desk->knob_has_keyboard = desk->reveals_knob = next >= 0;
    if (next < 0)
        return;
    g_strlcpy(desk->last_knob, knobs.knob[next].path, sizeof desk->last_knob);
    desk->tab = TAB_SLIDERS;
    desk->panes.filling = PANE_NONE;
}

// A slider of whole numbers may need several steps to reach another value.
static void nudge_knob(Session *session, const Knob *knob, int steps) {
    if (playback_plays_knob(session, knob))
        playback_toggle_knob(session, knob);
    if (knob->axis == AXIS_Z) {
        session->frame = (uint32_t)MAX((int)session->frame + steps, 0);
        return;
    }
    double fraction = range_fraction(knob->range, knob->value), value;
    fraction = isnan(fraction) ? 0.5 : CLAMP(fraction, 0, 1);
    do {
        fraction += steps * KNOB_STEP;
        value = knob_value_at(knob, CLAMP(fraction, 0, 1));
    } while (value == knob->value && fraction > 0 && fraction < 1);
    session_turn_knob(session, knob, value);
}

// By cells as they are drawn, which on a listed axis are sorted.
static double stepped_coordinate(const GridAxis *axis, double value, int steps) {
    AxisCells cells = cells_of_axis(axis);
    const uint32_t point = grid_nearest(axis, value);
    int cell = 0;
    while (cell_point(&cells, (size_t)cell) != point)
        cell++;
    const double stepped =
        axis->at[cell_point(&cells, (size_t)CLAMP(cell + steps, 0, (int)axis->points - 1))];
    axis_cells_free(&cells);
    return stepped;
}

static void nudge_probe(Session *session, int axis, int steps) {
    const Scene *scene = session_scene(session);
    if (axis >= scene->plan->axis_count || axis >= session->maps.live_scene->plan->axis_count)
        return;
    double at[2] = {probe_coordinate(scene, AXIS_X), probe_coordinate(scene, AXIS_Y)};
    Grid grid = grid_of_scene(session->maps.live_scene);
    if (scene->view.probe_count)
        at[axis] = stepped_coordinate(&grid.axis[axis], at[axis], steps);
    grid_free(&grid);
    session_pin_probe(session, at[AXIS_X], at[AXIS_Y]);
}

void desk_steer(Desk *desk, int axis, int steps) {
    Knobs knobs;
    list_shown_knobs(desk, &knobs);
    const int focused = focused_knob(desk, &knobs);
    if (focused >= 0)
        nudge_knob(desk->session, &knobs.knob[focused], steps);
    else
        nudge_probe(desk->session, axis, steps);
}
