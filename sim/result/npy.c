#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "sim/result/memory.h"
#include "sim/result/npy_format.h"
#include "sim/result/output.h"

enum { MAX_TEXT_BYTES = 256 << 20, SIEVE_BYTES = 1 << 16 };

size_t array_count(const Array *array) {
    size_t count = 1;
    for (int i = 0; i < array->rank; i++)
        count *= array->shape[i];
    return count;
}

static void *allocate(size_t bytes, Error *error) {
    void *memory = memory_allocate(bytes);
    if (!memory)
        error_set(error, STATUS_BAD_INPUT, "the array needs %zu MB, which is more than the memory at hand",
                  bytes / 1000000);
    return memory;
}

static void swap_bytes(uint8_t *item, size_t count, size_t size) {
    for (; count--; item += size) {
        for (size_t i = 0; i < size / 2; i++) {
            uint8_t first = item[i];
            item[i] = item[size - 1 - i];
            item[size - 1 - i] = first;
        }
    }
}

// In place, so from the end.
static void widen_halves(char *data, size_t count) {
    while (count--) {
        uint16_t half;
        memcpy(&half, data + count * sizeof half, sizeof half);
        int exponent = half >> 10 & 31, fraction = half & 1023;
        float size = exponent == 31 ? (fraction ? NAN : INFINITY)
                     : exponent     ? ldexpf((float)(fraction + 1024), exponent - 25)
                                    : ldexpf((float)fraction, -24);
        float value = half >> 15 ? -size : size;
        memcpy(data + count * sizeof value, &value, sizeof value);
    }
}

static bool read_items(const NpySource *source, const NpyHeader *header, void *to, Error *error) {
    size_t count = array_count(&header->array);
    if (!source->read(source->handle, to, count * header->item_size, error))
        return false;
    if (header->swapped)
        swap_bytes(to, count, header->item_size);
    if (header->item_size < number_size(header->array.type))
        widen_halves(to, count);
    for (size_t i = 0; header->array.type == NUMBER_BOOL && i < count; i++)
        ((uint8_t *)to)[i] = ((uint8_t *)to)[i] != 0;
    return true;
}

void array_from_fortran_order(const Array *array, const void *from, void *to) {
    size_t size = number_size(array->type), count = array_count(array);
    size_t index[MAX_ARRAY_RANK] = {0}, stride[MAX_ARRAY_RANK] = {size};
    for (int i = 1; i < array->rank; i++)
        stride[i] = stride[i - 1] * array->shape[i - 1];
    for (size_t offset = 0; count--; to = (char *)to + size) {
        memcpy(to, (const char *)from + offset, size);
        for (int i = array->rank - 1; i >= 0; i--) {
            offset += stride[i];
            if (++index[i] < array->shape[i])
                break;
            offset -= index[i] * stride[i];
            index[i] = 0;
        }
    }
}

static bool read_in_order(const NpySource *source, const NpyHeader *header, void *to, Error *error) {
    if (!header->fortran_order)
        return read_items(source, header, to, error);
    void *stored = allocate(array_count(&header->array) * number_size(header->array.type), error);
    bool read = stored && read_items(source, header, stored, error);
    if (read)
        array_from_fortran_order(&header->array, stored, to);
    free(stored);
    return read;
}

static bool holds_text(const NpyHeader *header) {
    return header->kind == 'U' || header->kind == 'S';
}

bool npy_check_numbers(const NpyHeader *header, Error *error) {
    if (header->kind == 'V')
        return error_set(error, STATUS_BAD_INPUT, "the array holds records; save a plain array of numbers");
    if (header->kind == 'c')
        return error_set(error, STATUS_BAD_INPUT,
                         "the array holds complex numbers; save its real part or its magnitude");
    return !holds_text(header) || error_set(error, STATUS_BAD_INPUT, "the array holds text, not numbers");
}

bool npy_read_numbers(const NpySource *source, const NpyHeader *header, void *into, Array *array,
                      Error *error) {
    if (!npy_check_numbers(header, error))
        return false;
    void *data = into ? into : allocate(array_count(&header->array) * number_size(header->array.type), error);
    if (!data || !read_in_order(source, header, data, error)) {
        if (!into)
            free(data);
        return false;
    }
    *array = header->array;
    array->data = data;
    return true;
}

// A source that gives only some bytes of each item of another.
typedef struct {
    const NpySource *whole;
    size_t item_size, offset, part_size;
} Sieve;

