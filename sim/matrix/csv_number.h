// A cell as a number, with either decimal mark and with or without marks between thousands.
#pragma once

#include "sim/matrix/csv_text.h"

typedef struct {
    bool is_number;
    bool is_integer;    // only digits, after any sign
    char decimal;       // the decimal mark that the cell's form demands, or 0
    char doubtful_mark; // the mark in such as 1,234 or 1.234, which can be read both ways; or 0
} NumberForm;

NumberForm number_form(TextSlice cell);

// Both take a cell whose form suits them, and fail where the number is too large for the type.
bool number_to_integer(TextSlice cell, int64_t *value);
bool number_to_double(TextSlice cell, char decimal, double *value);

// What people, instruments and spreadsheets' failed formulas write for a number that is missing.
bool marks_missing_number(TextSlice cell);
