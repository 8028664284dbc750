// A result beside its scene's measured data, and both in an .npz file.
#pragma once

#include "sim/fit/linear_terms.h"
#include "sim/result/archive.h"
#include "sim/result/result.h"

// Whether the scene has data, and its `process` leaves the values at the data's points.
bool scene_meets_data(const Scene *scene);

// Each array has the data's points and units, and is projected for complex data.
typedef struct {
    double *data;
    double *model, *residual; // as in linear_terms.h; NULL unless the scene meets its data
    LinearTerms terms;
} Agreement;

// For a result whose scene has data. It needs agreement_free even if this fails.
bool agreement_find(const Result *result, Agreement *agreement, Error *error);
void agreement_free(Agreement *agreement);

// Adds `data`, `model`, `residual`, any `covariance`, and what `info` says of them.
void contents_add_data(Contents *contents, const Result *result, const Agreement *agreement);
// The archive's scene, with the data that the archive keeps. No other file is opened.
const Scene *archive_scene_with_data(const Archive *archive, Error *error);
bool archive_read_covariance(const Archive *archive, Result *result, Error *error);
