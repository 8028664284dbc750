// A plan for any list of points, made as a rule without reading the scene again.
#pragma once

#include "sim/scene/scene.h"

typedef struct {
    int parameter;
    const double *values;
    size_t count; // 1 for a value that all the points share
} ParameterValues;

// The scene must have no axes, and a number for each of these parameters: scene_at_point makes such a one.
// The points lie along x, and where there is only one the plan has no axis. Ranges are checked, but not the
// solver's limits (plan_check_limits). For free().
Plan *plan_of_points(const Scene *scene, const ParameterValues *given, int count, Error *error);
