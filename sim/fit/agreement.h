// A scene's values beside its measured data.
#pragma once

#include "sim/evaluator/contents.h"
#include "sim/fit/linear_terms.h"
#include "sim/scene/scene.h"

// Whether the scene has data, and its `process` leaves the values at the data's points.
bool scene_meets_data(const Scene *scene);

// Each array has the data's points and units, and is projected for complex data.
typedef struct {
    double *data;
    double *model, *residual; // as in linear_terms.h; NULL unless the scene meets its data
    LinearTerms terms;
} Agreement;

// For a scene with data, and its values after `process`. It needs agreement_free even if this fails.
bool agreement_find(const Scene *scene, const double *shown, Agreement *agreement, Error *error);
void agreement_free(Agreement *agreement);

// Adds `data`, `model`, `residual`, any `covariance`, and what `info` says of them.
void contents_add_data(Contents *contents, const Scene *scene, const Agreement *agreement,
                       double *covariance);
