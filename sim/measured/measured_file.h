// Measured maps, in the files that laboratories leave. The content decides the format, and no file can lead
// to another file or to the network.
#pragma once

#include <glib.h>

#include "sim/result/npy.h"
#include "sim/scene/data_source.h"

typedef struct {
    Measured map;
    char label[3][128]; // of x, y and the value: the file's long name for each, or else its name
    Warnings notices;   // of what was assumed, averaged or left out
    GString *listing;   // of all that the file holds; NULL where it could not be opened
    GStrv choices;      // what a DataChoice may name, even where the choice was unclear; NULL likewise
} DataReading;

// "-" is text on the standard input. The messages name the file. Clear the reading even if this fails.
bool measured_read(const char *path, DataChoice choice, DataReading *reading, Error *error);
void reading_clear(DataReading *reading);

// As an .npz with `x`, `y` and `values`, which are those shown, and for complex data `real` and `imaginary`.
bool measured_write(const Measured *map, double *shown, const char *path, Error *error);

// For Edits.data: finds and reads a scene's `data.file`.
extern const DataSource measured_files;

// Whether a matrix's rows look like the points of a sweep with two loops.
bool looks_like_sweep(const Array *matrix);
