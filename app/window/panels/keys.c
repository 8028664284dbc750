#include "app/window/panels/keys.h"

#include <SDL.h>
#include <math.h>

#include "app/window/panels/navigation.h"
#include "app/window/state/exports.h"
#include "app/window/state/files.h"
#include "app/window/state/playback.h"
#include "sim/scene/probe.h"

static void open_dialog(Desk *desk, int dialog) {
    desk_open_dialog(desk, desk->dialog == (Dialog)dialog ? DIALOG_NONE : (Dialog)dialog);
}

static void save_png(Desk *desk, int unused) {
    (void)unused;
    session_export_quickly(desk->session);
}

static void quit(Desk *desk, int unused) {
    (void)unused;
    desk_ask_to_quit(desk);
}

static void travel(Desk *desk, int step) {
    (step < 0 ? document_undo : step > 0 ? document_redo : document_reset)(desk->session->document);
}

static void reset_axes(Desk *desk, int unused) {
    (void)unused;
    desk_reset_axes(desk);
}

static void switch_solver(Desk *desk, int unused) {
    (void)unused;
    bool jumps = session_scene(desk->session)->plan->method == METHOD_JUMPS;
    session_set(desk->session, "solver.method=%s", jumps ? "master" : "jumps");
}

static void show(Desk *desk, int quantity) {
    session_show(desk->session, (MapQuantity)quantity);
}

static void step_frame(Desk *desk, int step) {
    desk->session->frame = (uint32_t)MAX((int)desk->session->frame + step, 0);
}

static void turn_page(Desk *desk, int step) {
    session_turn_page(desk->session, step);
}

static void resize_text(Desk *desk, int step) {
    desk->text_size = CLAMP(desk->text_size * pow(1.1, step), 0.7, 2.0);
}

static void play_slider(Desk *desk, int unused) {
    (void)unused;
    Knob knob;
    if (desk_present_knob(desk, &knob))
        playback_toggle_knob(desk->session, &knob);
}

static void change_colours(Desk *desk, int next_map) {
    const Scene *scene = session_scene(desk->session);
    g_autoptr(Changes) changes = changes_new();
    if (next_map)
        change_colormap(changes, scene, (scene->view.colormap + 1) % (COLORMAP_DIVERGING + 1),
                        scene->view.reversed);
    else
        change_colour_scale(changes, &scene->view, !scene->view.logarithmic);
    session_change(desk->session, changes, NULL);
}

// Its panels go with the theory alone.
static void make_room_for_probe(Session *session) {
    if (session_shows_data(session))
        session_show(session, QUANTITY_VALUE);
}

enum {
    FILL,
    EQUATIONS,
    QUESTION,
    BLANK,
    HOLD,
    HELD_BESIDE,
    SECOND_PROBE,
    SIDE,
    TINT,
    MOTION,
    SLOW_MOTION,
    DATA,
    FIT,
    PRESENTING,
    NOTES,
    THEME
};

static void toggle(Desk *desk, int what) {
    Session *session = desk->session;
    switch (what) {
    case FILL: desk_fill_next_pane(desk); break;
    case EQUATIONS:
        desk->panes.filling = desk->panes.filling == PANE_EQUATIONS ? PANE_NONE : PANE_EQUATIONS;
        break;
    case QUESTION: desk_step_question(desk); break;
    case BLANK: desk->blanked = true; break;
    case HELD_BESIDE: session_toggle_held_beside(session); break;
    case SECOND_PROBE: session_toggle_second_probe(session); break;
    case HOLD: session_toggle_hold(session); break;
    case SIDE: session_toggle_side(session); break;
    case TINT: session->tinted ^= true; break;
    case MOTION:
        make_room_for_probe(session);
        session->probe.chosen = PROBE_MOTION;
        playback_toggle_motion(session);
        break;
    case SLOW_MOTION: playback_toggle_slow_motion(session); break;
    case DATA: desk_show_data_otherwise(desk); break;
    case FIT: desk_toggle_fit(desk); break;
    case PRESENTING: desk->presenting ^= true; break;
    case NOTES: desk->shows_notes ^= true; break;
    default: desk_toggle_theme(desk); break;
    }
}

static void toggle_quasienergies(Desk *desk, int unused) {
    (void)unused;
    Session *session = desk->session;
    const Scene *scene = session_scene(session);
    const bool pinned = scene_has_probe(scene) && !session_shows_data(session);
    make_room_for_probe(session);
    session->probe.chosen =
        pinned && probe_subject(&session->probe, scene) == PROBE_SPECTRUM ? PROBE_MOTION : PROBE_SPECTRUM;
    if (!pinned) {
        g_autoptr(Changes) changes = changes_new();
        change_probe(changes, scene,
                     (double[]){probe_coordinate(scene, AXIS_X), probe_coordinate(scene, AXIS_Y)});
        session_change(session, changes, NULL);
    }
}

