// Shares out the room beside the sidebar: the map gets what the other panels leave, and is always the
// largest.
#include <math.h>

#include "app/window/panels/navigation.h"
#include "render/figure/tex.h"

static const double NARROW_CONTROLS = 220, WIDE_CONTROLS = 240; // a presenter's, on 4:3 and on wider screens
// The notes give way rather than leave less than this to the map and the probe, or to the maps of data.
static const double LEAST_HEIGHT_WITH_PROBE = 680, LEAST_HEIGHT_WITH_DATA = 520;
// In a room narrower than this, two maps side by side would be slivers between their labels.
static const double STACKING_ASPECT = 1.5;

static void notes(Desk *desk, Rect *stage_room) {
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    if (!desk->shows_notes || !*scene->notes)
        return;
    g_autofree char *text = tex_to_scripts(scene->notes);
    double pad = px(ui, 10), margin = px(ui, desk->presenting ? 16 : 22);
    double width = fmin(stage_room->width - 2 * margin, px(ui, 1300));
    double height =
        fmin(ui_paragraph_height(ui, FONT_BODY, width, text) + 2 * pad, round(0.3 * stage_room->height));
    bool has_side = desk->session->maps.slot[SLOT_SIDE].quantity != QUANTITY_NONE;
    double least = session_shows_data(desk->session)    ? LEAST_HEIGHT_WITH_DATA
                   : scene_has_probe(scene) || has_side ? LEAST_HEIGHT_WITH_PROBE
                                                        : 0;
    if (stage_room->height - height < px(ui, least))
        return;
    Rect place = cut_bottom(stage_room, height);
    ui_mark(ui, "notes", place);
    gui_fill(inset((Rect){place.x, place.y, place.width, px(ui, 1)}, margin, 0), ui->colour->border, 0);
    Rect room = gui_begin_panel("notes", place, 0, 0);
    room = (Rect){room.x + margin, room.y + pad + px(ui, 2), width, 0};
    ui_paragraph(ui, FONT_BODY, &room, desk->presenting ? ui->colour->text : ui->colour->muted, text);
    gui_end_panel(room.y);
}

void frame_slider(Desk *desk, Rect *room) {
    Ui *ui = &desk->ui;
    const Session *session = desk->session;
    const Plan *plan = session_scene(session)->plan;
    if (plan->axis_count <= AXIS_Z)
        return;
    Knob knob = knob_of_parameter(session->document->scene, session->document->original,
                                  plan->axis[AXIS_Z].parameter, session->frame);
    g_autofree char *name = g_strdup(knob.label);
    g_snprintf(knob.label, sizeof knob.label, "Frame %u of %u:  %s", session->frame + 1,
               plan->axis[AXIS_Z].points, name);
    Rect place = cut_bottom(room, px(ui, 50));
    place = centred(place, fmin(place.width - px(ui, 40), px(ui, 560)), place.height);
    slider(desk, &place, &knob);
}

int probed_slot(const Desk *desk) {
    int probed = -1;
    for (int slot = 0; slot < SLOT_COUNT; slot++) {
        const Slot *shown = &desk->session->maps.slot[slot];
        double at[2];
        if (probe_on_slot(desk, slot, at) && grid_has_axis(&shown->grid, AXIS_Y) &&
            (probed < 0 || !shown->on_swept_axes))
            probed = slot;
    }
    return probed;
}

// The two maps are of one size, and take the room of the cuts.
static void held_map(Desk *desk, Rect *room) {
    const bool is_map = grid_has_axis(&desk->session->maps.slot[SLOT_SIDE].grid, AXIS_Y);
    const bool stacks = room->width < (is_map ? 0.9 : 2) * STACKING_ASPECT * room->height;
    (is_map ? map_panel : curve_panel)(desk, SLOT_SIDE,
                                       stacks ? cut_bottom(room, round(room->height / 2))
                                              : cut_right(room, round(room->width / 2)));
}

static void side_column(Desk *desk, Rect *room) {
    if (desk->session->maps.slot[SLOT_SIDE].quantity == QUANTITY_HELD) {
        held_map(desk, room);
        return;
    }
    bool has_side = desk->session->maps.slot[SLOT_SIDE].quantity != QUANTITY_NONE;
    int probed = probed_slot(desk);
    if (!has_side && probed < 0)
        return;
    bool stacks = has_side && room->width < STACKING_ASPECT * room->height, in_column = has_side && !stacks;
    Rect column = {0};
    if (in_column || probed >= 0) {
        column = cut_right(room, round(room->width * (probed < 0 ? 0.44 : in_column ? 0.38 : 0.3)));
        cut_right(room, px(&desk->ui, GAP));
    }
    if (stacks)
        map_panel(desk, SLOT_SIDE, cut_bottom(room, round(0.44 * room->height)));
    if (in_column)
        map_panel(desk, SLOT_SIDE, probed < 0 ? column : cut_top(&column, round(0.44 * column.height)));
    if (probed >= 0) {
        cut_panel(desk, probed, AXIS_X, cut_top(&column, round(column.height / 2)));
        cut_panel(desk, probed, AXIS_Y, column);
    }
}

