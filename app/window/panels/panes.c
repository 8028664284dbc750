// Any panel can fill the screen. Each says where it lies, and gets a button for that in its corner.
#include "app/window/panels/chart.h"

static void draw_corners(Ui *ui, Rect place, bool outwards, Rgba colour) {
    ScreenPoint middle = middle_of(place);
    const double far = 5.5 * ui->scale, near = 2 * ui->scale, corner = outwards ? far : near,
                 end = outwards ? near : far;
    for (int x = -1; x <= 1; x += 2)
        for (int y = -1; y <= 1; y += 2)
            gui_line((ScreenPoint[]){{middle.x + x * end, middle.y + y * corner},
                                     {middle.x + x * corner, middle.y + y * corner},
                                     {middle.x + x * corner, middle.y + y * end}},
                     3, colour, 1.5 * ui->scale);
}

void offer_pane(Desk *desk, Pane pane, Rect place) {
    static const char *const names[PANE_COUNT] = {
        [PANE_MAP] = "fill map",           [PANE_SIDE] = "fill side map",
        [PANE_DATA] = "fill data",         [PANE_RESIDUAL] = "fill residual",
        [PANE_CUT_X] = "fill cut x",       [PANE_CUT_Y] = "fill cut y",
        [PANE_LEVELS] = "fill levels",     [PANE_HISTORY] = "fill history",
        [PANE_SPHERE] = "fill sphere",     [PANE_POPULATIONS] = "fill populations",
        [PANE_SPECTRUM] = "fill spectrum", [PANE_EQUATIONS] = "fill equations"};
    Ui *ui = &desk->ui;
    Panes *panes = &desk->panes;
    if (!panes->filling)
        panes->place[pane] = place;
    if (desk->dialog != DIALOG_NONE || gui_menu_is_open())
        return;
    Rect corner = {place.x + place.width - px(ui, 22), place.y + place.height - px(ui, 22), px(ui, 22),
                   px(ui, 22)};
    Touch touch = ui_target(ui, names[pane], corner,
                            panes->filling ? "Back to all the panels (Esc)" : "Fill the screen (Z)");
    if (panes->filling || contains(place, gui_pointer())) {
        gui_draw_on_top(true);
        gui_fill(corner, touch.hovered ? ui->colour->control_hover : ui->colour->control, px(ui, ROUNDING));
        draw_corners(ui, corner, !panes->filling, ui->colour->text);
        gui_draw_on_top(false);
    }
    if (touch.clicked)
        panes->filling = panes->filling ? PANE_NONE : pane;
}

void desk_fill_next_pane(Desk *desk) {
    Panes *panes = &desk->panes;
    Pane next = panes->filling + 1;
    for (Pane pane = PANE_MAP; pane < PANE_COUNT && !panes->filling; pane++)
        next = contains(panes->place[pane], gui_pointer()) ? pane : next;
    while (next < PANE_COUNT && panes->place[next].width == 0)
        next++;
    panes->filling = next < PANE_COUNT ? next : PANE_NONE;
}

static bool slot_pane(Desk *desk, int slot, Rect place) {
    const Slot *shown = &desk->session->maps.slot[slot];
    if (shown->quantity == QUANTITY_NONE || !grid_has_axis(&shown->grid, AXIS_X))
        return false;
    frame_slider(desk, &place);
    (grid_has_axis(&shown->grid, AXIS_Y) ? map_panel : curve_panel)(desk, slot, place);
    return true;
}

// False where the scene has no such panel any more.
static bool draw_pane(Desk *desk, Pane pane, Rect place) {
    const Session *session = desk->session;
    if (pane <= PANE_RESIDUAL)
        return slot_pane(desk, (int)(pane - PANE_MAP), place);
    if (pane == PANE_EQUATIONS) {
        offer_pane(desk, pane, place);
        equations_panel(desk, place);
        return true;
    }
    if (pane == PANE_CUT_X || pane == PANE_CUT_Y) {
        const int slot = session_shows_data(session) ? SLOT_MAIN : probed_slot(desk);
        if (slot < 0 || !grid_has_axis(&session->maps.slot[slot].grid, AXIS_Y))
            return false;
        cut_panel(desk, slot, (int)(pane - PANE_CUT_X), place);
        return true;
    }
    if (!scene_has_probe(session_scene(session)) || session_shows_data(session))
        return false;
    probe_panels(desk, place);
    return true;
}

void filled_pane(Desk *desk, Rect place) {
    Ui *ui = &desk->ui;
    question_strip(desk, &place);
    place = inset(place, px(ui, 10), px(ui, 6));
    if (!draw_pane(desk, desk->panes.filling, place))
        desk->panes.filling = PANE_NONE;
}

bool filled_motion_pane(Desk *desk, const Motion *motion, Rect place) {
    const Pane pane = desk->panes.filling;
    if (pane == PANE_LEVELS)
        levels_panel(desk, motion, place);
    else if (pane == PANE_SPHERE || pane == PANE_POPULATIONS)
        (motion->level_count ? populations_panel : bloch_panel)(desk, motion, place);
    else if (pane != PANE_NONE)
        history_panel(desk, motion, place);
    return pane != PANE_NONE;
}
