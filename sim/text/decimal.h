// Doubles as text, in the fewest digits that read back exactly, whatever the locale.
#pragma once

#include <stddef.h>

enum { DECIMAL_SIZE = 32 };

// Writes such as 3, -0.25, 1e-07, 1.5e+300, nan or -inf, then a zero byte. Returns the length.
size_t decimal_format(double value, char text[DECIMAL_SIZE]);

// The number that the text starts with, as strtod reads it in the C locale.
double decimal_read(const char *text);
