// Matrices as spreadsheets and instruments save them in text.
#pragma once

#include <glib.h>

#include "sim/result/npy.h"

typedef struct {
    char decimal; // '.' or ',', or 0 to work it out
    bool labels;  // the first row and the first column are labels
} CsvOptions;

enum { CSV_HEADER_LINES = 2 };

typedef struct {
    Array array; // rows × columns, of int64 where every cell is written as an integer and otherwise float64
    // The cells of the lines above the numbers (names, units), nearest first. NULL for one of another width.
    char **header[CSV_HEADER_LINES];
    // The first and last line, from 1, that was passed over as a title although it may be meant as a row; or
    // 0.
    size_t doubtful_line, last_doubtful_line;
} CsvMatrix;

// A file that is ragged or ambiguous fails with STATUS_BAD_INPUT, and the message gives the line.
bool csv_parse(const char *bytes, size_t size, CsvOptions options, CsvMatrix *matrix, Error *error);
void csv_clear(CsvMatrix *matrix);
