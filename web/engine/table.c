// The finished frame as the CSV that the program writes.
#include "sim/result/table.h"

#include <glib.h>

#include "sim/result/output.h"
#include "web/engine/calls.h"
#include "web/engine/exhibit.h"
#include "web/engine/layers.h"
#include "web/engine/work.h"

// In place of the two calls that table_write_result makes for files on a disk.
bool stream_check(FILE *stream, const char *name, Error *error) {
    return !ferror(stream) || error_set(error, STATUS_FAILED, "out of memory for %s", name);
}

void result_rest_frames(const Result *result, uint32_t first, uint32_t count) {
    (void)result, (void)first, (void)count;
}

static bool write_frame(FILE *stream, Error *error) {
    Result result = {.scene = exhibit.scene};
    const char *warning;
    bool written = layer_fetch_theory(exhibit.scene, PANEL_MAP, &result.raw, &warning, error);
    GridAxis *frames = &result.raw.grid.axis[AXIS_Z];
    if (frames->at) {
        frames->at[0] = frames->at[exhibit.frame];
        frames->points = 1;
    }
    written = written && table_write_result(stream, "the table", TABLE_CSV, &result, "value", NULL, error);
    layer_free(&(LayerValues){.field = result.raw});
    return written;
}

bool call_table(const Exchange *exchange, Error *error) {
    if (work_done() < 1)
        return error_set(error, STATUS_FAILED, "the scene changed before its values were saved");
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        return error_out_of_memory(error);
    bool written = write_frame(stream, error);
    fclose(stream);
    if (written)
        reply_bytes(exchange->reply, "csv", text, size);
    return written;
}
