// Results and traces as .npz files, and the scene that a result or a figure carries.
#pragma once

#include "kernels/trace.h"
#include "sim/result/npy.h"
#include "sim/result/result.h"

// The shape is (z, y, x) less the absent axes.
Array array_on_grid(const Grid *grid, double *data);
Array array_on_axis(const GridAxis *axis, double *data);

// Whole or not at all.
bool result_write(const Result *result, const char *path, const Cancel *cancel, Error *error);
// With the scene and the values as they are stored.
Result *result_read(const char *path, const Cancel *cancel, Error *error);

// An array for each column.
bool trace_write(const Scene *scene, const Trace *trace, const char *path, Error *error);

typedef struct {
    const Scene *scene;
    Trace trace;
} StoredTrace;

StoredTrace *stored_trace_read(const char *path, Error *error);
void stored_trace_free(StoredTrace *stored); // NULL is allowed

// Whether a file that starts with these bytes is a result or a figure rather than a scene. 16 are enough.
bool result_file_recognise(const void *start, size_t size);
// The JSON of the scene inside such a file, for g_free. A damaged or foreign one fails with STATUS_BAD_INPUT,
// and the message names the file.
char *result_file_scene_text(const char *path, Error *error);

// The scene inside such a file, after the edits. A result gives it the data that it keeps.
const Scene *result_file_scene(const char *path, const char *name, Edits edits, Error *error);

// The line of text that a figure holds for result_file_scene_text to find, for g_free.
char *result_file_scene_stamp(const Scene *scene);

// The scene for a figure of the result to carry, for scene_release. Computing it never gives derived values,
// such as a difference, so it loses their label and colours.
const Scene *result_scene_to_carry(const Result *result, const Scene *scene, Error *error);
