// The live map against another, its reference: the arithmetic, and the comparison as a result of its own.
#pragma once

#include "app/window/state/selection.h"

// The arrays hold `count` numbers in the device's memory. `spare` may be the reference, which is then lost.
bool compare_maps(Device *device, MapQuantity quantity, const double threshold[2], size_t count,
                  const double *live, const double *reference, double *out, double *spare, Error *error);

// Gives the selection's scene the comparison's label and colours, and notes that say where the values come
// from.
void comparison_describe(const ViewSelection *selection, Changes *changes);

// Fills a frame of `compared`, whose scene has the same plan and `process` as the live result's.
bool comparison_fill(const ViewSelection *selection, const Result *live, const Snapshot *reference,
                     uint32_t frame, Result *compared, Error *error);
