// The input is a result, a trace or a figure, for each of their readers. One that starts with a brace is
// instead the `info` and, after a form feed, the `scene` of a sound archive, which lets it past the
// checksums.
#include "sim/result/archive.h"
#include "sim/result/npz.h"
#include "sim/result/result_file.h"
#include "sim/result/spectrum_file.h"
#include "tests/fuzz/input_file.h"

static const char *archive_of_texts(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_auto(GStrv) parts = g_strsplit(text, "\f", 2);
    Array pair = {.type = NUMBER_FLOAT64, .rank = 1, .shape = {2}, .data = (double[]){0, 1}};
    const NpzEntry entries[] = {
        {.name = "info", .text = parts[0]}, {.name = "scene", .text = parts[1] ? parts[1] : "{}"},
        {.name = "x", .array = pair},       {.name = "values", .array = pair},
        {.name = "raw", .array = pair},     {.name = "raw_x", .array = pair},
        {.name = "time", .array = pair},
    };
    const char *path = input_file("", 0);
    Error error;
    g_assert_true(npz_write(path, entries, COUNT_OF(entries), (Pause){0}, &error));
    return path;
}

static void check_refusal(bool read, const Error *error) {
    g_assert_true(read || (error->status == STATUS_BAD_INPUT && *error->message));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *path = size && *data == '{' ? archive_of_texts(data, size) : input_file(data, size);
    Error error = {0};
    g_autofree char *text =
        result_file_recognise(data, size) ? result_file_scene_text(path, &error) : g_strdup("");
    check_refusal(text, &error);
    ArchiveKind kind = archive_kind_at(path);
    if (kind == ARCHIVE_SPECTRUM) {
        Spectrum spectrum = {0};
        check_refusal(spectrum_read(path, &spectrum, &error), &error);
        spectrum_clear(&spectrum);
    } else if (kind == ARCHIVE_TRACE) {
        StoredTrace *stored = stored_trace_read(path, &error);
        check_refusal(stored, &error);
        stored_trace_free(stored);
    } else {
        Result *result = result_read(path, NULL, &error);
        check_refusal(result, &error);
        result_free(result);
    }
    return 0;
}
