// `process` on the processors, for values that are already in the host's memory.
#pragma once

#include "sim/process/process.h"
#include "sim/result/result.h"

// One frame, as processor_run does it.
bool process_frame_here(Steps steps, const Grid *grid, const double *values, double *processed, Error *error);

// Puts the result under a scene with the same plan, and processes the raw values again if its steps differ.
// On failure the result is as it was. *warning is set to NULL or to text for the user, for g_free.
bool result_adopt_scene(Result **result, const Scene *scene, char **warning, const Cancel *cancel,
                        Error *error);
