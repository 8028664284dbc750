#include "render/figure/export.h"

#include <glib.h>

#include "render/figure/html_file.h"
#include "render/figure/sheet.h"
#include "sim/result/output.h"
#include "sim/result/result_file.h"
#include "sim/result/spectrum_file.h"
#include "sim/result/table.h"

typedef enum { FORMAT_ARCHIVE, FORMAT_TABLE, FORMAT_FIGURE, FORMAT_PAGE } FormatKind;

typedef struct {
    const char *ending;
    FormatKind kind;
    TableForm table;
    FigureFormat figure;
} Format;

static const Format formats[] = {
    {".csv", FORMAT_TABLE, .table = TABLE_CSV},
    {".txt", FORMAT_TABLE, .table = TABLE_GNUPLOT},
    {".npz", .kind = FORMAT_ARCHIVE},
    {".png", FORMAT_FIGURE, .figure = {MEDIUM_PIXELS, false, figure_write_png}},
    {".svg", FORMAT_FIGURE, .figure = {MEDIUM_VECTORS, false, figure_write_svg}},
    {".pdf", FORMAT_FIGURE, .figure = {MEDIUM_VECTORS, false, figure_write_pdf}},
    {".mp4", FORMAT_FIGURE, .figure = {MEDIUM_MOVIE, true, figure_write_mp4}},
    {".gif", FORMAT_FIGURE, .figure = {MEDIUM_MOVIE, true, figure_write_gif}},
    {".html", .kind = FORMAT_PAGE},
    {".htm", .kind = FORMAT_PAGE},
};
static const Format numbered_formats[] = {
    {".png", FORMAT_FIGURE, .figure = {MEDIUM_PIXELS, true, figure_write_png}},
    {".svg", FORMAT_FIGURE, .figure = {MEDIUM_VECTORS, true, figure_write_svg}},
    {".pdf", FORMAT_FIGURE, .figure = {MEDIUM_VECTORS, true, figure_write_pdf}},
};

static const Format *format_of(const char *path, bool has_frames, Error *error) {
    g_autofree char *first_frame = has_frames ? frame_path(path, 0) : NULL;
    const char *ending = output_ending(path);
    for (size_t i = 0; first_frame && i < COUNT_OF(numbered_formats); i++)
        if (g_ascii_strcasecmp(ending, numbered_formats[i].ending) == 0)
            return &numbered_formats[i];
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (g_ascii_strcasecmp(ending, formats[i].ending) == 0)
            return &formats[i];
    error_set(
        error, STATUS_BAD_INPUT,
        "cannot write \"%s\": its ending must name a format: .npz, .csv, .txt, .png, .svg, .pdf, .html, .mp4 "
        "or .gif",
        path);
    return NULL;
}

// `what` is such as "a trace".
static const Format *still_format_of(const char *path, const char *what, Error *error) {
    const Format *format = format_of(path, false, error);
    if (!format || !(format->figure.animated || format->kind == FORMAT_PAGE))
        return format;
    error_set(error, STATUS_BAD_INPUT, "cannot write %s: %s makes no %s; write a .png, .svg or .pdf", path,
              what, format->kind == FORMAT_PAGE ? "page" : "movie");
    return NULL;
}

bool export_is_page(const char *path) {
    Error unknown;
    const Format *format = format_of(path, false, &unknown);
    return format && format->kind == FORMAT_PAGE;
}

static bool has_frames(const Scene *scene) {
    return scene->plan->axis_count == MAX_AXES;
}

static bool check_one_result(const Format *format, size_t count, const char *path, Error *error) {
    return count == 1 ||
           error_set(error, STATUS_BAD_INPUT,
                     "cannot write %s: a %s file holds one result, and only a figure holds several", path,
                     format->ending);
}

bool export_spares_data(const Scene *scene, const char *path, Error *error) {
    const char *file = scene_keyword(scene, "data.file");
    return !file || !output_same_place(file, path) ||
           error_set(error, STATUS_BAD_INPUT,
                     "%s holds the measurement, and is not overwritten; name another output", path);
}

