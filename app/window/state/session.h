// Everything that the window knows, apart from how it is drawn: the open scenes, what is wanted of the
// present one, and the work that follows from that.
#pragma once

#include <stdatomic.h>

#include "app/window/state/document.h"
#include "app/window/state/export_task.h"
#include "app/window/state/fit_task.h"
#include "app/window/state/maps.h"
#include "app/window/state/opening.h"
#include "app/window/state/second_probe.h"
#include "app/window/state/thumbnails.h"
#include "app/window/state/watch.h"
#include "kernels/traits.h"
#include "render/controls/changes.h"
#include "render/controls/knob.h"

typedef struct {
    char text[1200]; // empty for none
    bool is_problem;
    double until; // by clock_seconds
} StatusMessage;

// What moves by itself.
typedef struct {
    bool knob_plays;
    Knob knob;
    double knob_phase, knob_moved_at;
    uint32_t slow_trajectories; // 0 unless slow motion is on
    double slow_complete_at;    // 0 until this stage is on the screen
    Method slow_over_method;    // the scene's own when slow motion began
    uint32_t slow_over_trajectories;
    bool motion_plays;
    double moment, moment_moved_at; // where the probe's panels are in time, from 0 to 1
} Playback;

// All zero while no fit runs.
typedef struct {
    FitTask *task;
    Document *document;
    const Scene *start, *shown; // the document's when the fit began, and with the last values that it gave
    int shown_improvements;
    double shown_at;
} RunningFit;

typedef struct {
    Sources sources;
    MapPainter *painter;
    void (*wake)(void *context); // may be called from any thread
    void *wake_context;

    GPtrArray *documents; // each keeps its changes while another is shown
    Document *document;
    Watch *watch;
    atomic_bool file_touched;
    const Scene *newer_on_disk; // waits for the user's word, since the document has changes of its own

    MapQuantity quantity; // of the main map
    uint32_t frame;
    const Scene *held;
    uint32_t held_frame;
    bool held_beside; // the live map
    double threshold[2];
    uint32_t pixels[2];
    bool tinted;
    bool wants_thumbnails;

    Maps maps;
    Probe probe;
    SecondProbe second_probe;
    Thumbnails thumbnails;
    GPtrArray *exports;
    Opening opening;
    RunningFit fitting;
    Playback playback;
    StatusMessage message;
} Session;

// Takes the documents over, and shows one. The fields down to `wake_context` are already set.
void session_init(Session *session, GPtrArray *documents, unsigned first);
void session_destroy(Session *session);

// Also drops what the present scene no longer allows. Nothing is retained.
ViewSelection session_selection(Session *session);
// Starts, replaces and collects work. Never waits. Returns the seconds after which it must be called again
// even if nothing happens, or infinity.
double session_update(Session *session);
// Whether the scene or the plot's size has changed since then.
bool session_is_behind(const Session *session);
// Whether all that is wanted has been computed, or never will be.
bool session_is_settled(const Session *session);

static inline const Scene *session_scene(const Session *session) {
    return session->document->scene;
}

// Whether a measured file is being read, to be opened or for a reload.
static inline bool session_is_reading(const Session *session) {
    return session->opening.job || session->document->reload;
}

// Whether the map comes from trajectories: by the scene's solver, or in slow motion.
static inline bool session_has_jumps(const Session *session) {
    return plan_samples(session_scene(session)->plan) || session->playback.slow_trajectories;
}

// Whether the data and the residual stand beside the theory.
static inline bool session_shows_data(const Session *session) {
    return session->maps.selection.quantity[SLOT_MAIN] == QUANTITY_MODEL;
}

void session_say(Session *session, const char *format, ...) __attribute__((format(printf, 2, 3)));
void session_complain(Session *session, const Error *error);

// These complain where the scene would not be valid, and leave it as it is. `gesture` is document_edit's.
bool session_change(Session *session, const Changes *changes, const char *gesture);
// The same for a scene that is already made, which it takes over, or for NULL and the reason.
bool session_take_scene(Session *session, const Scene *scene, const Error *why_none);
bool session_set(Session *session, const char *format, ...) __attribute__((format(printf, 2, 3)));
void session_turn_knob(Session *session, const Knob *knob, double value);
// The text may have a unit.
void session_type_knob(Session *session, const Knob *knob, const char *text);
// At the nearest point of the map.
void session_pin_probe(Session *session, double x, double y);
void session_reset_axes(Session *session);

// Changes to quantum jumps first where the quantity needs them.
void session_show(Session *session, MapQuantity quantity);
// What may stand beside the map: its transform, or the raw map where the scene is itself a transform or
// a cut. PANEL_MAP where the scene has no map.
Panel session_side_panel(const Session *session);
void session_toggle_side(Session *session);
void session_toggle_hold(Session *session);
// Holds the map first, if none is held.
void session_toggle_held_beside(Session *session);
void session_toggle_second_probe(Session *session);
// The colour range of the plain value, whatever is shown.
Range session_value_range(const Session *session);
