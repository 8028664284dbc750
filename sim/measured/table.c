#include "sim/measured/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/measured/column.h"
#include "sim/text/phrase.h"

enum { MOST_COLUMNS_LAID_AS_ROWS = 8 };

void number_table_free(void *item) {
    NumberTable *table = item;
    for (size_t i = 0; table->heading && i < table->columns; i++) {
        g_free(table->heading[i].name);
        g_free(table->heading[i].label);
        g_free(table->heading[i].unit);
    }
    g_free(table->heading);
    free(table->real);
    free(table->imaginary);
    g_free(table);
}

// A rectangle of a table's cells.
typedef struct {
    const NumberTable *table;
    size_t row, column, rows, columns;
} Block;

static size_t cell_of(const Block *block, size_t row, size_t column) {
    return (block->row + row) * block->table->columns + block->column + column;
}

static bool load_block(const Variable *variable, double *real, double *imaginary, Error *error) {
    (void)error;
    const Block *block = variable->source;
    for (size_t row = 0, i = 0; row < block->rows; row++) {
        for (size_t column = 0; column < block->columns; column++, i++) {
            real[i] = block->table->real[cell_of(block, row, column)];
            if (imaginary)
                imaginary[i] = block->table->imaginary[cell_of(block, row, column)];
        }
    }
    return true;
}

static Variable *add_block(Holdings *holdings, Block block, const Heading *heading, const char *fallback) {
    Variable *variable = holdings_add(holdings, heading && heading->name ? heading->name : fallback, 2,
                                      (size_t[]){block.rows, block.columns});
    variable->load = load_block;
    variable->source = holdings_keep(holdings, g_memdup2(&block, sizeof block), g_free);
    for (size_t i = 0; block.table->imaginary && i < block.rows * block.columns && !variable->is_complex; i++)
        variable->is_complex =
            block.table->imaginary[cell_of(&block, i / block.columns, i % block.columns)] != 0;
    if (heading) {
        variable->label = g_strdup(heading->label);
        variable->unit = g_strdup(heading->unit);
        variable->role = heading->role;
    }
    return variable;
}

static void add_matrix_with_axes(Holdings *holdings, const NumberTable *table) {
    size_t rows = table->rows - 1, columns = table->columns - 1;
    Variable *x = add_block(holdings, (Block){table, 0, 1, 1, columns}, &table->heading[1], "x");
    Variable *y = add_block(holdings, (Block){table, 1, 0, rows, 1}, &table->heading[0], "y");
    Variable *value = add_block(holdings, (Block){table, 1, 1, rows, columns}, NULL, "value");
    x->role = y->role = ROLE_AXIS;
    value->dimension[0] = g_strdup(y->name);
    value->dimension[1] = g_strdup(x->name);
}

static bool is_evenly_spaced(const double *numbers, size_t count) {
    double step = (numbers[count - 1] - numbers[0]) / (double)(count - 1);
    for (size_t i = 1; i < count; i++)
        if (!(fabs(numbers[i] - numbers[i - 1] - step) <= 0.05 * fabs(step)))
            return false;
    return true;
}

// gnuplot has the number of columns in the corner, and others 0 or NaN.
static bool seems_to_have_axes(const NumberTable *table) {
    const double *corner = table->real;
    size_t count = table->columns - 1;
    if (count < 2 || table->rows < 3 || !numbers_are_monotonic(corner + 1, count, 1) ||
        !numbers_are_monotonic(corner + table->columns, table->rows - 1, table->columns))
        return false;
    if (isnan(*corner))
        return true;
    bool is_marked = *corner == 0 || *corner == (double)count, is_even = is_evenly_spaced(corner + 1, count);
    // In a curve's table or a smooth bare matrix, the corner carries on the first column or row.
    bool carries_on = numbers_are_monotonic(corner, table->rows, table->columns);
    return count >= 3 && is_marked && is_even ? true
           : count >= 6                       ? is_marked || (is_even && !is_evenly_spaced(corner, count + 1))
                                              : count >= 3 && !carries_on && (is_marked || is_even);
}

static void add_columns(Holdings *holdings, const NumberTable *table) {
    for (size_t i = 0; i < MIN(table->columns, MAX_VARIABLES); i++) {
        Variable *variable = add_block(holdings, (Block){table, 0, i, table->rows, 1}, &table->heading[i],
                                       phrase("%zu", i + 1).text);
        variable->column = i + 1;
        if (table->heading[i].is_text)
            variable->refusal = g_strdup("it holds text");
    }
}

void holdings_add_table(Holdings *holdings, NumberTable *table, bool by_columns) {
    holdings_keep(holdings, table, number_table_free);
    bool is_open = !table->has_names && !by_columns;
    if (!table->has_axes && is_open && seems_to_have_axes(table)) {
        table->has_axes = true;
        holdings_notice(holdings, "the first row and the first column are taken as the axes");
    }
    if (table->has_axes) {
        add_matrix_with_axes(holdings, table);
        return;
    }
    bool is_wide = is_open && table->columns > MOST_UNNAMED_COLUMNS;
    if (!is_wide)
        add_columns(holdings, table);
    // A long list of three columns that make no grid is no matrix either.
    if (is_open && (table->columns > 3 || table->rows <= 16))
        add_block(holdings, (Block){table, 0, 0, table->rows, table->columns}, NULL, "matrix")->role =
            is_wide ? ROLE_VALUE : ROLE_SPARE;
}

static Variable *find_lone_matrix(const Holdings *holdings) {
    Variable *largest = NULL;
    EACH_VARIABLE (variable, holdings) {
        if (!variable->refusal && (!largest || variable_count(variable) > variable_count(largest)))
            largest = variable;
    }
    if (!largest || largest->rank != 2 || largest->is_complex || largest->dimension[0])
        return NULL;
    EACH_VARIABLE (variable, holdings) {
        size_t count = variable_count(variable);
        if (variable != largest &&
            (count == largest->shape[0] || count == largest->shape[1] || count == variable_count(largest)))
            return NULL;
    }
    return largest;
}

bool holdings_open_lone_matrix(Holdings *holdings, bool by_columns, Error *error) {
    Variable *matrix = find_lone_matrix(holdings);
    if (!matrix || !variable_load(matrix, error))
        return !matrix;
    size_t rows = matrix->shape[0], columns = matrix->shape[1];
    bool laid_as_rows = rows <= MOST_COLUMNS_LAID_AS_ROWS && columns > 2 * rows;
    NumberTable whole = {.rows = rows, .columns = columns, .real = matrix->real};
    bool has_axes = !by_columns && seems_to_have_axes(&whole);
    if (!has_axes && !laid_as_rows && !by_columns && columns > MOST_UNNAMED_COLUMNS)
        return true;
    NumberTable *table = g_memdup2(&whole, sizeof whole);
    if (!(table->real = malloc(rows * columns * sizeof(double))))
        return g_free(table), error_out_of_memory(error);
    if (laid_as_rows && !has_axes) {
        *table = (NumberTable){.rows = columns, .columns = rows, .real = table->real};
        array_from_fortran_order(&(Array){.type = NUMBER_FLOAT64, .rank = 2, .shape = {columns, rows}},
                                 matrix->real, table->real);
    } else {
        memcpy(table->real, matrix->real, rows * columns * sizeof(double));
    }
    table->heading = g_new0(Heading, table->columns);
    matrix->role = ROLE_SPARE;
    holdings_add_table(holdings, table, !has_axes);
    holdings_tidy(holdings);
    return true;
}
