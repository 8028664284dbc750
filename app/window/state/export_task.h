// Writes a figure or data in the background, computing what is not at hand.
#pragma once

#include <cairo.h>

#include "app/window/state/maps.h"
#include "render/controls/knob.h"
#include "sim/fit/fit.h"

typedef struct ExportTask ExportTask;

typedef enum { EXPORT_VALUES, EXPORT_MOTION, EXPORT_SLIDER } ExportSubject;

typedef struct {
    const char *path; // NULL for a preview, which is an image with this longer side
    double preview_side;
    ExportSubject subject;
    Knob knob;
    bool turning; // as in a MotionMovie
} ExportOrder;

// Of the selection's main quantity, at its scene's full size and in all frames. Takes what it can from
// `maps`. `fit` is the one that the scene is the outcome of, or NULL.
ExportTask *export_task_start(const ViewSelection *selection, const Maps *maps, const Fit *fit,
                              ExportOrder order, Error *error);
// Cancels it if it is still running.
void export_task_release(ExportTask *task);

const char *export_task_path(const ExportTask *task);
// Of a preview that has ended; NULL where it has failed.
cairo_surface_t *export_task_image(const ExportTask *task);
// Of the computing, from 0 to 1.
double export_task_done(const ExportTask *task);
// Sets the error where it has failed.
JobState export_task_state(const ExportTask *task, Error *error);
