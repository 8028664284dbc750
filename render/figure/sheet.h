// The figure of one or more results: their panels side by side.
#pragma once

#include "kernels/trace.h"
#include "render/figure/figure.h"
#include "sim/evaluator/spectrum.h"
#include "sim/measured/measured_file.h"
#include "sim/result/result.h"

typedef struct {
    Medium medium;
    bool animated; // a page for each frame; otherwise a stack's frames share one page
    FigureWriter write;
} FigureFormat;

// Whether each frame gets a file of its own.
static inline bool format_is_numbered(FigureFormat format) {
    return format.animated && format.medium != MEDIUM_MOVIE;
}

static inline bool figure_write(const Figure *figure, FigureFormat format, const char *path, Error *error) {
    return format_is_numbered(format) ? figure_write_frames(figure, format.write, path, error)
                                      : format.write(figure, path, error);
}

// What sheet_write would refuse, as far as the scenes tell.
bool sheet_check(const Scene *const *scenes, size_t count, FigureFormat format, Error *error);
bool sheet_write(const Scene *const *scenes, const Result *const *results, size_t count, FigureFormat format,
                 const char *path, const Cancel *cancel, Error *error);
// The still figure, scaled to so many pixels along its longer side. NULL on failure.
cairo_surface_t *sheet_image(const Result *const *results, size_t count, double side, const Cancel *cancel,
                             Error *error);

// One of a movie's pictures. The result may have been solved for a scene with another view.
typedef struct {
    const Scene *scene;
    const Result *result;
    const char *caption; // or NULL
} SheetStep;

// From the first step to the last and back, with ranges that hold them all. The file carries `scene`.
bool sheet_write_to_and_fro(const Scene *scene, const SheetStep *steps, uint32_t count, FigureFormat format,
                            const char *path, const Cancel *cancel, Error *error);

// As sheet_check and sheet_write, for a trace, whose columns are drawn in strips over one axis of time.
bool trace_sheet_check(const Scene *scene, FigureFormat format, Error *error);
bool trace_sheet_write(const Scene *scene, const Trace *trace, FigureFormat format, const char *path,
                       const Cancel *cancel, Error *error);

// The same for a spectrum: its quasienergies, above the modes' values.
bool spectrum_sheet_check(const Scene *scene, FigureFormat format, Error *error);
bool spectrum_sheet_write(const Spectrum *spectrum, FigureFormat format, const char *path,
                          const Cancel *cancel, Error *error);

// A measured map or curve by itself. `shown` has its projected values.
bool measured_sheet_write(const DataReading *reading, const double *shown, const Scene *style,
                          FigureFormat format, const char *path, const Cancel *cancel, Error *error);