// The largest plot that this window has had, so that a panel opening beside it starts no new solve.
static void measure_plot(Desk *desk) {
    Session *session = desk->session;
    Rect area = desk->map[SLOT_MAIN].chart.plot.area, screen = desk->ui.screen;
    bool resized = screen.width != desk->laid_out_on.width || screen.height != desk->laid_out_on.height;
    desk->laid_out_on = screen;
    session->pixels[AXIS_X] = (uint32_t)fmax(area.width, resized ? 2 : session->pixels[AXIS_X]);
    session->pixels[AXIS_Y] = (uint32_t)fmax(area.height, resized ? 2 : session->pixels[AXIS_Y]);
}

static void main_panel(Desk *desk, Rect place) {
    const Slot *slot = &desk->session->maps.slot[SLOT_MAIN];
    if (slot->quantity == QUANTITY_NONE)
        return;
    if (!grid_has_axis(&slot->grid, AXIS_X)) {
        number_panel(desk, place);
        return;
    }
    if (grid_has_axis(&slot->grid, AXIS_Y))
        map_panel(desk, SLOT_MAIN, place);
    else
        curve_panel(desk, SLOT_MAIN, place);
    measure_plot(desk);
}

static void message(Desk *desk, Rect over) {
    Ui *ui = &desk->ui;
    bool is_problem;
    g_autofree char *text = g_strdup(desk_message(desk, &is_problem));
    if (!*text)
        return;
    if (ui->dock.width > 0) { // on a projector nothing covers the data
        ui_docked_text(ui, text, is_problem ? ui->colour->problem : ui->colour->accent);
        if (ui_target(ui, "message", ui->dock, NULL).clicked)
            desk->session->message.text[0] = '\0';
        return;
    }
    double pad = px(ui, 12),
           width = fmin(ui_text_width(ui, FONT_BODY, text) + 1, fmin(over.width - 6 * pad, px(ui, 620)));
    double height = fmin(ui_paragraph_height(ui, FONT_BODY, width, text), over.height / 2) + px(ui, 18);
    Rect box = centred(over, width + 2 * pad, height);
    box.y = over.y + px(ui, 22);
    Rect room = gui_begin_panel("message", box, ui->colour->raised, px(ui, ROUNDING));
    gui_outline(box, is_problem ? ui->colour->problem : ui->colour->accent, px(ui, ROUNDING), px(ui, 1));
    if (ui_target(ui, "message", box, NULL).clicked)
        desk->session->message.text[0] = '\0';
    room = (Rect){room.x + pad, room.y + px(ui, 10), width, 0};
    ui_paragraph(ui, FONT_BODY, &room, ui->colour->text, text);
    gui_end_panel(room.y);
}

void stage(Desk *desk, Rect place) {
    if (desk->panes.filling) {
        filled_pane(desk, place);
        message(desk, place);
        return;
    }
    desk->panes = (Panes){0};
    Ui *ui = &desk->ui;
    const Scene *scene = session_scene(desk->session);
    bool with_data = session_shows_data(desk->session);
    bool has_probe = scene_has_probe(scene) && !with_data, has_axes = scene->plan->axis_count > 0;
    double report = fmin(fit_report_height(desk), round(0.3 * place.height));
    if (report > 0)
        fit_report(desk, cut_bottom(&place, report));
    else if (!question_strip(desk, &place))
        notes(desk, &place);
    if (!desk->presenting)
        view_bar(desk, cut_top(&place, px(ui, 42)));
    Rect probe_row = cut_bottom(&place, has_probe ? round(place.height * (has_axes ? 0.37 : 0.65)) : 0);
    if (desk->presenting)
        sidebar(desk, cut_right(&place, px(ui, place.width < px(ui, 950) ? NARROW_CONTROLS : WIDE_CONTROLS)));
    place = inset(place, px(ui, 10), px(ui, 4));
    frame_slider(desk, &place);
    Rect plots = place;
    if (with_data) {
        data_panels(desk, place);
    } else {
        side_column(desk, &place);
        main_panel(desk, place);
    }
    if (has_probe)
        probe_panels(desk, inset(probe_row, px(ui, 10), px(ui, 2)));
    message(desk, plots);
}
