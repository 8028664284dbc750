// The stage of a scene with data: the data, the theory, the residual and the cuts, under their own bar.
#include <math.h>

#include "app/window/panels/chart.h"
#include "app/window/panels/navigation.h"
#include "app/window/state/data_colours.h"
#include "app/window/state/fits.h"
#include "render/figure/tex.h"
#include "sim/fit/agreement.h"

// In a room wider than this, three maps stand in a row.
static const double ROW_ASPECT = 1.6;
static const double LEAST_HEIGHT_OF_TWO_CUTS = 210; // at a scale of 1

void desk_show_data(Desk *desk, DataView view) {
    Session *session = desk->session;
    if (view != DATA_HIDDEN && !scene_meets_data(session_scene(session))) {
        session_say(session,
                    session_scene(session)->data
                        ? "A step under Display changes the axes, so the data cannot stand beside the map"
                        : "This scene has no data. Drop a measured file on the window to open one");
        return;
    }
    desk->divides = view == DATA_DIVIDED;
    session_show(session, view == DATA_HIDDEN ? QUANTITY_VALUE : QUANTITY_MODEL);
}

static bool is_curve(const Session *session) {
    return session_scene(session)->plan->axis_count < 2;
}

static DataView present_view(const Desk *desk) {
    return desk->session->quantity != QUANTITY_MODEL   ? DATA_HIDDEN
           : desk->divides && !is_curve(desk->session) ? DATA_DIVIDED
                                                       : DATA_BESIDE;
}

void desk_show_data_otherwise(Desk *desk) {
    DataView next = (present_view(desk) + 1) % (DATA_HIDDEN + 1);
    desk_show_data(desk, next == DATA_DIVIDED && is_curve(desk->session) ? DATA_HIDDEN : next);
}

void desk_toggle_fit(Desk *desk) {
    if (session_is_fitting(desk->session))
        session_stop_fit(desk->session);
    else
        session_start_fit(desk->session);
}

static void view_choice(Desk *desk, Rect *room) {
    const char *labels[] = {"Side by side", "Divider", "Theory alone"};
    const char *hints[] = {"The data, the theory and the residual (D)",
                           "The data and the theory in one map, with a divider to drag (D)",
                           "The theory in its own units, with the probe's motion (D)"};
    DataView views[] = {DATA_BESIDE, DATA_DIVIDED, DATA_HIDDEN};
    Choices choices = {labels, COUNT_OF(labels), (int)present_view(desk), hints};
    if (is_curve(desk->session)) {
        labels[0] = "With the data";
        labels[1] = labels[2];
        hints[1] = hints[2];
        views[1] = views[2];
        choices.count = 2;
    }
    int picked = segments(&desk->ui, cut_left(room, segments_width(&desk->ui, choices)), choices);
    if (picked >= 0)
        desk_show_data(desk, views[picked]);
}

static void crop_buttons(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    const Navigation *navigation = &desk->map[SLOT_MAIN].navigation;
    g_autoptr(Changes) changes = changes_new();
    bool zoomed = false;
    for (int axis = AXIS_X; axis < scene->plan->axis_count; axis++) {
        Range range = visible_range(desk, SLOT_MAIN, axis);
        double step = (range.to - range.from) / 1000;
        if (!navigation->magnified[axis] || navigation->hidden[axis][0] + navigation->hidden[axis][1] <= 0)
            continue;
        changes_add(changes, "data.crop.%s=[%.17g, %.17g]", axis_key(axis), round_to_decade(range.from, step),
                    round_to_decade(range.to, step));
        zoomed = true;
    }
    double end;
    if (!zoomed && !scene_number(scene, "data.crop.x.0", &end) && !scene_number(scene, "data.crop.y.0", &end))
        return;
    if (!zoomed)
        changes_add(changes, "data.crop=null");
    const char *label = zoomed ? "Crop to view" : "Uncrop";
    cut_left(room, px(ui, GAP));
    if (button(ui, cut_left(room, button_width(ui, label)), label, BUTTON_PLAIN,
               zoomed ? "Leave what is out of view out of the fit" : "Use all of the data again") &&
        desk_change_experiment(desk, changes))
        desk->map[SLOT_MAIN].navigation = (Navigation){0};
}