static int stride_of_arrows(const Desk *desk) {
    return desk->shifted ? 10 : 1;
}

static void steer_across(Desk *desk, int step) {
    desk_steer(desk, AXIS_X, step * stride_of_arrows(desk));
}

static void steer_upwards(Desk *desk, int step) {
    desk_steer(desk, AXIS_Y, step * stride_of_arrows(desk));
}

static void focus_slider(Desk *desk, int unused) {
    (void)unused;
    desk_focus_next_knob(desk, desk->shifted ? -1 : 1);
}

static void back_out(Desk *desk, int unused) {
    (void)unused;
    Session *session = desk->session;
    if (desk->dialog != DIALOG_NONE)
        desk_cancel_dialog(desk);
    else if (desk->panes.filling)
        desk->panes.filling = PANE_NONE;
    else if (desk->knob_has_keyboard)
        desk->knob_has_keyboard = false;
    else if (forget_cuts(desk))
        return;
    else if (session_scene(session)->view.probe_count)
        session_set(session, "view.probe=null");
    else
        desk->presenting = false;
}

const KeyBinding key_bindings[] = {
    {"Explore", "Drag", "Pan the map", 0, false, NULL, 0},
    {NULL, "Wheel", "Zoom; over an axis, that axis alone", 0, false, NULL, 0},
    {NULL, "Click", "Pin the probe", 0, false, NULL, 0},
    {NULL, "Arrows", "Move the probe; with Shift, further", SDLK_LEFT, false, steer_across, -1},
    {NULL, NULL, NULL, SDLK_RIGHT, false, steer_across, 1},
    {NULL, NULL, NULL, SDLK_DOWN, false, steer_upwards, -1},
    {NULL, NULL, NULL, SDLK_UP, false, steer_upwards, 1},
    {NULL, "Tab", "Give the arrows to the next slider", SDLK_TAB, false, focus_slider, 0},
    {NULL, "Home", "Go back to the scene's own ranges", SDLK_HOME, false, reset_axes, 0},
    {NULL, "K", "Play the motion at the probe", SDLK_k, false, toggle, MOTION},
    {NULL, "X", "Keep this probe, to compare two", SDLK_x, false, toggle, SECOND_PROBE},
    {NULL, "Q", "Quasienergies along the probe's row", SDLK_q, false, toggle_quasienergies, 0},
    {NULL, "J", "Quantum jumps or master equation", SDLK_j, false, switch_solver, 0},
    {NULL, "[  ]", "Previous and next frame", SDLK_LEFTBRACKET, false, step_frame, -1},
    {NULL, NULL, NULL, SDLK_RIGHTBRACKET, false, step_frame, 1},
    {NULL, "Ctrl+Z", "Undo", SDLK_z, true, travel, -1},
    {NULL, "Ctrl+Y", "Redo", SDLK_y, true, travel, 1},
    {NULL, "R", "Reset the scene", SDLK_r, false, travel, 0},

    {"Show", "1  2  3", "Value, standard error, jumps − master", SDLK_1, false, show, QUANTITY_VALUE},
    {NULL, NULL, NULL, SDLK_2, false, show, QUANTITY_ERROR},
    {NULL, NULL, NULL, SDLK_3, false, show, QUANTITY_JUMPS_MINUS_MASTER},
    {NULL, "H", "Hold this map, or let it go", SDLK_h, false, toggle, HOLD},
    {NULL, "4  5  6", "Minus, times, or masked with the held", SDLK_4, false, show, QUANTITY_MINUS_HELD},
    {NULL, NULL, NULL, SDLK_5, false, show, QUANTITY_TIMES_HELD},
    {NULL, NULL, NULL, SDLK_6, false, show, QUANTITY_MASKED},
    {NULL, "7", "The held map beside the live one", SDLK_7, false, toggle, HELD_BESIDE},
    {NULL, "F", "Fourier transform beside the map", SDLK_f, false, toggle, SIDE},
    {NULL, "C", "Next colour map", SDLK_c, false, change_colours, true},
    {NULL, "L", "Logarithmic colours", SDLK_l, false, change_colours, false},
    {NULL, "W", "Tint the map by worker", SDLK_w, false, toggle, TINT},

    {"Teach", "F5", "Presenter mode", SDLK_F5, false, toggle, PRESENTING},
    {NULL, NULL, NULL, SDLK_F11, false, toggle, PRESENTING},
    {NULL, "PgUp  PgDn", "Previous and next scene", SDLK_PAGEUP, false, turn_page, -1},
    {NULL, NULL, NULL, SDLK_PAGEDOWN, false, turn_page, 1},
    {NULL, "G", "Gallery", SDLK_g, false, open_dialog, DIALOG_GALLERY},
    {NULL, "Space", "Animate the last slider", SDLK_SPACE, false, play_slider, 0},
    {NULL, "S", "Slow motion: 1 to 1,000 trajectories", SDLK_s, false, toggle, SLOW_MOTION},
    {NULL, "Z", "Fill the screen with a panel, or the next", SDLK_z, false, toggle, FILL},
    {NULL, "E", "The equations, with their values", SDLK_e, false, toggle, EQUATIONS},
    {NULL, "A", "Ask a question, then answer it", SDLK_a, false, toggle, QUESTION},
    {NULL, "B  .", "Blank the screen", SDLK_b, false, toggle, BLANK},
    {NULL, NULL, NULL, SDLK_PERIOD, false, toggle, BLANK},
    {NULL, "N", "Notes", SDLK_n, false, toggle, NOTES},
    {NULL, "T", "Light or dark", SDLK_t, false, toggle, THEME},
    {NULL, "Ctrl +  −", "Larger and smaller type", SDLK_EQUALS, true, resize_text, 1},
    {NULL, NULL, NULL, SDLK_PLUS, true, resize_text, 1},
    {NULL, NULL, NULL, SDLK_MINUS, true, resize_text, -1},

    {"Measured data", "D", "Side by side, divider, theory alone", SDLK_d, false, toggle, DATA},
    {NULL, "Ctrl+F", "Run the fit, or stop it", SDLK_f, true, toggle, FIT},

    {"Files and window", "P", "Save a PNG in the working folder", SDLK_p, false, save_png, 0},
    {NULL, "Ctrl+E", "Export a figure, data or a movie", SDLK_e, true, open_dialog, DIALOG_EXPORT},
    {NULL, "Ctrl+S", "Save the scene", SDLK_s, true, open_dialog, DIALOG_SAVE},
    {NULL, "Ctrl+O", "Open a scene, data, result or figure", SDLK_o, true, open_dialog, DIALOG_OPEN},
    {NULL, "F1  ?", "This list", SDLK_F1, false, open_dialog, DIALOG_KEYS},
    {NULL, NULL, NULL, SDLK_QUESTION, false, open_dialog, DIALOG_KEYS},
    {NULL, NULL, NULL, SDLK_SLASH, false, open_dialog, DIALOG_KEYS},
    {NULL, "Esc", "Close, unpin, or stop presenting", SDLK_ESCAPE, false, back_out, 0},
    {NULL, "Ctrl+Q", "Quit", SDLK_q, true, quit, 0},
};
const size_t key_binding_count = COUNT_OF(key_bindings);

