// The measured data and the covariance that an .npz file keeps.
#pragma once

#include "sim/fit/agreement.h"
#include "sim/result/archive.h"
#include "sim/result/result.h"

// The archive's scene, with the data that the archive keeps. No other file is opened.
const Scene *archive_scene_with_data(const Archive *archive, Error *error);
bool archive_read_covariance(const Archive *archive, Result *result, Error *error);
