// Numbers for labels, with true minus signs and powers of ten, in the notation of text.h.
#pragma once

typedef struct {
    char text[64];
} Numeral;

// Rounded to the digit worth 10^last_digit. Numbers as large or small as `magnitude` are written out, or else
// all take its power of ten, so that a row of them looks alike.
Numeral numeral_in_row(double value, int last_digit, double magnitude);
// With at most this many significant digits, and no zeros at the end.
Numeral numeral_of(double value, int digits);
Numeral numeral_power(int exponent);

// floor(log10 |value|), taking what is within rounding of a power of ten to be that power. 0 for 0.
int decade_of(double value);