static bool read_through_sieve(void *handle, void *to, size_t size, Error *error) {
    const Sieve *sieve = handle;
    size_t count = size / sieve->part_size, batch = MAX(SIEVE_BYTES / sieve->item_size, 1);
    char *items = count ? allocate(batch * sieve->item_size, error) : NULL;
    bool read = items || !count;
    for (size_t done = 0; read && done < count; done += batch) {
        size_t now = MIN(batch, count - done);
        read = sieve->whole->read(sieve->whole->handle, items, now * sieve->item_size, error);
        for (size_t i = 0; read && i < now; i++)
            memcpy((char *)to + (done + i) * sieve->part_size, items + i * sieve->item_size + sieve->offset,
                   sieve->part_size);
    }
    free(items);
    return read;
}

bool npy_read_one_part(const NpySource *source, const NpyHeader *header, NpyPart part, Array *array,
                       Error *error) {
    if (part.field >= header->field_count)
        return error_set(error, STATUS_BAD_INPUT, "the array has no such field");
    const NpyField *field = &header->field[part.field];
    Sieve sieve = {source, header->item_size, field->offset + (part.imaginary ? field->part_size : 0),
                   field->part_size};
    NpyHeader plain = {.array = header->array,
                       .kind = 'f',
                       .item_size = field->part_size,
                       .swapped = field->swapped,
                       .fortran_order = header->fortran_order};
    plain.array.type = field->type;
    return npy_read_numbers(&(NpySource){read_through_sieve, &sieve, 0}, &plain, NULL, array, error);
}

char *npy_read_text(const NpySource *source, const NpyHeader *header, Error *error) {
    if (!holds_text(header) || array_count(&header->array) != 1 || header->item_size > MAX_TEXT_BYTES) {
        error_set(error, STATUS_BAD_INPUT, "the array is not a single piece of text");
        return NULL;
    }
    g_autofree void *stored = g_malloc0(header->item_size + sizeof(gunichar));
    if (!source->read(source->handle, stored, header->item_size, error))
        return NULL;
    if (header->swapped && header->kind == 'U')
        swap_bytes(stored, header->item_size / sizeof(gunichar), sizeof(gunichar));
    char *text = header->kind == 'U' ? g_ucs4_to_utf8(stored, -1, NULL, NULL, NULL) : g_strdup(stored);
    if (text && g_utf8_validate(text, -1, NULL))
        return text;
    g_free(text);
    error_set(error, STATUS_BAD_INPUT, "the array's text is damaged");
    return NULL;
}

static bool read_from_file(void *file, void *to, size_t size, Error *error) {
    return fread(to, 1, size, file) == size ||
           error_set(error, STATUS_BAD_INPUT, "%s",
                     ferror(file) ? g_strerror(errno) : "the file is cut short");
}

// Needs close_file even if it fails.
static bool open_file(const char *path, NpySource *source, NpyHeader *header, Error *error) {
    FILE *file = fopen(path, "rbe");
    struct stat status;
    bool has_size = file && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    *source = (NpySource){read_from_file, file, has_size ? (uint64_t)status.st_size : INT64_MAX};
    return file ? npy_read_header(source, header, error)
                : error_set(error, STATUS_BAD_INPUT, "%s", g_strerror(errno));
}

static bool close_file(const NpySource *source, bool succeeded) {
    if (source->handle)
        fclose(source->handle);
    return succeeded;
}

bool npy_read(const char *path, Array *array, Error *error) {
    NpySource source;
    NpyHeader header = {0};
    bool read =
        open_file(path, &source, &header, error) && npy_read_numbers(&source, &header, NULL, array, error);
    return close_file(&source, read) ||
           error_prefix(error, "%s%s", source.handle ? "" : "cannot read ", path);
}

bool npy_read_fields(const char *path, NpyHeader *header, Error *error) {
    NpySource source;
    return close_file(&source, open_file(path, &source, header, error));
}

bool npy_read_part(const char *path, NpyPart part, Array *array, Error *error) {
    NpySource source;
    NpyHeader header = {0};
    return close_file(&source, open_file(path, &source, &header, error) &&
                                   npy_read_one_part(&source, &header, part, array, error));
}

bool npy_write(const char *path, const Array *array, Error *error) {
    Output *output = output_open(path, error);
    if (!output)
        return false;
    g_autoptr(GString) header = npy_encode_header(array);
    fwrite(header->str, 1, header->len, output_stream(output));
    if (array_count(array))
        fwrite(array->data, number_size(array->type), array_count(array), output_stream(output));
    return output_close(output, true, error);
}
