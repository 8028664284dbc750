#include <inttypes.h>
#include <stdlib.h>

#include "sim/matrix/dataset.h"
#include "sim/matrix/numbers.h"
#include "sim/result/npz.h"
#include "sim/result/output.h"
#include "sim/result/table.h"
#include "sim/text/decimal.h"

DatasetFormat dataset_format(const char *path) {
    static const char *const endings[FORMAT_OTHER] = {".npy", ".npz", ".csv", ".txt"};
    DatasetFormat format = FORMAT_NPY;
    while (format < FORMAT_OTHER && g_ascii_strcasecmp(output_ending(path), endings[format]) != 0)
        format++;
    return format;
}

bool dataset_check_format(const Dataset *dataset, const char *path, Error *error) {
    DatasetFormat format = dataset_format(path);
    if (format == FORMAT_OTHER)
        return error_set(
            error, STATUS_BAD_INPUT,
            "%s must end in .npy, .npz, .csv or .txt; a figure needs the scene of a qfringe .npz", path);
    if (format != FORMAT_NPY && format != FORMAT_NPZ && dataset->array.rank > 2 && !dataset_has_axes(dataset))
        return error_set(error, STATUS_BAD_INPUT, "text cannot hold a %s stack; write a .npy or .npz",
                         array_shape_phrase(&dataset->array).text);
    return true;
}

static bool write_archive(const Dataset *dataset, const char *path, Error *error) {
    NpzEntry entries[1 + MAX_AXES] = {{.name = "values", .array = dataset->array}};
    size_t count = 1;
    for (int a = 0; a < MAX_AXES; a++) {
        const GridAxis *axis = &dataset->grid.axis[a];
        if (axis->at)
            entries[count++] = (NpzEntry){axis_key(a), {NUMBER_FLOAT64, 1, {axis->points}, axis->at}, NULL};
    }
    return npz_write(path, entries, count, (Pause){0}, error);
}

static size_t format_number(const Array *array, size_t index, char text[DECIMAL_SIZE]) {
    long double value = array_get(array, index);
    if (number_is_float(array->type))
        return decimal_format((double)value, text);
    return (size_t)snprintf(text, DECIMAL_SIZE, "%s%" PRIu64, value < 0 ? "-" : "", (uint64_t)ABS(value));
}

// A list of numbers is one column.
static bool write_rows(const Array *array, FILE *stream, const char *path, TableForm form,
                       const Cancel *cancel, Error *error) {
    enum { NUMBERS_BETWEEN_CHECKS = 1 << 16 };
    size_t columns = array->rank == 2 ? array->shape[1] : 1;
    for (size_t i = 0, count = array_count(array); i < count; i++) {
        char text[DECIMAL_SIZE];
        size_t length = format_number(array, i, text);
        text[length] = (i + 1) % columns == 0 ? '\n' : form == TABLE_CSV ? ',' : ' ';
        fwrite_unlocked(text, 1, length + 1, stream);
        if (i % NUMBERS_BETWEEN_CHECKS == 0 &&
            !(stream_check(stream, path, error) && cancel_check(cancel, error)))
            return false;
    }
    return true;
}

static bool write_long_form(const Dataset *dataset, FILE *stream, const char *path, TableForm form,
                            const Cancel *cancel, Error *error) {
    Array doubles;
    if (!array_convert(&dataset->array, NUMBER_FLOAT64, &doubles, error))
        return false;
    Result table = {.raw = {.grid = dataset->grid, .values = doubles.data}};
    bool written = table_write_result(stream, path, form, &table, "value", cancel, error);
    free(doubles.data);
    return written;
}

bool dataset_write(const Dataset *dataset, const char *path, const Cancel *cancel, Error *error) {
    DatasetFormat format = dataset_format(path);
    if (format == FORMAT_NPY)
        return npy_write(path, &dataset->array, error);
    if (format == FORMAT_NPZ)
        return write_archive(dataset, path, error);
    Output *output = output_open(path, error);
    if (!output)
        return false;
    TableForm form = format == FORMAT_TXT ? TABLE_GNUPLOT : TABLE_CSV;
    FILE *stream = output_stream(output);
    bool written = dataset_has_axes(dataset) ? write_long_form(dataset, stream, path, form, cancel, error)
                                             : write_rows(&dataset->array, stream, path, form, cancel, error);
    return output_close(output, written, error);
}
