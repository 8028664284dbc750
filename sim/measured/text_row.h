// One line of a measured text file as numbers.
#pragma once

#include "sim/matrix/csv_text.h"

typedef enum { CELL_MISSING, CELL_NUMBER, CELL_COMPLEX, CELL_TEXT } CellKind;

CellKind cell_kind(TextSlice cell);
// Of a number or a complex one such as (1+2j). False where it is too large.
bool cell_read(TextSlice cell, char decimal, double *real, double *imaginary);

// As csv_split, but without a remark at the line's end.
void row_split(TextSlice line, char separator, GArray *cells);

// The quick way, for a line of just `count` plain numbers. False for any other.
bool row_read_plain(TextSlice line, char separator, char decimal, double *numbers, size_t count);
