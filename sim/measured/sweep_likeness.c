#include "sim/matrix/numbers.h"
#include "sim/measured/loops.h"
#include "sim/measured/measured_file.h"

enum { MOST_COLUMNS = 32, COLUMNS_TRIED = 4, FEWEST_ROWS = 6, ROWS_SAMPLED = 1 << 16 };

// Stricter than the reader, since small matrices of whole numbers make small grids by chance.
static bool has_loops(Column *columns, size_t count) {
    Column *candidates[COLUMNS_TRIED], *inner, *outer;
    for (size_t i = 0; i < count; i++)
        candidates[i] = &columns[i];
    if (!loops_find(candidates, count, NULL, &inner, &outer))
        return false;
    return inner->levels > 2 && column_movement(outer).changes < outer->levels &&
           2 * inner->levels * outer->levels > inner->points;
}

bool looks_like_sweep(const Array *matrix) {
    if (matrix->rank != 2 || matrix->shape[1] < 3 || matrix->shape[1] > MOST_COLUMNS ||
        matrix->shape[0] < FEWEST_ROWS)
        return false;
    size_t rows = MIN(matrix->shape[0], ROWS_SAMPLED), count = MIN(matrix->shape[1], COLUMNS_TRIED);
    g_autofree double *numbers = g_new(double, rows *count);
    Variable variables[COLUMNS_TRIED];
    Column columns[COLUMNS_TRIED];
    for (size_t i = 0; i < count; i++) {
        variables[i] = (Variable){.real = numbers + i * rows};
        columns[i] = (Column){.variable = &variables[i], .points = rows, .stride = 1, .length = rows};
        for (size_t row = 0; row < rows; row++)
            variables[i].real[row] = (double)array_get(matrix, row * matrix->shape[1] + i);
    }
    bool found = has_loops(columns, count);
    for (size_t i = 0; i < count; i++)
        column_clear(&columns[i]);
    return found;
}
