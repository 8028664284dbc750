#include "app/window/panels/navigation.h"

#include <math.h>
#include <string.h>

#include "app/window/panels/chart.h"
#include "render/controls/readout.h"
#include "render/figure/tex.h"

static const double ZOOM_A_NOTCH = 1.25;
// At a scale of 1. A press that moves no further than this is a click.
static const double CLICK_PIXELS = 4, PROBE_GRIP_PIXELS = 10;
static const double MOST_MAGNIFICATION = 2000;
static const double USUAL_BINS = 64, FEWEST_BINS = 12; // in view to each side of a spectrum's centre

static Range part_of(Range range, double from, double to) {
    return (Range){range_value(range, from), range_value(range, to), range.logarithmic};
}

// A finely sampled map has its spectrum in a speck at the centre, so the view starts there. An energy's
// conjugate is a time: lemons follow each other at the drive's period, and are 2/ω high.
static Range middle_of_spectrum(const Plan *plan, const GridAxis *axis) {
    Range all = range_of_cells(axis);
    double bin = (all.to - all.from) / axis->points;
    double frequency = plan->energy_scale * plan->parameter[PARAMETER_FREQUENCY];
    double reach = g_str_equal(axis->name, "k_epsilon")     ? 2.5 * TWO_PI / frequency
                   : g_str_equal(axis->name, "k_amplitude") ? 5 / frequency
                                                            : USUAL_BINS * bin;
    reach = fmax(reach, FEWEST_BINS * bin);
    return (Range){fmax(all.from, -reach), fmin(all.to, reach), false};
}

// The data, the theory and the residual pan and zoom as one.
static int leading_slot(int slot) {
    return slot == SLOT_SIDE ? SLOT_SIDE : SLOT_MAIN;
}

Range visible_range(const Desk *desk, int slot, int axis) {
    const Maps *maps = &desk->session->maps;
    const Slot *shown = &maps->slot[slot];
    const Navigation *navigation = &desk->map[leading_slot(slot)].navigation;
    Range all = range_of_cells(&shown->grid.axis[axis]);
    if (navigation->magnified[axis] && !shown->on_swept_grid)
        return part_of(all, navigation->hidden[axis][0], 1 - navigation->hidden[axis][1]);
    return shown->quantity == QUANTITY_FOURIER
               ? middle_of_spectrum(maps->live_scene->plan, &shown->grid.axis[axis])
               : all;
}

static void magnify(Navigation *navigation, int axis, Range all, Range wanted) {
    double *hidden = navigation->hidden[axis];
    double from = range_fraction(all, wanted.from), span = range_fraction(all, wanted.to) - from;
    if (span < 1 / MOST_MAGNIFICATION)
        return;
    span = fmin(span, 1);
    navigation->magnified[axis] = true;
    hidden[0] = CLAMP(from, 0, 1 - span);
    hidden[1] = 1 - span - hidden[0];
}

// An axis whose range is NULL stays as it is.
static void bring_into_view(Desk *desk, int slot, const Range *const wanted[2], const char *gesture) {
    Session *session = desk->session;
    const Slot *shown = &session->maps.slot[slot];
    MapView *view = &desk->map[slot];
    double pixels[2] = {view->chart.plot.area.width, view->chart.plot.area.height};
    g_autoptr(Changes) changes = changes_new();
    for (int axis = AXIS_X; axis <= AXIS_Y && grid_has_axis(&shown->grid, axis); axis++) {
        if (!wanted[axis])
            continue;
        if (shown->on_swept_grid)
            change_axis_cells(changes, session->maps.selection.scene, axis, *wanted[axis],
                              (uint32_t)fmax(pixels[axis], 2));
        else
            magnify(&desk->map[leading_slot(slot)].navigation, axis, range_of_cells(&shown->grid.axis[axis]),
                    *wanted[axis]);
    }
    if (changes->len)
        session_change(session, changes, gesture);
}

static void pan(Desk *desk, int slot, ScreenPoint pointer) {
    const Navigation *navigation = &desk->map[slot].navigation;
    Rect area = desk->map[slot].chart.plot.area;
    double dx = (navigation->start.x - pointer.x) / area.width,
           dy = (pointer.y - navigation->start.y) / area.height;
    Range x = part_of(navigation->start_range[AXIS_X], dx, 1 + dx);
    Range y = part_of(navigation->start_range[AXIS_Y], dy, 1 + dy);
    bring_into_view(desk, slot, (const Range *[]){&x, &y}, "pan");
}

