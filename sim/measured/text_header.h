// The names and units of a text file's columns.
#pragma once

#include "sim/matrix/csv_text.h"
#include "sim/measured/table.h"

// From the text above the numbers: a row of names with any row of units, a comment with them, or QTLab's
// blocks. `skipped` empty columns stand before the table's first.
void text_header_read(TextSlice above, char separator, size_t skipped, NumberTable *table);
// From the corner of a matrix, such as "time (ns) \ flux".
void text_corner_read(TextSlice corner, NumberTable *table);
