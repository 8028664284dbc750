#include "app/window/state/session.h"

#include <math.h>
#include <stdio.h>

#include "app/window/state/data_colours.h"
#include "app/window/state/exports.h"
#include "app/window/state/files.h"
#include "app/window/state/fits.h"
#include "app/window/state/playback.h"
#include "kernels/clock.h"
#include "render/figure/subject.h"
#include "sim/fit/agreement.h"
#include "sim/scene/probe.h"

static const double NOTICE_SECONDS = 5, PROBLEM_SECONDS = 12;
static const uint32_t PIXELS_UNTIL_LAID_OUT = 256;

void session_init(Session *session, GPtrArray *documents, unsigned first) {
    session->documents = documents;
    session->pixels[AXIS_X] = session->pixels[AXIS_Y] = PIXELS_UNTIL_LAID_OUT;
    session->exports = g_ptr_array_new_with_free_func((GDestroyNotify)export_task_release);
    maps_init(&session->maps, session->sources.runner, session->painter);
    session_select(session, documents->pdata[first]);
}

void session_destroy(Session *session) {
    watch_stop(session->watch);
    running_fit_clear(&session->fitting);
    opening_stop(&session->opening);
    g_ptr_array_unref(session->exports);
    thumbnails_destroy(&session->thumbnails);
    probe_stop(&session->probe);
    second_probe_drop(&session->second_probe);
    maps_destroy(&session->maps);
    scene_release(session->held);
    scene_release(session->newer_on_disk);
    g_ptr_array_unref(session->documents);
}

void session_say(Session *session, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(session->message.text, sizeof session->message.text, format, arguments);
    va_end(arguments);
    session->message.is_problem = false;
    session->message.until = clock_seconds() + NOTICE_SECONDS;
}

void session_complain(Session *session, const Error *error) {
    session_say(session, "%s", error->message);
    session->message.is_problem = true;
    session->message.until = clock_seconds() + PROBLEM_SECONDS;
}

static bool needs_jumps(MapQuantity quantity) {
    return quantity == QUANTITY_ERROR || quantity == QUANTITY_JUMPS_MINUS_MASTER;
}

static MapQuantity side_quantity(const Session *session, bool has_jumps) {
    const Scene *scene = session_scene(session);
    if (session->held && session->held_beside && scene->plan->axis_count &&
        session->quantity != QUANTITY_MODEL &&
        session->quantity != QUANTITY_JUMPS_MINUS_MASTER) // which needs the reference for itself
        return QUANTITY_HELD;
    if (scene->plan->axis_count < 2 || session->quantity == QUANTITY_MODEL)
        return QUANTITY_NONE;
    if (view_has_panel(&scene->view, PANEL_FOURIER) && session_side_panel(session) == PANEL_FOURIER)
        return QUANTITY_FOURIER;
    if (view_has_panel(&scene->view, PANEL_RAW))
        return QUANTITY_RAW;
    return has_jumps && view_has_panel(&scene->view, PANEL_STDERR) ? QUANTITY_ERROR : QUANTITY_NONE;
}

ViewSelection session_selection(Session *session) {
    const Scene *scene = session_scene(session);
    bool has_jumps = session_has_jumps(session);
    if ((needs_jumps(session->quantity) && !has_jumps) ||
        (quantity_needs_held(session->quantity) && !session->held) ||
        (session->quantity == QUANTITY_MODEL && !scene_meets_data(scene)))
        session->quantity = QUANTITY_VALUE;
    bool with_data = session->quantity == QUANTITY_MODEL;
    session->frame = MIN(session->frame, scene->plan->axis[AXIS_Z].points - 1);
    return (ViewSelection){.scene = scene,
                           .source = source_of_scene(&session->sources, scene, session->document->stored),
                           .frame = session->frame,
                           .quantity = {session->quantity, side_quantity(session, has_jumps),
                                        with_data ? QUANTITY_DATA : QUANTITY_NONE,
                                        with_data ? QUANTITY_RESIDUAL : QUANTITY_NONE},
                           .held = session->held,
                           .held_frame = session->held_frame,
                           .threshold = {session->threshold[0], session->threshold[1]},
                           .pixels = {session->pixels[AXIS_X], session->pixels[AXIS_Y]},
                           .trajectories = session->playback.slow_trajectories,
                           .tinted = session->tinted};
}

static double expire_message(StatusMessage *message) {
    double left = message->until - clock_seconds();
    if (left <= 0)
        message->text[0] = '\0';
    return message->text[0] ? left : (double)INFINITY;
}