// A menu, a field or a dialog has the keyboard, but for the keys that lead out of it.
static bool gets_through(const Desk *desk, const KeyBinding *binding) {
    if (binding->act == quit)
        return true;
    if (gui_menu_is_open())
        return false;
    if (desk->dialog == DIALOG_NONE)
        return !desk->ui.entry.owner[0];
    bool has_field = desk->dialog != DIALOG_GALLERY && desk->dialog != DIALOG_KEYS;
    return binding->act == back_out ||
           (!has_field && binding->act == open_dialog && (Dialog)binding->argument == desk->dialog);
}

// A key that is held down goes on stepping, but does not flicker a switch or fill a folder.
static bool repeats(const KeyBinding *binding) {
    return binding->act == step_frame || binding->act == travel || binding->act == resize_text ||
           binding->act == steer_across || binding->act == steer_upwards;
}

static SDL_Keycode plain_key(SDL_Keysym key) {
    if (key.sym == SDLK_z && key.mod & KMOD_CTRL && key.mod & KMOD_SHIFT)
        return SDLK_y;
    bool is_digit = key.scancode >= SDL_SCANCODE_1 && key.scancode <= SDL_SCANCODE_7; // unshifted or not
    return is_digit ? SDLK_1 + (SDL_Keycode)(key.scancode - SDL_SCANCODE_1) : key.sym;
}

void keys_press(Desk *desk, const SDL_Event *event) {
    SDL_Keysym key = event->key.keysym;
    if (key.mod & (KMOD_LALT | KMOD_GUI))
        return;
    desk->shifted = key.mod & KMOD_SHIFT;
    if (desk->blanked) { // any key brings the picture back, and does nothing else
        desk->blanked = event->key.repeat;
        return;
    }
    for (const KeyBinding *binding = key_bindings; binding < key_bindings + key_binding_count; binding++) {
        if (binding->act && binding->key == plain_key(key) && binding->control == !!(key.mod & KMOD_CTRL) &&
            (!event->key.repeat || repeats(binding)) && gets_through(desk, binding)) {
            binding->act(desk, binding->argument);
            return;
        }
    }
}
