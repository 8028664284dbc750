// What moves by itself: a slider going to and fro, slow motion, and the probe's time.
#pragma once

#include "app/window/state/session.h"

// Returns the seconds until the next move, or infinity.
double playback_advance(Session *session);

bool playback_plays_knob(const Session *session, const Knob *knob);
void playback_toggle_knob(Session *session, const Knob *knob);
void playback_toggle_slow_motion(Session *session);
void playback_toggle_motion(Session *session);
// Those of the scene, or in slow motion those of the map on the screen.
uint32_t playback_trajectories(const Session *session);
