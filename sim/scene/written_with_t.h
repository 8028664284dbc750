// A periodic drive that a model writes with t, as in cos(frequency*t).
#pragma once

#include "sim/scene/document.h"

// Sets the model's `repeats_in_time` where its expressions provably repeat with theta, whatever the
// parameters are. Warns where they repeat only at the scene's values. Needs the plan's SECTION_MODEL.
bool notice_periodic_drive(SceneDocument *document, Error *error);
