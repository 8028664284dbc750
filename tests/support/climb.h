// Changes a scene's numbers to make its error as large as it can, as the guide sees it.
#pragma once

#include <glib.h>

#include "tests/support/misses.h"

typedef enum { OVER_TOLERANCE, OVER_ESTIMATE } Goal;

// The error over the goal's bound. A scene that owns up to missing its tolerance has no height over that.
double height_of(const Attempt *attempt, Goal goal);

// Takes the start, cuts it down to its worst row or its worst point, and returns the highest of about
// `attempts` variations. The estimate is a tile's largest, so one point alone tests it most sharply.
Attempt climb(Device *device, Attempt start, Goal goal, bool one_point, int attempts, GRand *random);