double session_update(Session *session) {
    session_follow_file(session);
    session_follow_opening(session);
    double wait = fmin(session_collect_exports(session), session_follow_fit(session));
    ViewSelection selection = session_selection(session);
    maps_follow(&session->maps, &selection); // playback goes by what has arrived
    wait = fmin(wait, playback_advance(session));
    selection = session_selection(session);
    wait = fmin(wait, maps_follow(&session->maps, &selection));
    if (session_shows_data(session)) // whose probe only cuts
        probe_stop(&session->probe);
    else
        wait = fmin(wait,
                    probe_follow(&session->probe, session->sources.runner, selection.scene, selection.frame));
    wait = fmin(wait, second_probe_follow(&session->second_probe, session->sources.runner, selection.scene,
                                          selection.frame));
    if (session->wants_thumbnails)
        thumbnails_follow(&session->thumbnails, &session->sources, session->painter);
    else
        feed_stop(&session->thumbnails.feed);
    return fmin(wait, expire_message(&session->message));
}

bool session_is_behind(const Session *session) {
    const ViewSelection *selection = &session->maps.selection;
    return selection->scene != session_scene(session) ||
           selection->quantity[SLOT_MAIN] != session->quantity ||
           selection->quantity[SLOT_SIDE] != side_quantity(session, session_has_jumps(session)) ||
           (session->second_probe.is_kept && !session->second_probe.probe.source) ||
           selection->pixels[AXIS_X] != session->pixels[AXIS_X] ||
           selection->pixels[AXIS_Y] != session->pixels[AXIS_Y] ||
           (session->probe.source &&
            session->probe.subject != probe_subject(&session->probe, selection->scene));
}

bool session_is_settled(const Session *session) {
    const Thumbnails *thumbnails = &session->thumbnails;
    return !session_is_behind(session) && !session_is_reading(session) && !session->fitting.task &&
           (maps_are_complete(&session->maps) || maps_problem(&session->maps)) &&
           probe_is_settled(&session->probe) && probe_is_settled(&session->second_probe.probe) &&
           (!session->wants_thumbnails || (thumbnails->item && thumbnails->finished == thumbnails->count));
}

bool session_change(Session *session, const Changes *changes, const char *gesture) {
    Error error;
    if (!document_edit(session->document, changes, gesture, &error))
        return session_complain(session, &error), false;
    if (session->message.is_problem)
        session->message.text[0] = '\0';
    return true;
}

bool session_take_scene(Session *session, const Scene *scene, const Error *why_none) {
    if (!scene)
        return session_complain(session, why_none), false;
    document_supersede(session->document, NULL, scene);
    scene_release(scene);
    if (session->message.is_problem)
        session->message.text[0] = '\0';
    return true;
}

bool session_set(Session *session, const char *format, ...) {
    g_autoptr(Changes) changes = changes_new();
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(changes, g_strdup_vprintf(format, arguments));
    va_end(arguments);
    return session_change(session, changes, NULL);
}

static uint32_t nearest_point(const Scene *scene, int axis, double value) {
    Grid grid = grid_of_scene(scene);
    uint32_t index = grid_nearest(&grid.axis[axis], value);
    grid_free(&grid);
    return index;
}

static void set_probe(Session *session, const double at[2]) {
    g_autoptr(Changes) changes = changes_new();
    change_probe(changes, session_scene(session), at);
    session_change(session, changes, "probe");
}

void session_pin_probe(Session *session, double x, double y) {
    const Scene *scene = session->maps.live_scene;
    double at[2] = {x, y};
    for (int axis = AXIS_X; axis < MIN(scene->plan->axis_count, 2); axis++)
        at[axis] = axis_value(scene->plan, axis, nearest_point(scene, axis, at[axis]));
    set_probe(session, at);
}

static void move_probe(Session *session, int moved, double value) {
    const Scene *scene = session_scene(session);
    double at[2] = {probe_coordinate(scene, AXIS_X), probe_coordinate(scene, AXIS_Y)};
    at[moved] = value;
    set_probe(session, at);
}

void session_turn_knob(Session *session, const Knob *knob, double value) {
    if (knob->axis == AXIS_Z) {
        session->frame = nearest_point(session_scene(session), AXIS_Z, value);
    } else if (knob->axis >= 0) {
        move_probe(session, knob->axis, value);
    } else {
        g_autoptr(Changes) changes = changes_new();
        changes_add(changes, "%s=%.17g", knob->path, value);
        session_change(session, changes, knob->path);
    }
}