// The point under the pointer stays there. Beside the plot, only the axis there changes.
static void zoom(Desk *desk, int slot, ScreenPoint pointer, double notches) {
    const Plot *plot = &desk->map[slot].chart.plot;
    Rect area = plot->area;
    double shrink = pow(ZOOM_A_NOTCH, -CLAMP(notches, -10, 10));
    double fx = (pointer.x - area.x) / area.width, fy = 1 - (pointer.y - area.y) / area.height;
    Range x = part_of(plot->spec.x, fx * (1 - shrink), fx + (1 - fx) * shrink);
    Range y = part_of(plot->spec.y, fy * (1 - shrink), fy + (1 - fy) * shrink);
    if (fx <= 1 && fy <= 1)
        bring_into_view(desk, slot, (const Range *[]){fx >= 0 ? &x : NULL, fy >= 0 ? &y : NULL}, "zoom");
}

// At the middle of the pointer's pixel, for the read-out and for a click alike.
static void values_under(const Plot *plot, ScreenPoint pointer, double at[2]) {
    at[AXIS_X] = plot_value_x(plot, pointer.x + 0.5);
    at[AXIS_Y] = plot_value_y(plot, pointer.y + 0.5);
}

bool probe_on_slot(const Desk *desk, int slot, double at[2]) {
    const Slot *shown = &desk->session->maps.slot[slot];
    const Navigation *navigation = &desk->map[slot].navigation;
    const View *view = &desk->session->maps.selection.scene->view;
    int axes = grid_has_axis(&shown->grid, AXIS_X) + grid_has_axis(&shown->grid, AXIS_Y);
    memcpy(at, shown->on_swept_axes ? view->probe : navigation->cuts_at, sizeof view->probe);
    return axes > 0 && (shown->on_swept_axes ? view->probe_count >= axes : navigation->has_cuts && axes == 2);
}

bool forget_cuts(Desk *desk) {
    bool shown = false;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        double at[2];
        shown |= !desk->session->maps.slot[slot].on_swept_axes && probe_on_slot(desk, slot, at);
        desk->map[slot].navigation.has_cuts = false;
    }
    return shown;
}

void pin_on_slot(Desk *desk, int slot, const double at[2]) {
    const Slot *shown = &desk->session->maps.slot[slot];
    Navigation *navigation = &desk->map[slot].navigation;
    forget_cuts(desk);
    if (shown->on_swept_axes) {
        session_pin_probe(desk->session, at[AXIS_X], at[AXIS_Y]);
    } else if (grid_has_axis(&shown->grid, AXIS_Y)) {
        navigation->has_cuts = true;
        for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
            navigation->cuts_at[axis] =
                shown->grid.axis[axis].at[grid_nearest(&shown->grid.axis[axis], at[axis])];
    } else {
        session_say(desk->session, "The probe goes on the map as it was computed, whose axes are parameters");
    }
}

static bool grips_probe(const Desk *desk, int slot, ScreenPoint pointer) {
    const Plot *plot = &desk->map[slot].chart.plot;
    double at[2];
    if (!probe_on_slot(desk, slot, at))
        return false;
    bool is_map = grid_has_axis(&desk->session->maps.slot[slot].grid, AXIS_Y);
    double dy = is_map ? plot_y(plot, at[AXIS_Y]) - pointer.y : 0;
    return hypot(plot_x(plot, at[AXIS_X]) - pointer.x, dy) <= px(&desk->ui, PROBE_GRIP_PIXELS);
}

static void pin(Desk *desk, int slot, ScreenPoint pointer) {
    double at[2];
    values_under(&desk->map[slot].chart.plot, pointer, at);
    pin_on_slot(desk, slot, at);
}

static void append_data_values(GString *text, const Session *session, const uint32_t index[2]) {
    static const char *const names[] = {"data ", ",  theory ", ",  residual "};
    static const int slots[] = {SLOT_DATA, SLOT_MAIN, SLOT_RESIDUAL};
    for (size_t i = 0; i < COUNT_OF(slots); i++) {
        const Slot *shown = &session->maps.slot[slots[i]];
        double value = NAN, error;
        if (slot_fitting(shown, &shown->now) && same_grid(&shown->now.grid, &shown->grid))
            layer_read(&shown->now, session->painter, index[AXIS_X], index[AXIS_Y], AXIS_X, 1, &value,
                       &error);
        g_string_append(text, names[i]);
        g_string_append_printf(text, isnan(value) ? "none" : "%.5g", value);
    }
}

