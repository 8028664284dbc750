// The one way in which results, traces and spectra leave the program. The path's ending names the format:
//
//   .npz .csv .txt    data; "-" and /dev/stdout mean CSV on the standard output
//   .png .svg .pdf    a figure; of a stack, up to 12 frames as panels, or a file for each frame where the
//                     path is such as frame%03d.png
//   .mp4 .gif         a movie of z
//   .html             a live page
//
// Every file is written whole or not at all. Any thread may call these, and several at once. `cancel` may be
// NULL.
#pragma once

#include "kernels/trace.h"
#include "render/figure/sheet.h"
#include "sim/evaluator/spectrum.h"
#include "sim/measured/measured_file.h"
#include "sim/result/result.h"

bool export_is_page(const char *path);

// Finds what can be known to go wrong before any computing, and touches nothing.
bool export_check(const Scene *scene, const char *const *paths, size_t count, Error *error);
bool export_result(const Result *result, const char *path, const Cancel *cancel, Error *error);
// Refuses the path of the scene's own data.file, as the two above do.
bool export_spares_data(const Scene *scene, const char *path, Error *error);

// Several results as the panels of one figure or movie, in the first one's style, or as a page's scenes.
bool export_check_panels(const Scene *const *scenes, size_t scene_count, const char *path, Error *error);
bool export_panels(const Result *const *results, size_t count, const char *path, const Cancel *cancel,
                   Error *error);

// For a movie that is not of z: an .mp4, a .gif or numbered frames. NULL where that cannot be written.
const FigureFormat *export_movie_format(const Scene *scene, const char *path, Error *error);

// `scene` is the one that the file should carry, and gives the style and the units.
bool export_check_trace(const Scene *scene, const char *const *paths, size_t count, Error *error);
bool export_trace(const Scene *scene, const Trace *trace, const char *path, const Cancel *cancel,
                  Error *error);

bool export_check_spectrum(const Scene *scene, const char *const *paths, size_t count, Error *error);
bool export_spectrum(const Spectrum *spectrum, const char *path, const Cancel *cancel, Error *error);

// Measured data alone. Only the title and the view of `style` count, and no file carries it.
bool export_check_measured(const char *path, Error *error);
bool export_measured(const DataReading *reading, const Scene *style, const char *path, const Cancel *cancel,
                     Error *error);
