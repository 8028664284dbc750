// What a sweep or a trace is handed out as, in an .npz file and by the library: named arrays, and `info`.
#pragma once

#include <cJSON.h>

#include "kernels/trace.h"
#include "sim/process/field.h"

enum { RESULT_FORMAT = 1, MAX_NAMED_ARRAYS = 2 * (2 + MAX_AXES) + MAX_TRACE_COLUMNS };

typedef struct {
    const char *name;
    double *data;
    size_t rank, shape[MAX_AXES];
} NamedArray;

// The arrays stay their holder's.
typedef struct {
    NamedArray array[MAX_NAMED_ARRAYS];
    size_t count;
    cJSON *info; // for cJSON_Delete
} Contents;

typedef struct {
    const char *values, *errors, *axis[MAX_AXES], *axes_info;
} FieldNames;

// Of the values that are shown, and of those before `process` where there is one.
extern const FieldNames shown_names, raw_names;

// `processed` has no values where there is no `process`. `devices` has a name on each line, or is NULL.
Contents contents_of_sweep(const Field *raw, const Field *processed, const char *devices,
                           double error_estimate, uint32_t cautions);
Contents contents_of_trace(const Trace *trace);

// With no arrays yet.
Contents contents_create(double error_estimate, uint32_t cautions);
void contents_add_axes(Contents *contents, const Grid *grid, const FieldNames *names);
void contents_add_on_grid(Contents *contents, const char *name, double *data, const Grid *grid);
