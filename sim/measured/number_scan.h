// Text to a double, several times faster than by strtod, and as exact.
#pragma once

#include "kernels/portable.h"

BEGIN_C

// Returns the end of the number that the text starts with, or NULL where there is none or it is out of range.
const char *number_scan(const char *start, const char *end, double *number);

END_C
