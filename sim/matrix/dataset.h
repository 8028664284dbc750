// What `qfringe matrix` reads and writes: an array, with the axes and the scene if its file had them.
#pragma once

#include "sim/matrix/csv.h"
#include "sim/result/result.h"

typedef struct {
    const char *name; // for messages
    Array array;
    Grid grid;      // with no x axis for a bare matrix
    Result *result; // with the same values as the array, or NULL
} Dataset;

// Things that the user should know, though they stop nothing.
typedef struct {
    void (*tell)(const char *text);
} Notices;

void notify(Notices notices, const char *format, ...) __attribute__((format(printf, 2, 3)));

typedef struct {
    CsvOptions csv;
    const char *member; // of a .npz; NULL for `values`, or else the only array of numbers
    Notices notices;
} ReadOptions;

// The content decides the format. "-" is the standard input. Clear the dataset whether or not this fails.
bool dataset_read(const char *path, const ReadOptions *options, Dataset *dataset, Error *error);
void dataset_clear(Dataset *dataset);
// The same for any file, as a row of bytes.
bool dataset_read_bytes(const char *path, Dataset *dataset, Error *error);
// Takes the second of two axes for frames, unless a scene says otherwise. Returns whether there are frames.
bool dataset_take_as_stack(Dataset *dataset);

typedef enum { FORMAT_NPY, FORMAT_NPZ, FORMAT_CSV, FORMAT_TXT, FORMAT_OTHER } DatasetFormat;

// By the path's ending. The standard output takes CSV.
DatasetFormat dataset_format(const char *path);
// Whether dataset_write can put this dataset in that format.
bool dataset_check_format(const Dataset *dataset, const char *path, Error *error);
// Whole or not at all. Writes any axes too, except to a .npy, but not the scene.
bool dataset_write(const Dataset *dataset, const char *path, const Cancel *cancel, Error *error);

static inline bool dataset_has_axes(const Dataset *dataset) {
    return grid_has_axis(&dataset->grid, AXIS_X);
}
