#include <string.h>
#include <time.h>
#include <zip.h>

#include "sim/result/npy_format.h"
#include "sim/result/npz.h"
#include "sim/result/output.h"

// Leads libzip's writes to an Output, in place of a temporary file of its own.
typedef struct {
    FILE *stream;
    const char *path;
    Pause pause;
    size_t since_pause;
    zip_error_t zip_error;
    Error *error;
    bool failed; // and `error` says why
} Sink;

static zip_int64_t sink_fail(Sink *sink) {
    zip_error_set(&sink->zip_error, ZIP_ER_WRITE, 0);
    sink->failed = !stream_check(sink->stream, sink->path, sink->error) || sink->failed;
    return -1;
}

static zip_int64_t sink_write(Sink *sink, const void *data, size_t size) {
    if (fwrite(data, 1, size, sink->stream) != size)
        return sink_fail(sink);
    sink->since_pause += size;
    if (sink->pause.call && sink->since_pause >= PAUSE_BYTES) {
        sink->since_pause = 0;
        sink->failed = !sink->pause.call(sink->pause.context, sink->error);
    }
    return sink->failed ? sink_fail(sink) : (zip_int64_t)size;
}

static zip_int64_t sink_serve(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    Sink *sink = context;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_WRITE: return sink_write(sink, data, size);
    case ZIP_SOURCE_TELL_WRITE: return ftello(sink->stream);
    case ZIP_SOURCE_SEEK_WRITE: return fseeko(sink->stream, seek->offset, seek->whence) ? sink_fail(sink) : 0;
    case ZIP_SOURCE_ERROR: return zip_error_to_data(&sink->zip_error, data, size);
    default: return 0; // there is nothing to read, and the Output commits or discards
    }
}

static bool add_entry(zip_t *zip, const NpzEntry *entry, const GString *head) {
    size_t bytes = entry->text ? 0 : array_count(&entry->array) * number_size(entry->array.type);
    zip_buffer_fragment_t parts[] = {{(zip_uint8_t *)head->str, head->len}, {entry->array.data, bytes}};
    zip_source_t *source = zip_source_buffer_fragment(zip, parts, bytes ? 2 : 1, 0);
    g_autofree char *name = g_strconcat(entry->name, ".npy", NULL);
    zip_int64_t index = source ? zip_file_add(zip, name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    // A fixed date gives the same bytes for the same arrays.
    struct tm date = {.tm_year = 80, .tm_mday = 2, .tm_isdst = -1};
    return zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_STORE, 0) == 0 &&
           zip_file_set_mtime(zip, (zip_uint64_t)index, mktime(&date), 0) == 0;
}

static bool write_archive(Sink *sink, const NpzEntry *entries, size_t count) {
    zip_source_t *source = zip_source_function_create(sink_serve, sink, NULL);
    zip_t *zip = source ? zip_open_from_source(source, ZIP_CREATE | ZIP_TRUNCATE, NULL) : NULL;
    if (!zip) {
        zip_source_free(source);
        return error_set(sink->error, STATUS_FAILED, "cannot start the archive %s", sink->path);
    }
    g_autoptr(GPtrArray) heads = g_ptr_array_new_with_free_func(g_free); // libzip reads them at zip_close
    bool written = true;
    for (size_t i = 0; written && i < count; i++) {
        GString *head =
            entries[i].text ? npy_encode_text(entries[i].text) : npy_encode_header(&entries[i].array);
        written = add_entry(zip, &entries[i], head);
        g_ptr_array_add(heads, g_string_free(head, FALSE));
    }
    written = written && zip_close(zip) == 0;
    if (!written && !sink->failed)
        error_set(sink->error, STATUS_FAILED, "cannot write %s: %s", sink->path, zip_strerror(zip));
    if (!written)
        zip_discard(zip);
    return written;
}

bool npz_write(const char *path, const NpzEntry *entries, size_t count, Pause pause, Error *error) {
    Output *output = output_open(path, error);
    if (!output)
        return false;
    Sink sink = {.stream = output_stream(output), .path = path, .pause = pause, .error = error};
    zip_error_init(&sink.zip_error);
    bool written = write_archive(&sink, entries, count);
    zip_error_fini(&sink.zip_error);
    return output_close(output, written, error);
}