void data_bar(Desk *desk, Rect room) {
    Ui *ui = &desk->ui;
    bool fitting = session_is_fitting(desk->session);
    if (button(ui, cut_right(&room, px(ui, 84)), fitting ? "Stop" : "Run fit",
               fitting ? BUTTON_ON : BUTTON_PRIMARY,
               fitting ? "Keep the best values so far (Ctrl+F)"
                       : "Search the ranges of the parameters that are ticked under Fit (Ctrl+F)"))
        desk_toggle_fit(desk);
    view_choice(desk, &room);
    crop_buttons(desk, &room);
}

static char *title_of(const Desk *desk, int slot) {
    const Session *session = desk->session;
    const Scene *scene = session->maps.selection.scene;
    const Slot *shown = &session->maps.slot[slot];
    if (slot == SLOT_RESIDUAL)
        return slot_fitting(shown, &shown->now)
                   ? g_strdup_printf("Residual:  rms %.4g %s", shown->now.rms, scene->data->unit)
                   : g_strdup("Residual");
    if (!grid_has_axis(&shown->grid, AXIS_Y))
        return g_strdup("");
    g_autofree char *label = quantity_label(scene, QUANTITY_DATA), *name = tex_to_plain(label);
    const char *theory = theory_is_stretched(session) ? ", with more contrast" : "";
    return slot == SLOT_DATA ? g_strconcat("Data:  ", name, NULL)
           : desk->divides   ? g_strconcat("Data | theory", theory, ":  ", name, NULL)
                             : g_strconcat("Theory", theory, NULL);
}

static void titled(Desk *desk, int slot, Rect place) {
    bool curve = !grid_has_axis(&desk->session->maps.slot[slot].grid, AXIS_Y);
    g_autofree char *title = title_of(desk, slot);
    const LegendEntry legend[] = {{"Data", series_colour(&desk->ui, DATA_COLOUR), false},
                                  {"Theory", series_colour(&desk->ui, THEORY_COLOUR), false}};
    caption(&desk->ui, &place, title, legend, curve && slot == SLOT_MAIN ? 2 : 0);
    (curve ? curve_panel : map_panel)(desk, slot, place);
}

static void stacked_cuts(Desk *desk, Rect place) {
    if (place.height < px(&desk->ui, LEAST_HEIGHT_OF_TWO_CUTS)) {
        cut_panel(desk, SLOT_MAIN, AXIS_X, place);
        return;
    }
    cut_panel(desk, SLOT_MAIN, AXIS_X, cut_top(&place, round(place.height / 2)));
    cut_panel(desk, SLOT_MAIN, AXIS_Y, place);
}

void data_panels(Desk *desk, Rect room) {
    if (desk->session->maps.slot[SLOT_MAIN].quantity != QUANTITY_MODEL)
        return;
    if (session_scene(desk->session)->view.probe_count)
        probe_reading(desk, SLOT_MAIN, cut_top(&room, px(&desk->ui, 18)));
    if (!grid_has_axis(&desk->session->maps.slot[SLOT_MAIN].grid, AXIS_Y)) {
        titled(desk, SLOT_MAIN, cut_top(&room, round(0.62 * room.height)));
        titled(desk, SLOT_RESIDUAL, room);
    } else if (desk->divides) {
        Rect column = cut_right(&room, round(0.4 * room.width));
        titled(desk, SLOT_MAIN, room);
        titled(desk, SLOT_RESIDUAL, cut_top(&column, round(0.46 * column.height)));
        stacked_cuts(desk, column);
    } else if (room.width > ROW_ASPECT * room.height && room.width > px(&desk->ui, 1000)) {
        Rect row = cut_top(&room, round(0.64 * room.height));
        double third = floor(row.width / 3);
        titled(desk, SLOT_DATA, cut_left(&row, third));
        titled(desk, SLOT_MAIN, cut_left(&row, third));
        titled(desk, SLOT_RESIDUAL, cut_left(&row, third));
        cut_panel(desk, SLOT_MAIN, AXIS_X, cut_left(&room, round(room.width / 2)));
        cut_panel(desk, SLOT_MAIN, AXIS_Y, room);
    } else {
        Rect row = cut_top(&room, floor(room.height / 2));
        double half = floor(row.width / 2);
        titled(desk, SLOT_DATA, cut_left(&row, half));
        titled(desk, SLOT_MAIN, cut_left(&row, half));
        titled(desk, SLOT_RESIDUAL, cut_left(&room, half));
        stacked_cuts(desk, room);
    }
}