// Each scene has a still figure of its own.
static bool check_page(const Scene *const *scenes, size_t count, const char *path, Error *error) {
    bool sound = html_check_template(error);
    for (size_t i = 0; sound && i < count; i++)
        sound = sheet_check(&scenes[i], 1, (FigureFormat){.medium = MEDIUM_PIXELS}, error);
    return sound || error_prefix(error, "cannot write %s", path);
}

// Gives the format.
static const Format *check_panels(const Scene *const *scenes, size_t count, const char *path, Error *error) {
    bool any_frames = false;
    for (size_t i = 0; i < count; i++) {
        if (!export_spares_data(scenes[i], path, error))
            return NULL;
        any_frames |= has_frames(scenes[i]);
    }
    const Format *format = format_of(path, any_frames, error);
    if (!format)
        return NULL;
    if (format->kind == FORMAT_PAGE)
        return check_page(scenes, count, path, error) ? format : NULL;
    bool sound = format->kind == FORMAT_FIGURE ? sheet_check(scenes, count, format->figure, error) ||
                                                     error_prefix(error, "cannot write %s", path)
                                               : check_one_result(format, count, path, error);
    return sound ? format : NULL;
}

bool export_check_panels(const Scene *const *scenes, size_t scene_count, const char *path, Error *error) {
    const Format *format = check_panels(scenes, scene_count, path, error);
    g_autofree char *first_frame = format && format_is_numbered(format->figure) ? frame_path(path, 0) : NULL;
    return format && output_check(first_frame ? first_frame : path, error) &&
           (format->figure.medium != MEDIUM_MOVIE || movie_check_ffmpeg(error));
}

bool export_check(const Scene *scene, const char *const *paths, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++)
        if (!export_check_panels(&scene, 1, paths[i], error))
            return false;
    return true;
}

const FigureFormat *export_movie_format(const Scene *scene, const char *path, Error *error) {
    const Format *format = format_of(path, true, error);
    if (!format || !format->figure.animated) {
        error_set(error, STATUS_BAD_INPUT,
                  "cannot write %s: a movie is an .mp4, a .gif, or numbered frames such as frame%%03d.png",
                  path);
        return NULL;
    }
    g_autofree char *first_frame = format_is_numbered(format->figure) ? frame_path(path, 0) : NULL;
    bool sound = export_spares_data(scene, path, error) &&
                 output_check(first_frame ? first_frame : path, error) &&
                 (first_frame || movie_check_ffmpeg(error));
    return sound ? &format->figure : NULL;
}

typedef bool (*SheetCheck)(const Scene *scene, FigureFormat format, Error *error);

static bool check_stills(const Scene *scene, const char *const *paths, size_t count, const char *what,
                         SheetCheck check_sheet, Error *error) {
    for (size_t i = 0; i < count; i++) {
        const Format *format = still_format_of(paths[i], what, error);
        if (!format || !output_check(paths[i], error))
            return false;
        if (format->kind == FORMAT_FIGURE && !check_sheet(scene, format->figure, error))
            return error_prefix(error, "cannot write %s", paths[i]);
    }
    return true;
}

bool export_check_trace(const Scene *scene, const char *const *paths, size_t count, Error *error) {
    return check_stills(scene, paths, count, "a trace", trace_sheet_check, error);
}

bool export_check_spectrum(const Scene *scene, const char *const *paths, size_t count, Error *error) {
    return check_stills(scene, paths, count, "a spectrum", spectrum_sheet_check, error);
}

// Of a result, or else of a trace. The standard output gets its rows as they come.
static bool write_table(const Result *result, const char *value_name, const Trace *trace, TableForm form,
                        const char *path, const Cancel *cancel, Error *error) {
    Output *output = NULL;
    if (!output_is_standard(path) && !(output = output_open(path, error)))
        return false;
    FILE *stream = output ? output_stream(output) : stdout;
    const char *name = output ? path : "to standard output";
    bool written = result ? table_write_result(stream, name, form, result, value_name, cancel, error)
                          : table_write_trace(stream, name, form, trace, cancel, error);
    return output ? output_close(output, written, error) : written;
}

