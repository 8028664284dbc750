#pragma once

#include <stddef.h>

// Of one number or more, none of them NaN, which it reorders. Of an even count, the upper of the middle two.
double median(double *numbers, size_t count);
