#include "sim/matrix/long_form.h"

#include "sim/matrix/numbers.h"
#include "sim/result/result_file.h"

typedef struct {
    const Array *table;
    char *const *names;
    size_t value_column;
    size_t axes, axis_column[MAX_AXES];
} LongForm;

// An axis's name goes into the header of the output, so it must be a plain word, as a parameter's is.
static bool is_plain_name(const char *name) {
    size_t length = 0;
    while (g_ascii_isalnum(name[length]) || name[length] == '_')
        length++;
    return length > 0 && length < MAX_NAME && !name[length];
}

static bool recognise(const Array *table, char *const *names, LongForm *form) {
    *form = (LongForm){.table = table, .names = names};
    size_t values = 0;
    for (size_t column = 0; names && names[column]; column++) {
        if (g_ascii_strcasecmp(names[column], "value") == 0) {
            form->value_column = column;
            values++;
        } else if (g_ascii_strcasecmp(names[column], "stderr") != 0) {
            if (form->axes == MAX_AXES || !is_plain_name(names[column]))
                return false;
            form->axis_column[form->axes++] = column;
        }
    }
    return values == 1 && (form->axes > 0 || table->shape[0] == 1);
}

static double cell(const LongForm *form, size_t row, size_t column) {
    return (double)array_get(form->table, row * form->table->shape[1] + column);
}

// The first row in which an axis has moved, or else the number of rows.
static size_t first_move(const LongForm *form, size_t axis) {
    size_t row = 1, column = form->axis_column[axis];
    while (row < form->table->shape[0] && cell(form, row, column) == cell(form, 0, column))
        row++;
    return row;
}

// x is the axis that moves fastest, wherever its column stands. An axis of one point keeps its place.
static void sort_axes(LongForm *form) {
    for (size_t a = 0; a < form->axes; a++)
        for (size_t b = a + 1; b < form->axes; b++)
            if (first_move(form, b) < first_move(form, a) && first_move(form, a) < form->table->shape[0]) {
                size_t column = form->axis_column[a];
                form->axis_column[a] = form->axis_column[b];
                form->axis_column[b] = column;
            }
}

// The axis takes a step every `stride` rows, and starts again when a later one moves.
static bool read_axis(const LongForm *form, size_t a, size_t stride, GridAxis *axis, Error *error) {
    size_t rows = form->table->shape[0], run = rows, column = form->axis_column[a];
    for (size_t later = a + 1; later < form->axes; later++)
        run = MIN(run, first_move(form, later));
    g_strlcpy(axis->name, form->names[column], sizeof axis->name);
    axis->points = (uint32_t)((run + stride - 1) / stride);
    axis->at = g_new(double, axis->points);
    for (uint32_t i = 0; i < axis->points; i++)
        axis->at[i] = cell(form, i * stride, column);
    size_t row = 0;
    while (row < rows && cell(form, row, column) == axis->at[row / stride % axis->points])
        row++;
    return (row == rows && rows % (stride * axis->points) == 0) ||
           error_set(
               error, STATUS_BAD_INPUT,
               "its header is a result's, but %s does not fill a grid, from row %zu of the numbers; to read "
               "it as a plain matrix, put # before the header",
               axis->name, MIN(row + 1, rows));
}

static bool read_long_form(LongForm *form, Dataset *dataset, Error *error) {
    sort_axes(form);
    size_t stride = 1;
    for (size_t a = 0; a < MAX_AXES; a++) {
        GridAxis *axis = &dataset->grid.axis[a];
        axis->points = 1;
        if (a < form->axes && !read_axis(form, a, stride, axis, error))
            return false;
        stride *= axis->points;
    }
    dataset->array = array_on_grid(&dataset->grid, NULL);
    if (!array_allocate(&dataset->array, error))
        return false;
    for (size_t row = 0; row < form->table->shape[0]; row++)
        ((double *)dataset->array.data)[row] = cell(form, row, form->value_column);
    return true;
}

bool dataset_from_table(CsvMatrix *table, Dataset *dataset, Error *error) {
    LongForm form;
    for (int i = 0; i < CSV_HEADER_LINES; i++)
        if (recognise(&table->array, table->header[i], &form))
            return read_long_form(&form, dataset, error);
    dataset->array = table->array;
    table->array.data = NULL;
    return true;
}
