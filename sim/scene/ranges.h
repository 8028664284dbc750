// The ranges of the parameters, which must hold at every point.
#pragma once

#include "kernels/sweep.h"
#include "sim/scene/scene.h"
#include "sim/text/phrase.h"

// In both, the plan is the scene's own or one of points that was made from it.

// Checks the derived parameters, and the limits on t2 and on the duration, which join two parameters.
bool check_ranges(const Scene *scene, const Plan *plan, Error *error);
// Such as " where gate = 2, power = -3"; empty with no axes.
Phrase point_phrase(const Scene *scene, const Plan *plan, PointIndex at);
