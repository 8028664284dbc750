// What one panel shows of one result, in any of its frames.
#pragma once

#include <glib.h>

#include "kernels/trace.h"
#include "render/figure/overlay.h"
#include "sim/fit/agreement.h"
#include "sim/process/process.h"
#include "sim/result/result.h"

typedef enum { FORM_MAP, FORM_CURVE, FORM_NUMBER, FORM_TRACE } SubjectForm;

typedef struct {
    const Scene *scene;
    Panel panel;
    SubjectForm form;
    bool with_data; // it shows the data, or the theory brought to the data's units
    Grid grid;      // of one frame as it is drawn: a curve runs along x, and its y is the point it was cut at
    size_t first, stride; // of its values within a frame of the field
    ProcessStep step[3];  // that a Fourier panel applies to the field
    int step_count;
    char *x_label, *y_label, *value_label;
    bool label_names_observable; // the values have the default label
    char *caption;               // where a cut or a trace was taken, or NULL
    ProbeMarks cuts, ring;       // a cut is taken at the nearest point, and a trace at the probe itself
    View view;                   // the scene's, with the range and scale that hold for this panel

    // Once it has a result:
    const Result *result;
    const Field *field;
    Agreement agreement;
    Field compared;          // one of its arrays, on a borrowed grid
    double *points;          // the data along a curve, or NULL
    ColorScale scale;        // for all frames; its range is a curve's too
    double *values, *errors; // of the frame that was last fetched, where they are not the field's own
    double *positions;       // of a curve's values, which are in the order of its cells
    Trace trace;
    int64_t fetched; // that frame, or -1
} Subject;

int subject_count(const Scene *scene);
// Says why if the scene cannot have that panel. Needs subject_free even then.
bool subject_plan(Subject *subject, const Scene *scene, int index, Error *error);
bool subject_attach(Subject *subject, const Result *result, Error *error);
// Goes through all the frames for their range, and crops a spectrum to where any of them shows.
bool subject_find_scale(Subject *subject, const Cancel *cancel, Error *error);
// In place of that, for another frame of the same panel.
bool subject_copy_scale(Subject *subject, const Subject *from, Error *error);
void subject_free(Subject *subject);

// The frame's values on the subject's grid, as a series if they are a curve. They last until the next fetch.
bool subject_fetch(Subject *subject, uint32_t frame, Series *series, const Cancel *cancel, Error *error);

// The data that go with a fetched curve, as points. Their count is 0 where there are none.
Series subject_points(const Subject *subject);

// Puts a step after the subject's own, and changes its grid to match.
bool subject_add_step(Subject *subject, ProcessStep step, Error *error);
