// NumPy's arrays of numbers, and its .npy format.
#pragma once

#include <stdio.h>

#include "kernels/error.h"

enum { MAX_ARRAY_RANK = 8 };

typedef enum {
    NUMBER_BOOL, // one byte, 0 or 1
    NUMBER_INT8,
    NUMBER_UINT8,
    NUMBER_INT16,
    NUMBER_UINT16,
    NUMBER_INT32,
    NUMBER_UINT32,
    NUMBER_INT64,
    NUMBER_UINT64,
    NUMBER_FLOAT32, // float16 is read as this too
    NUMBER_FLOAT64,
} NumberType;

// In memory the last index is always fastest, and the byte order is this machine's.
typedef struct {
    NumberType type;
    int rank; // 0 for a single number
    size_t shape[MAX_ARRAY_RANK];
    void *data; // for free() where a reader made it
} Array;

size_t number_size(NumberType type);
const char *number_name(NumberType type); // NumPy's, such as "float64"
size_t array_count(const Array *array);

// From the first index fastest to the last.
void array_from_fortran_order(const Array *array, const void *from, void *to);

// Reads either order, either byte order and all three header versions. Pickles, complex numbers, records and
// damage fail with STATUS_BAD_INPUT.
bool npy_read(const char *path, Array *array, Error *error);

// For complex numbers and records too: the header lists the fields, and each part is read as a real array.
typedef struct NpyHeader NpyHeader;
typedef struct {
    size_t field;
    bool imaginary;
} NpyPart;
bool npy_read_fields(const char *path, NpyHeader *header, Error *error);
bool npy_read_part(const char *path, NpyPart part, Array *array, Error *error);

// Whole or not at all.
bool npy_write(const char *path, const Array *array, Error *error);
