// The pointer on a map or a curve: pan, zoom, the probe and the read-out.
#pragma once

#include "app/window/panels/panels.h"

// What is in view along an axis of a slot.
Range visible_range(const Desk *desk, int slot, int axis);

// Acts on the pointer within the slot's chart, which is already laid out, and shows the read-out.
void navigate(Desk *desk, int slot);