void session_type_knob(Session *session, const Knob *knob, const char *text) {
    g_autoptr(Changes) changes = changes_new();
    changes_add(changes, "%s=%s", knob->path, text);
    if (knob->axis < 0) {
        session_change(session, changes, NULL);
        return;
    }
    double value;
    Error error;
    if (knob_read_swept(knob, session_scene(session), text, &value, &error))
        session_turn_knob(session, knob, value);
    else
        session_complain(session, &error);
}

void session_reset_axes(Session *session) {
    const Document *document = session->document;
    const Plan *plan = document->scene->plan;
    g_autoptr(Changes) changes = changes_new();
    for (int axis = AXIS_X; axis < MIN(plan->axis_count, 2) && !document->scene->data; axis++) {
        int parameter = plan->axis[axis].parameter;
        if (scene_axis_of(document->original, parameter) == axis) {
            change_axis_like(changes, axis, document->original, axis);
        } else {
            Range travel = parameter_travel(document->scene, document->original, parameter);
            changes_add(changes, "sweep.%s.scale=%s", axis_key(axis), travel.logarithmic ? "log" : "linear");
            changes_add(changes, "sweep.%s.from=%.17g", axis_key(axis), travel.from);
            changes_add(changes, "sweep.%s.to=%.17g", axis_key(axis), travel.to);
        }
    }
    session_change(session, changes, NULL);
}

void session_show(Session *session, MapQuantity quantity) {
    if (quantity_needs_held(quantity) && !session->held)
        return;
    if (needs_jumps(quantity) && !session_has_jumps(session)) {
        if (!session_set(session, "solver.method=jumps"))
            return;
        session_say(session, "This view needs trajectories, so the solver is now quantum jumps");
    }
    session->quantity = quantity;
}

Panel session_side_panel(const Session *session) {
    const Scene *scene = session_scene(session);
    Panel panel = scene->plan->axis_count > 1 ? PANEL_FOURIER : PANEL_MAP;
    for (int i = 0; i < scene->step_count && panel != PANEL_MAP; i++)
        if (scene->step[i].op == STEP_FOURIER || scene->step[i].op == STEP_CUT)
            return PANEL_RAW;
    return panel;
}

void session_toggle_side(Session *session) {
    const Scene *scene = session_scene(session);
    Panel panel = session_side_panel(session);
    if (panel == PANEL_MAP || session_shows_data(session))
        return;
    bool shown = !view_has_panel(&scene->view, panel);
    Grid grid;
    Error error;
    if (shown && panel == PANEL_FOURIER) {
        if (!quantity_grid(scene, QUANTITY_FOURIER, &grid, &error)) {
            session_complain(session, &error);
            return;
        }
        grid_free(&grid);
    }
    g_autoptr(Changes) changes = changes_new();
    change_panels(changes, scene, PANEL_BIT(panel), shown ? PANEL_BIT(panel) : 0);
    session_change(session, changes, NULL);
}

void session_toggle_hold(Session *session) {
    if (session->held) {
        g_clear_pointer(&session->held, scene_release);
        session->held_beside = false;
        return;
    }
    session->held = scene_retain(session_scene(session));
    session->held_frame = session->frame;
    session->quantity = QUANTITY_VALUE;
    Range values = session_value_range(session);
    session->threshold[0] = session->threshold[1] = knob_value_at(&(Knob){.range = values}, 0.5);
    session_say(session, "Held. Now change something, and press 4, 5, 6 or 7 to compare the two");
}

void session_toggle_held_beside(Session *session) {
    if (!session->held) {
        session_toggle_hold(session);
        session_say(session, "Held, beside the live map. Now change something");
    }
    session->held_beside ^= true;
}

void session_toggle_second_probe(Session *session) {
    if (session->second_probe.is_kept) {
        second_probe_drop(&session->second_probe);
    } else if (session_scene(session)->view.probe_count) {
        second_probe_keep(&session->second_probe, session_scene(session));
        session->probe.chosen = PROBE_MOTION;
        session_say(session, "This probe stays here. Click elsewhere to compare two points");
    } else {
        session_say(session, "Click on the map first, to pin a probe");
    }
}

Range session_value_range(const Session *session) {
    if (session_shows_data(session) && session->quantity == QUANTITY_MODEL)
        return data_colours(session, SLOT_DATA).range;
    const Snapshot *live = session->maps.live.snapshot;
    Extent extent = live ? picture_of_snapshot(live, QUANTITY_VALUE).extent : (Extent){0, 1, 1};
    Bounds bounds = {extent.low, extent.high, extent.lowest_positive};
    return color_scale_of_view(&session_scene(session)->view, bounds).range;
}
