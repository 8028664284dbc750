// The bytes of one .npy array, whether it is a file or a member of an archive.
#pragma once

#include <glib.h>

#include "sim/result/npy.h"

typedef struct {
    // Reads exactly `size` bytes, or fails.
    bool (*read)(void *handle, void *to, size_t size, Error *error);
    void *handle;
    uint64_t size; // of the whole array, header included
} NpySource;

enum { MAX_NPY_FIELDS = 64 };

// Numbers within each item of an array: a record's field, or with no name the whole item.
typedef struct {
    char name[64];
    NumberType type; // of each part
    size_t offset, part_size;
    bool is_complex, swapped;
} NpyField;

struct NpyHeader {
    Array array; // with no data
    char kind;   // NumPy's letter: b, i, u, f or c for numbers, U or S for text, and V for records
    size_t item_size;
    bool swapped, fortran_order;
    size_t field_count;
    NpyField field[MAX_NPY_FIELDS];
};

// On success, the source is known to be long enough for the data.
bool npy_read_header(const NpySource *source, NpyHeader *header, Error *error);
// Refuses text, complex numbers and records, for which the header's `array` has no type.
bool npy_check_numbers(const NpyHeader *header, Error *error);
// These go on after the header. The first fills `into`, or where that is NULL new memory for free().
bool npy_read_numbers(const NpySource *source, const NpyHeader *header, void *into, Array *array,
                      Error *error);
char *npy_read_text(const NpySource *source, const NpyHeader *header, Error *error);
bool npy_read_one_part(const NpySource *source, const NpyHeader *header, NpyPart part, Array *array,
                       Error *error);

// What comes before an array's data.
GString *npy_encode_header(const Array *array);
// A whole array of one string.
GString *npy_encode_text(const char *text);
