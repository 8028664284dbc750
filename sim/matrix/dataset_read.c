#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/matrix/dataset.h"
#include "sim/matrix/long_form.h"
#include "sim/matrix/numbers.h"
#include "sim/result/memory.h"
#include "sim/result/npz.h"
#include "sim/result/result_file.h"

enum { FIRST_READ_BYTES = 1 << 20 };

void notify(Notices notices, const char *format, ...) {
    va_list values;
    va_start(values, format);
    g_autofree char *text = g_strdup_vprintf(format, values);
    va_end(values);
    notices.tell(text);
}

void dataset_clear(Dataset *dataset) {
    if (!dataset->result || dataset->array.data != result_shown(dataset->result)->values)
        free(dataset->array.data);
    result_free(dataset->result);
    grid_free(&dataset->grid);
    *dataset = (Dataset){0};
}

bool dataset_take_as_stack(Dataset *dataset) {
    Grid *grid = &dataset->grid;
    if (!dataset->result && grid_has_axis(grid, AXIS_Y) && !grid_has_axis(grid, AXIS_Z)) {
        grid->axis[AXIS_Z] = grid->axis[AXIS_Y];
        grid->axis[AXIS_Y] = (GridAxis){.points = 1};
    }
    return grid_has_axis(grid, AXIS_Z);
}

static bool is_standard_input(const char *path) {
    return strcmp(path, "-") == 0;
}

// To the end, since a pipe does not tell its size. errno says why it fails.
static bool read_stream(FILE *stream, Array *bytes) {
    size_t *size = bytes->shape;
    while (!feof(stream) && !ferror(stream)) {
        size_t more = MAX(*size / 4, FIRST_READ_BYTES);
        char *larger = more <= memory_at_hand() ? realloc(bytes->data, *size + more) : NULL;
        if (!larger) {
            errno = ENOMEM;
            return false;
        }
        bytes->data = larger;
        *size += fread(larger + *size, 1, more, stream);
    }
    return !ferror(stream);
}

bool dataset_read_bytes(const char *path, Dataset *dataset, Error *error) {
    *dataset = (Dataset){.name = is_standard_input(path) ? "the standard input" : path,
                         .array = {.type = NUMBER_UINT8, .rank = 1}};
    FILE *stream = is_standard_input(path) ? stdin : fopen(path, "rbe");
    bool read = (stream && read_stream(stream, &dataset->array)) ||
                error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", dataset->name, g_strerror(errno));
    if (stream && stream != stdin)
        fclose(stream);
    return read;
}

static bool read_text(const char *path, const ReadOptions *options, Dataset *dataset, Error *error) {
    Dataset file;
    if (!dataset_read_bytes(path, &file, error)) {
        dataset_clear(&file);
        return false;
    }
    dataset->name = file.name;
    CsvMatrix table;
    bool parsed = csv_parse(file.array.data, file.array.shape[0], options->csv, &table, error);
    dataset_clear(&file);
    if (!parsed)
        return error_prefix(error, "%s", dataset->name);
    if (table.last_doubtful_line > table.doubtful_line)
        notify(options->notices,
               "%s: lines %zu to %zu are taken as titles, not as rows; write nan for a missing number",
               dataset->name, table.doubtful_line, table.last_doubtful_line);
    else if (table.doubtful_line)
        notify(options->notices,
               "%s: line %zu is taken as a title, not as a row; write nan for a missing number",
               dataset->name, table.doubtful_line);
    bool done = dataset_from_table(&table, dataset, error) || error_prefix(error, "%s", dataset->name);
    csv_clear(&table);
    return done;
}

static bool read_result(const char *path, Dataset *dataset, Error *error) {
    dataset->result = result_read(path, NULL, error);
    if (!dataset->result)
        return false;
    const Field *shown = result_shown(dataset->result);
    dataset->grid = grid_copy(&shown->grid);
    dataset->array = array_on_grid(&shown->grid, shown->values);
    return true;
}

