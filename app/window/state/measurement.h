// From a measured file to a first scene over it.
#pragma once

#include "sim/job/runner.h"
#include "sim/measured/measured_file.h"

// Whether a file is for measured_read, and not a scene, a result or a figure.
bool file_is_measurement(const char *path);

// Finds a scene's data file but does not read it, so that loading such a scene ends with STATUS_INTERRUPTED.
DataSource measured_files_put_off(void);

// A file, what is taken from it, and what came of that.
typedef struct {
    char *path;          // whole
    char *x, *y, *value; // as in a DataChoice
    char *imaginary;     // with `value`, a pair of names; or NULL
    char decimal;
    DataReading reading;
    bool is_read;
    Error problem; // unless it is read
} Measurement;

// With everything left to the reader, and nothing read yet.
Measurement *measurement_create(const char *path);
// With the same choices, and nothing read yet.
Measurement *measurement_like(const Measurement *other);
// With the choices of a scene that has a `data.file`.
Measurement *measurement_of_scene(const Scene *scene);
void measurement_free(Measurement *measurement); // NULL is allowed

// Takes as long as the file does. Returns `is_read`.
bool measurement_read(Measurement *measurement);
// Whether other choices might read it.
bool measurement_has_choices(const Measurement *measurement);

// Of one that is read. Where `like`, which may be NULL, has data on the same axes, all else in it is kept.
// Otherwise it is a qubit's, with a guess at what the axes are.
const Scene *measurement_scene(const Measurement *measurement, const Scene *like, Error *error);
