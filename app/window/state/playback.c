#include "app/window/state/playback.h"

#include <math.h>
#include <string.h>

#include "kernels/clock.h"
#include "kernels/model/levels.h"

static const double FRAME_SECONDS = 1.0 / 60;
static const double TO_AND_FRO_SECONDS = 14;
// A playing slider waits this long at most for its map, so that a slow machine shows fewer, finer pictures.
static const double KNOB_PATIENCE_SECONDS = 0.15;
static const double SLOW_STAGE_SECONDS = 2;
static const uint32_t SLOW_LAST_STAGE = 1000;

static double advance_knob(Session *session, double now) {
    Playback *playback = &session->playback;
    double elapsed = now - playback->knob_moved_at;
    double pause = maps_are_complete(&session->maps) ? FRAME_SECONDS : KNOB_PATIENCE_SECONDS;
    if (elapsed < pause)
        return pause - elapsed;
    playback->knob_phase += TWO_PI * fmin(elapsed, 2 * KNOB_PATIENCE_SECONDS) / TO_AND_FRO_SECONDS;
    playback->knob_moved_at = now;
    const Scene *scene = session_scene(session);
    int parameter = scene_find_parameter(scene, playback->knob.path);
    if (parameter >= 0 && scene_axis_of(scene, parameter) != playback->knob.axis)
        playback->knob_plays = false; // it has been put on an axis, or taken off one
    else
        session_turn_knob(session, &playback->knob,
                          knob_value_at(&playback->knob, (1 - cos(playback->knob_phase)) / 2));
    return FRAME_SECONDS;
}

// What the scene has that trajectories cannot follow, with the way out; or NULL.
static const char *without_trajectories(const Plan *plan) {
    return plan_has_spectra(plan)       ? "a bath with a spectrum has none"
           : plan->mode == MODE_STEADY  ? "a steady state has none; choose the mode \"mean\""
           : plan->mode == MODE_FLOQUET ? "a Floquet mode has none; choose the mode \"mean\""
                                        : NULL;
}

static double advance_slow_motion(Session *session, double now) {
    Playback *playback = &session->playback;
    const Plan *plan = session_scene(session)->plan;
    // Slow motion overrides the solver and the trajectories, so it gives way to whoever changes them.
    if (without_trajectories(plan) || plan->method != playback->slow_over_method ||
        plan->trajectories != playback->slow_over_trajectories)
        playback->slow_trajectories = 0;
    if (playback->slow_trajectories == SLOW_LAST_STAGE || !maps_are_complete(&session->maps) ||
        session->maps.selection.trajectories != playback->slow_trajectories || !playback->slow_trajectories)
        return INFINITY;
    if (playback->slow_complete_at == 0)
        playback->slow_complete_at = now;
    double left = playback->slow_complete_at + SLOW_STAGE_SECONDS - now;
    if (left > 0)
        return left;
    playback->slow_trajectories *= 10;
    playback->slow_complete_at = 0;
    return INFINITY;
}

static double advance_motion(Session *session, double now) {
    Playback *playback = &session->playback;
    const Motion *motion = probe_motion(&session->probe);
    playback->motion_plays = scene_has_probe(session_scene(session)) &&
                             probe_subject(&session->probe, session_scene(session)) == PROBE_MOTION;
    if (motion) {
        double seconds = motion_playing_seconds(motion);
        playback->moment = fmod(playback->moment + (now - playback->moment_moved_at) / seconds, 1);
    }
    playback->moment_moved_at = now;
    return FRAME_SECONDS;
}

double playback_advance(Session *session) {
    const Playback *playback = &session->playback;
    double now = clock_seconds(), wait = INFINITY;
    if (playback->knob_plays)
        wait = advance_knob(session, now);
    if (playback->slow_trajectories)
        wait = fmin(wait, advance_slow_motion(session, now));
    if (playback->motion_plays)
        wait = fmin(wait, advance_motion(session, now));
    return wait;
}

bool playback_plays_knob(const Session *session, const Knob *knob) {
    return session->playback.knob_plays && strcmp(session->playback.knob.path, knob->path) == 0;
}

void playback_toggle_knob(Session *session, const Knob *knob) {
    Playback *playback = &session->playback;
    playback->knob_plays = !playback_plays_knob(session, knob);
    playback->knob = *knob;
    playback->knob.help = NULL; // the scene that owns it may go
    double fraction = range_fraction(knob->range, knob->value);
    playback->knob_phase = acos(1 - 2 * (fraction > 0 ? fmin(fraction, 1) : 0));
    playback->knob_moved_at = clock_seconds();
}

void playback_toggle_slow_motion(Session *session) {
    Playback *playback = &session->playback;
    const Plan *plan = session_scene(session)->plan;
    if (without_trajectories(plan)) {
        Error error;
        error_set(&error, STATUS_BAD_INPUT, "slow motion follows trajectories, and %s",
                  without_trajectories(plan));
        session_complain(session, &error);
        return;
    }
    playback->slow_trajectories = !playback->slow_trajectories;
    playback->slow_complete_at = 0;
    playback->slow_over_method = plan->method;
    playback->slow_over_trajectories = plan->trajectories;
}

void playback_toggle_motion(Session *session) {
    Playback *playback = &session->playback;
    playback->motion_plays = !playback->motion_plays;
    playback->moment_moved_at = clock_seconds();
    if (playback->moment >= 1)
        playback->moment = 0;
}

uint32_t playback_trajectories(const Session *session) {
    const Snapshot *live = session->maps.slot[SLOT_MAIN].now.recipe.live;
    if (!session->playback.slow_trajectories)
        return session_scene(session)->plan->trajectories;
    return live && plan_samples(live->scene->plan) ? live->trajectories : session->playback.slow_trajectories;
}