// Of the nearest point: its position, the joint and its value. False while the map has not come.
static bool append_point(GString *text, const Desk *desk, int slot, const double at[2], const char *joint) {
    const Session *session = desk->session;
    const Slot *shown = &session->maps.slot[slot];
    const Layer *layer = slot_fitting(shown, &shown->now);
    if (!layer || !same_grid(&layer->grid, &shown->grid))
        return false;
    uint32_t index[2] = {0, 0};
    append_position(text, session->maps.selection.scene, &layer->grid, at, index, tex_to_scripts);
    double value, error;
    bool has_error =
        layer_read(layer, session->painter, index[AXIS_X], index[AXIS_Y], AXIS_X, 1, &value, &error);
    g_string_append(text, joint);
    if (session_shows_data(session))
        append_data_values(text, session, index);
    else
        append_value(text, value, has_error ? error : (double)NAN);
    if (layer->recipe.done < 1)
        g_string_append(text, "  (so far)");
    return true;
}

void probe_caption(Desk *desk, int slot, Rect *place) {
    Ui *ui = &desk->ui;
    double at[2];
    if (session_shows_data(desk->session) || !probe_on_slot(desk, slot, at))
        return;
    Rect row = inset(cut_top(place, px(ui, 18)), px(ui, 6), 0);
    probe_reading(desk, slot, row);
}

void probe_reading(Desk *desk, int slot, Rect row) {
    Ui *ui = &desk->ui;
    double at[2];
    g_autoptr(GString) text = g_string_new(NULL);
    if (!probe_on_slot(desk, slot, at) || !append_point(text, desk, slot, at, ":  "))
        return;
    if (slot == SLOT_MAIN)
        g_strlcpy(desk->probe_readout, text->str, sizeof desk->probe_readout);
    bool fits = ui_text_width(ui, FONT_STRONG, text->str) <= row.width; // the cuts give the position too
    ui_text(ui, FONT_STRONG, row, ALIGN_CENTRE, ui->colour->text,
            fits ? text->str : g_strrstr(text->str, ":  ") + 1);
}

static void read_out(Desk *desk, int slot, ScreenPoint pointer) {
    double at[2];
    values_under(&desk->map[slot].chart.plot, pointer, at);
    g_autoptr(GString) text = g_string_new(NULL);
    if (!append_point(text, desk, slot, at, desk->presenting ? ":  " : "\n"))
        return;
    g_strlcpy(desk->readout, text->str, sizeof desk->readout);
    double reach = px(&desk->ui, 14);
    if (desk->presenting && *desk_message(desk, NULL)) // they share one place
        return;
    ui_bubble(&desk->ui, (Rect){pointer.x + reach, pointer.y - reach, 0, 2 * reach}, desk->readout);
}

static bool same_point(ScreenPoint a, ScreenPoint b) {
    return a.x == b.x && a.y == b.y;
}

void navigate(Desk *desk, int slot) {
    static const char *const names[SLOT_COUNT][2] = {{"map", "map frame"},
                                                     {"side map", "side map frame"},
                                                     {"data map", "data map frame"},
                                                     {"residual map", "residual map frame"}};
    Ui *ui = &desk->ui;
    Navigation *navigation = &desk->map[slot].navigation;
    const Chart *chart = &desk->map[slot].chart;
    const Plot *plot = &chart->plot;
    ScreenPoint pointer = gui_pointer();
    Touch touch = ui_target(ui, names[slot][0], plot->area, NULL);
    bool over_frame = ui_target(ui, names[slot][1], chart->canvas.place, NULL).hovered;
    if (touch.pressed) {
        navigation->pans = false;
        navigation->drags_probe = grips_probe(desk, slot, pointer);
        navigation->start = navigation->last = pointer;
        navigation->start_range[AXIS_X] = plot->spec.x;
        navigation->start_range[AXIS_Y] = plot->spec.y;
    }
    if ((touch.held || touch.released) && !same_point(pointer, navigation->last)) {
        navigation->last = pointer;
        navigation->pans |=
            hypot(pointer.x - navigation->start.x, pointer.y - navigation->start.y) > px(ui, CLICK_PIXELS);
        if (navigation->drags_probe)
            pin(desk, slot, pointer);
        else if (navigation->pans)
            pan(desk, slot, pointer);
    }
    if (touch.clicked && !navigation->pans) {
        if (!scene_has_probe(session_scene(desk->session))) // the map is about to shrink for the panels
            desk->left_pointer = pointer;
        pin(desk, slot, pointer);
    }
    if ((touch.hovered || over_frame) && !touch.held && gui_wheel() != 0)
        zoom(desk, slot, pointer, gui_wheel());
    if (!same_point(pointer, desk->left_pointer))
        desk->left_pointer = (ScreenPoint){NAN, NAN};
    if (touch.hovered && isnan(desk->left_pointer.x) &&
        !(touch.held && navigation->pans && !navigation->drags_probe))
        read_out(desk, slot, pointer);
}
