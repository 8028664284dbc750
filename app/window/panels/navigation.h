// The pointer on a map or a curve: pan, zoom, the probe and the read-out.
#pragma once

#include "app/window/panels/panels.h"

// What is in view along an axis of a slot.
Range visible_range(const Desk *desk, int slot, int axis);

// Acts on the pointer within the slot's chart, which is already laid out, and shows the read-out.
void navigate(Desk *desk, int slot);

// Where a slot is probed, if it is: at the scene's probe on the sweep's axes, and at its own cuts on others.
bool probe_on_slot(const Desk *desk, int slot, double at[2]);
void pin_on_slot(Desk *desk, int slot, const double at[2]);
// Drops the cuts on other axes than the sweep's, and says whether any were shown.
bool forget_cuts(Desk *desk);
// The position and the value there: in a row, or in one that it takes off the top of a plot's place.
void probe_reading(Desk *desk, int slot, Rect row);
void probe_caption(Desk *desk, int slot, Rect *place);
