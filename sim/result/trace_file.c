#include <glib.h>
#include <stdlib.h>

#include "sim/evaluator/cautions.h"
#include "sim/result/archive.h"
#include "sim/result/result_file.h"

bool trace_write(const Scene *scene, const Trace *trace, const char *path, Error *error) {
    Contents contents = contents_of_trace(trace);
    return archive_write(path, &contents, scene, (Pause){0}, error);
}

static bool damaged(const Archive *archive, Error *error) {
    return error_set(error, STATUS_BAD_INPUT, "%s: the trace's columns are damaged", archive->path);
}

static bool read_column(const Archive *archive, const char *name, Trace *trace, Error *error) {
    Array array;
    if (!name || trace->columns == MAX_TRACE_COLUMNS)
        return damaged(archive, error);
    if (!npz_read(archive->npz, name, &array, error))
        return false;
    if (trace->columns == 0)
        trace->samples = (uint32_t)array_count(&array);
    trace->name[trace->columns] = g_intern_string(name);
    trace->column[trace->columns++] = array.data;
    return (array.type == NUMBER_FLOAT64 && array_count(&array) == trace->samples) || damaged(archive, error);
}

static bool read_columns(const Archive *archive, Trace *trace, Error *error) {
    const cJSON *name, *names = archive_columns(archive);
    cJSON_ArrayForEach(name, names) {
        if (!read_column(archive, cJSON_GetStringValue(name), trace, error))
            return false;
    }
    trace->error_estimate = archive_error_estimate(archive);
    trace->cautions = cautions_read(archive->info);
    return (trace->columns >= 2 && trace->samples >= 2 && g_str_equal(trace->name[0], "time")) ||
           damaged(archive, error);
}

StoredTrace *stored_trace_read(const char *path, Error *error) {
    Archive archive;
    if (!archive_open(path, &archive, error))
        return NULL;
    StoredTrace *stored = g_new0(StoredTrace, 1);
    stored->scene = archive_scene(&archive, error);
    if (!stored->scene || !read_columns(&archive, &stored->trace, error))
        g_clear_pointer(&stored, stored_trace_free);
    archive_close(&archive);
    return stored;
}

void stored_trace_free(StoredTrace *stored) {
    if (!stored)
        return;
    for (int i = 0; i < stored->trace.columns; i++)
        free(stored->trace.column[i]);
    scene_release(stored->scene);
    g_free(stored);
}