static bool write_data(const Result *result, const Format *format, const char *path, const Cancel *cancel,
                       Error *error) {
    return format->kind == FORMAT_TABLE
               ? write_table(result, "value", NULL, format->table, path, cancel, error)
               : result_write(result, path, cancel, error);
}

bool export_panels(const Result *const *results, size_t count, const char *path, const Cancel *cancel,
                   Error *error) {
    const Scene **scenes = g_new(const Scene *, count);
    for (size_t i = 0; i < count; i++)
        scenes[i] = results[i]->scene;
    const Format *format = check_panels(scenes, count, path, error);
    bool written =
        format && (format->kind == FORMAT_FIGURE
                       ? sheet_write(scenes, results, count, format->figure, path, cancel, error)
                   : format->kind == FORMAT_PAGE ? html_write(results, count, path, cancel, error)
                                                 : write_data(results[0], format, path, cancel, error));
    g_free(scenes);
    return written;
}

bool export_result(const Result *result, const char *path, const Cancel *cancel, Error *error) {
    return export_panels(&result, 1, path, cancel, error);
}

bool export_trace(const Scene *scene, const Trace *trace, const char *path, const Cancel *cancel,
                  Error *error) {
    const Format *format = still_format_of(path, "a trace", error);
    if (!format)
        return false;
    if (format->kind == FORMAT_FIGURE)
        return trace_sheet_write(scene, trace, format->figure, path, cancel, error);
    return format->kind == FORMAT_TABLE ? write_table(NULL, NULL, trace, format->table, path, cancel, error)
                                        : trace_write(scene, trace, path, error);
}

// Its rows are plain columns, as those of a trace are.
static bool write_spectrum_table(const Spectrum *spectrum, TableForm form, const char *path,
                                 const Cancel *cancel, Error *error) {
    const Branches *branches = &spectrum->branches;
    const GridAxis *axis = &spectrum->grid.axis[AXIS_X];
    const uint32_t count = (uint32_t)branches->count, rows = branches->points * count;
    double *position = g_new(double, 2 * (size_t)rows), *branch = position + rows;
    for (uint32_t row = 0; row < rows; row++)
        position[row] = axis->at[row / count], branch[row] = row % count;
    const Trace table = {.samples = rows,
                         .columns = 4,
                         .name = {axis->name, "branch", "quasienergy", "value"},
                         .column = {position, branch, branches->quasienergy, branches->value}};
    bool written = write_table(NULL, NULL, &table, form, path, cancel, error);
    g_free(position);
    return written;
}

bool export_spectrum(const Spectrum *spectrum, const char *path, const Cancel *cancel, Error *error) {
    const Format *format = still_format_of(path, "a spectrum", error);
    if (!format)
        return false;
    if (format->kind == FORMAT_FIGURE)
        return spectrum_sheet_write(spectrum, format->figure, path, cancel, error);
    return format->kind == FORMAT_TABLE ? write_spectrum_table(spectrum, format->table, path, cancel, error)
                                        : spectrum_write(spectrum, path, error);
}

bool export_check_measured(const char *path, Error *error) {
    return still_format_of(path, "measured data", error) && output_check(path, error);
}

bool export_measured(const DataReading *reading, const Scene *style, const char *path, const Cancel *cancel,
                     Error *error) {
    const Format *format = still_format_of(path, "measured data", error);
    if (!format)
        return false;
    const Measured *map = &reading->map;
    g_autofree double *shown = g_new(double, measured_points(map));
    measured_project(map, shown);
    if (format->kind == FORMAT_FIGURE)
        return measured_sheet_write(reading, shown, style, format->figure, path, cancel, error);
    const Result plain = {.raw = {map->grid, shown, NULL}};
    return format->kind == FORMAT_TABLE
               ? write_table(&plain, map->name, NULL, format->table, path, cancel, error)
               : measured_write(map, shown, path, error);
}
