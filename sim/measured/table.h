// Rows of numbers as variables: a column each, or a matrix with its axes in the first row and column.
#pragma once

#include "sim/measured/holdings.h"

enum { MOST_UNNAMED_COLUMNS = 32 }; // beyond which a table is taken to be a matrix

typedef struct {
    char *name, *label, *unit; // for g_free, or NULL
    Role role;
    bool is_text;
} Heading;

typedef struct {
    size_t rows, columns;
    double *real, *imaginary; // row by row, for free(); the second may be NULL
    Heading *heading;         // of each column, for g_free
    bool has_names;
    bool has_axes; // the first row and column are a matrix's axes, which the first two headings name: y, then
                   // x
} NumberTable;

void number_table_free(void *item);

// Takes the table. One with no names is judged by its numbers, unless the user has asked for columns.
void holdings_add_table(Holdings *holdings, NumberTable *table, bool by_columns);
// Where the file's largest array is a matrix with nothing beside it that fits, opens it as such a table.
bool holdings_open_lone_matrix(Holdings *holdings, bool by_columns, Error *error);