static const char *choose_member(Npz *npz, const char *path, const char *wanted, Error *error) {
    if (npz_has(npz, wanted ? wanted : "values"))
        return wanted ? wanted : "values";
    g_autoptr(GString) names = g_string_new(NULL);
    const char *only = NULL;
    size_t count = 0;
    for (size_t i = 0; i < npz_count(npz); i++) {
        Array array;
        if (!npz_describe(npz, npz_name(npz, i), &array, error))
            continue;
        only = npz_name(npz, i);
        g_string_append_printf(names, "%s%s (%s)", count++ ? ", " : "", only,
                               array_shape_phrase(&array).text);
    }
    if (count == 1 && (!wanted || npz_count(npz) == 1))
        return only;
    if (count > 0)
        error_set(error, STATUS_BAD_INPUT, "%s has no array \"%s\"; choose with --array among %s", path,
                  wanted ? wanted : "values", names->str);
    else if (npz_count(npz) != 1) // a lone array's own fault says more
        error_set(error, STATUS_BAD_INPUT,
                  "%s is a zip archive with no NumPy array of numbers; save a spreadsheet as CSV", path);
    return NULL;
}

// Arrays x, y and z of the right lengths are the axes of the values beside them. A stack of curves has no y.
static bool read_axes(Npz *npz, Dataset *dataset, Error *error) {
    int rank = dataset->array.rank;
    const int order[MAX_AXES] = {AXIS_X, rank == 2 && !npz_has(npz, "y") ? AXIS_Z : AXIS_Y, AXIS_Z};
    bool found = rank >= 1 && rank <= MAX_AXES && array_count(&dataset->array) > 0;
    for (int d = 0; found && d < rank; d++) {
        Array axis;
        const char *key = axis_key(order[d]);
        found = npz_has(npz, key) && npz_describe(npz, key, &axis, error) && axis.rank == 1 &&
                axis.shape[0] == dataset->array.shape[rank - 1 - d] && axis.shape[0] <= UINT32_MAX;
    }
    for (int a = 0; found && a < MAX_AXES; a++)
        dataset->grid.axis[a].points = 1;
    for (int d = 0; found && d < rank; d++) {
        GridAxis *axis = &dataset->grid.axis[order[d]];
        Array stored;
        if (!npz_read(npz, axis_key(order[d]), &stored, error))
            return false;
        g_strlcpy(axis->name, axis_key(order[d]), sizeof axis->name);
        axis->points = (uint32_t)stored.shape[0];
        axis->at = g_new(double, axis->points);
        for (uint32_t i = 0; i < axis->points; i++)
            axis->at[i] = (double)array_get(&stored, i);
        free(stored.data);
    }
    return true;
}

static bool read_archive(const char *path, const char *wanted, Dataset *dataset, Error *error) {
    Npz *npz = npz_open(path, error);
    const char *member = npz ? choose_member(npz, path, wanted, error) : NULL;
    bool done = false, main_values = member && !wanted && strcmp(member, "values") == 0;
    if (main_values && npz_has(npz, "scene") && npz_has(npz, "info"))
        done = read_result(path, dataset, error);
    else if (member)
        done =
            npz_read(npz, member, &dataset->array, error) && (!main_values || read_axes(npz, dataset, error));
    npz_close(npz);
    return done;
}

// A pipe can be read only once, so it is taken to be text.
static bool starts_with(const char *path, const char *magic) {
    char start[8] = "";
    bool is_file = !is_standard_input(path) && g_file_test(path, G_FILE_TEST_IS_REGULAR);
    FILE *file = is_file ? fopen(path, "rbe") : NULL;
    bool found = file && fread(start, strlen(magic), 1, file) == 1 && strcmp(start, magic) == 0;
    if (file)
        fclose(file);
    return found;
}

bool dataset_read(const char *path, const ReadOptions *options, Dataset *dataset, Error *error) {
    *dataset = (Dataset){.name = path};
    if (starts_with(path, "\x93NUMPY"))
        return npy_read(path, &dataset->array, error);
    if (starts_with(path, "PK\x03\x04") || starts_with(path, "PK\x05\x06"))
        return read_archive(path, options->member, dataset, error);
    return read_text(path, options, dataset, error);
}
