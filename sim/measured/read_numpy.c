#include <stdlib.h>

#include "sim/measured/formats.h"
#include "sim/result/npy_format.h"
#include "sim/result/npz.h"

// An array in an archive, or else a file of its own.
typedef struct {
    Npz *npz;
    const char *path;
} NumpyFile;

static bool read_part(const NumpyFile *file, const char *name, NpyPart part, double *to, Error *error) {
    Array array;
    if (!(file->npz ? npz_read_part(file->npz, name, part, &array, error)
                    : npy_read_part(file->path, part, &array, error)))
        return false;
    copy_numbers(&array, to);
    free(array.data);
    return true;
}

static bool load(const Variable *variable, double *real, double *imaginary, Error *error) {
    return read_part(variable->source, variable->key, (NpyPart){variable->index, false}, real, error) &&
           (!imaginary ||
            read_part(variable->source, variable->key, (NpyPart){variable->index, true}, imaginary, error));
}

static void add_array(Holdings *holdings, const NumpyFile *file, const char *name, const NpyHeader *header) {
    for (size_t i = 0; i < header->field_count && holdings->variables->len < MAX_VARIABLES; i++) {
        const NpyField *field = &header->field[i];
        g_autofree char *whole = !*field->name ? g_strdup(name)
                                 : file->npz   ? g_strconcat(name, "/", field->name, NULL)
                                               : g_strdup(field->name);
        Variable *variable = holdings_add(holdings, whole, header->array.rank, header->array.shape);
        variable->is_complex = field->is_complex;
        variable->load = load;
        variable->source = file;
        variable->key = g_strdup(name);
        variable->index = i;
    }
}

static void close_file(void *file) {
    npz_close(((NumpyFile *)file)->npz);
    g_free(file);
}

static const NumpyFile *keep_file(Holdings *holdings, NumpyFile file) {
    holdings->format = "NumPy";
    return holdings_keep(holdings, g_memdup2(&file, sizeof file), close_file);
}

bool holdings_of_npy(Holdings *holdings, const char *path, Error *error) {
    NpyHeader header;
    if (!npy_read_fields(path, &header, error))
        return false;
    add_array(holdings, keep_file(holdings, (NumpyFile){.path = path}), "values", &header);
    return true;
}

bool holdings_of_npz(Holdings *holdings, const char *path, Error *error) {
    Npz *npz = npz_open(path, error);
    if (!npz)
        return false;
    const NumpyFile *file = keep_file(holdings, (NumpyFile){.npz = npz});
    if (npz_count(npz) == 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "it is a zip archive with no NumPy array; save a spreadsheet as CSV");
    for (size_t i = 0; i < MIN(npz_count(npz), MAX_VARIABLES); i++) {
        NpyHeader header;
        if (npz_read_fields(npz, npz_name(npz, i), &header, error))
            add_array(holdings, file, npz_name(npz, i), &header);
        else
            holdings_add(holdings, npz_name(npz, i), 0, (size_t[]){0})->refusal = g_strdup(error->message);
    }
    return true;
}
