// What colour scales and read-outs need to know of an array of doubles in a device's memory.
#pragma once

#include "kernels/device.h"

BEGIN_C

// NaN is left out. Where no number qualifies, `high` is −infinity and the others are +infinity.
typedef struct {
    double low, high, lowest_positive;
} Extent;

// Both are done on return.
bool extent_find(Device *device, const double *numbers, size_t count, Extent *extent, Error *error);
// Copies `count` numbers, `stride` apart, to the host's memory.
bool numbers_read(Device *device, const double *from, size_t count, size_t stride, double *to, Error *error);

END_C
