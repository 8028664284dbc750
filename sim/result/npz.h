// NumPy's .npz format: named arrays in a zip archive. Names are without ".npy".
#pragma once

#include "sim/result/npy.h"

typedef struct Npz Npz;

// The readers' messages name the file.
Npz *npz_open(const char *path, Error *error);
void npz_close(Npz *npz); // NULL is allowed
size_t npz_count(const Npz *npz);
const char *npz_name(const Npz *npz, size_t index);
bool npz_has(const Npz *npz, const char *name);
// The type and shape alone, of an array of numbers.
bool npz_describe(Npz *npz, const char *name, Array *array, Error *error);
bool npz_read(Npz *npz, const char *name, Array *array, Error *error);
// As npy_read_fields and npy_read_part. These messages name neither the file nor the array.
bool npz_read_fields(Npz *npz, const char *name, NpyHeader *header, Error *error);
bool npz_read_part(Npz *npz, const char *name, NpyPart part, Array *array, Error *error);
// A single string, as UTF-8 for g_free.
char *npz_read_text(Npz *npz, const char *name, Error *error);

enum { PAUSE_BYTES = 4 << 20 };

// Called after every PAUSE_BYTES of a long transfer, which ends if it fails.
typedef struct {
    bool (*call)(const void *context, Error *error); // may be NULL
    const void *context;
} Pause;

// Fills `array->data` with no copy between, if the stored array has the same type and shape.
// Where `array->data` is NULL, checks only that.
bool npz_read_into(Npz *npz, const char *name, const Array *array, Pause pause, Error *error);

typedef struct {
    const char *name;
    Array array;
    const char *text; // UTF-8, stored as a single string in place of the array; or NULL
} NpzEntry;

// Whole or not at all, uncompressed, and with no copy of the arrays.
bool npz_write(const char *path, const NpzEntry *entries, size_t count, Pause pause, Error *error);
