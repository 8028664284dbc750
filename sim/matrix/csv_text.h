// The lines and cells of a table in text.
#pragma once

#include <glib.h>

#include "kernels/error.h"
#include "sim/text/phrase.h"

typedef struct {
    const char *start, *end;
} TextSlice;

typedef struct {
    TextSlice text;
    size_t number; // from 1
} CsvLine;

// The text with no byte-order mark, in ASCII where the numbers are, and with a zero byte only at its end.
// For g_free.
char *csv_decode(const char *bytes, size_t size, Error *error);

// The CsvLines that are not blank or comments. *separator is the one that a "sep=" line names, or 0.
GArray *csv_lines(const char *text, char *separator);

// Fills `cells` with a TextSlice each, without quotes or padding, and without the empty cells at the line's
// end. A space as the separator stands for any run of blanks.
void csv_split(TextSlice line, char separator, GArray *cells);

// The separator that the lines of numbers use.
char csv_find_separator(const GArray *lines, bool decimal_comma);

// For a message: in quotes, and cut short where it is long.
Phrase quote_cell(TextSlice cell);

static inline size_t span_length(TextSlice span) {
    return (size_t)(span.end - span.start);
}
