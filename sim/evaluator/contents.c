#include "sim/evaluator/contents.h"

#include <math.h>
#include <string.h>

#include "sim/evaluator/cautions.h"
#include "sim/text/phrase.h"

const FieldNames shown_names = {"values", "stderr", {"x", "y", "z"}, "axes"};
const FieldNames raw_names = {"raw", "raw_stderr", {"raw_x", "raw_y", "raw_z"}, "raw_axes"};

Contents contents_create(double error_estimate, uint32_t cautions) {
    cJSON *info = cJSON_CreateObject();
    cJSON_AddNumberToObject(info, "format", RESULT_FORMAT);
    cJSON_AddStringToObject(info, "program", "qfringe");
    cJSON_AddStringToObject(info, "version", QFRINGE_VERSION);
    cJSON_AddRawToObject(info, "error_estimate",
                         isfinite(error_estimate) ? number_phrase(error_estimate).text : "null");
    cautions_write(cautions, info);
    return (Contents){.info = info};
}

static NamedArray *add_array(Contents *contents, const char *name, double *data) {
    contents->array[contents->count] = (NamedArray){.name = name, .data = data};
    return &contents->array[contents->count++];
}

static void add_list(Contents *contents, const char *name, double *data, size_t length) {
    NamedArray *array = add_array(contents, name, data);
    array->shape[array->rank++] = length;
}

void contents_add_on_grid(Contents *contents, const char *name, double *data, const Grid *grid) {
    NamedArray *array = add_array(contents, name, data);
    for (int a = MAX_AXES - 1; a >= 0; a--)
        if (grid_has_axis(grid, a))
            array->shape[array->rank++] = grid->axis[a].points;
}

void contents_add_axes(Contents *contents, const Grid *grid, const FieldNames *names) {
    cJSON *axes = cJSON_AddObjectToObject(contents->info, names->axes_info);
    for (int a = 0; a < MAX_AXES; a++) {
        const GridAxis *axis = &grid->axis[a];
        if (!axis->at)
            continue;
        add_list(contents, names->axis[a], axis->at, axis->points);
        cJSON *described = cJSON_AddObjectToObject(axes, axis_key(a));
        cJSON_AddStringToObject(described, "name", axis->name);
        cJSON_AddStringToObject(described, "unit", axis->unit);
        cJSON_AddStringToObject(described, "scale", axis->logarithmic ? "log" : "linear");
    }
}

static void add_field(Contents *contents, const Field *field, const FieldNames *names) {
    contents_add_on_grid(contents, names->values, field->values, &field->grid);
    if (field->errors)
        contents_add_on_grid(contents, names->errors, field->errors, &field->grid);
    contents_add_axes(contents, &field->grid, names);
}

Contents contents_of_sweep(const Field *raw, const Field *processed, const char *devices,
                           double error_estimate, uint32_t cautions) {
    Contents contents = contents_create(error_estimate, cautions);
    if (processed->values)
        add_field(&contents, processed, &shown_names);
    add_field(&contents, raw, processed->values ? &raw_names : &shown_names);
    cJSON *list = cJSON_AddArrayToObject(contents.info, "devices");
    for (const char *name = devices; name && *(name += strspn(name, "\n")); name += strcspn(name, "\n"))
        cJSON_AddItemToArray(list, cJSON_CreateString(phrase("%.*s", (int)strcspn(name, "\n"), name).text));
    return contents;
}

Contents contents_of_trace(const Trace *trace) {
    Contents contents = contents_create(trace->error_estimate, trace->cautions);
    for (int i = 0; i < trace->columns; i++)
        add_list(&contents, trace->name[i], trace->column[i], trace->samples);
    cJSON_AddItemToObject(contents.info, "columns", cJSON_CreateStringArray(trace->name, trace->columns));
    return contents;
}
