// Results and traces as text, with numbers that read back exactly.
#pragma once

#include <stdio.h>

#include "kernels/trace.h"
#include "sim/result/result.h"

typedef enum {
    TABLE_CSV,     // commas and a header
    TABLE_GNUPLOT, // spaces, no header, no z, a blank line after each row and another between frames
} TableForm;

// `name` stands for the stream in messages.
bool table_write_result(FILE *stream, const char *name, TableForm form, const Result *result,
                        const char *value_name, const Cancel *cancel, Error *error);
bool table_write_trace(FILE *stream, const char *name, TableForm form, const Trace *trace,
                       const Cancel *cancel, Error *error);
