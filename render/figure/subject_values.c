#include <math.h>
#include <stdlib.h>

#include "render/figure/axis_cells.h"
#include "render/figure/labels.h"
#include "render/figure/subject.h"
#include "sim/result/reprocess.h"
#include "sim/scene/probe.h"

enum { TRACE_SAMPLES = 4001 };

// By the master equation, which is the mean of all trajectories at a fraction of their cost.
static bool compute_trace(Subject *subject, uint32_t frame, const Cancel *cancel, Error *error) {
    const Scene *point = scene_at_drawn_probe(subject->scene, frame, error);
    if (!point)
        return error_prefix(error, "the trace at the probe");
    g_autofree Plan *plan = g_memdup2(point->plan, point->plan->bytes);
    scene_release(point);
    plan->method = METHOD_MASTER;
    trace_free(&subject->trace);
    Trace trace;
    bool computed = trace_compute(plan, &(TraceRequest){.samples = TRACE_SAMPLES}, &trace, cancel, error);
    subject->trace = computed ? trace : (Trace){0};
    return computed || error_prefix(error, "the trace at the probe");
}

static double *gather(const Subject *subject, const double *frame) {
    size_t count = grid_frame_points(&subject->grid);
    double *line = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        line[i] = frame[subject->first + i * subject->stride];
    return line;
}

static const double *frame_of(const Subject *subject, const double *values, uint32_t frame) {
    return values + frame * grid_frame_points(&subject->field->grid);
}

static const double *field_values(const Subject *subject, uint32_t frame) {
    return frame_of(subject, subject->panel == PANEL_STDERR ? subject->field->errors : subject->field->values,
                    frame);
}

static void sort_curve(Subject *subject) {
    const GridAxis *x = &subject->grid.axis[AXIS_X];
    AxisCells cells = cells_of_axis(x);
    subject->positions = g_memdup2(x->at, x->points * sizeof *x->at);
    axis_cells_sort(&cells, subject->positions);
    axis_cells_sort(&cells, subject->values);
    if (subject->errors)
        axis_cells_sort(&cells, subject->errors);
    axis_cells_free(&cells);
}

static bool derive(Subject *subject, uint32_t frame, const Cancel *cancel, Error *error) {
    g_clear_pointer(&subject->values, g_free);
    g_clear_pointer(&subject->errors, g_free);
    g_clear_pointer(&subject->positions, g_free);
    if (subject->form == FORM_TRACE)
        return compute_trace(subject, frame, cancel, error);
    if (subject->panel == PANEL_FOURIER) {
        subject->values = g_new(double, grid_frame_points(&subject->grid));
        return process_frame_here((Steps){subject->step, subject->step_count}, &subject->field->grid,
                                  field_values(subject, frame), subject->values, error);
    }
    if (subject->form != FORM_MAP) {
        subject->values = gather(subject, field_values(subject, frame));
        if (subject->field->errors && subject->panel != PANEL_STDERR)
            subject->errors = gather(subject, frame_of(subject, subject->field->errors, frame));
    }
    g_clear_pointer(&subject->points, g_free);
    if (subject->form == FORM_CURVE && subject->field->values == subject->agreement.model)
        subject->points = gather(subject, subject->agreement.data); // whose axes rise, and need no sorting
    if (subject->form == FORM_CURVE && subject->grid.axis[AXIS_X].listed)
        sort_curve(subject);
    return true;
}

bool subject_fetch(Subject *subject, uint32_t frame, Series *series, const Cancel *cancel, Error *error) {
    static const double origin = 0;
    if (!cancel_check(cancel, error) || (subject->fetched != frame && !derive(subject, frame, cancel, error)))
        return false;
    subject->fetched = frame;
    bool at_probe =
        subject->panel == PANEL_CUT_X || subject->panel == PANEL_CUT_Y || subject->panel == PANEL_TRACE;
    bool is_measured = subject->panel == PANEL_DATA || subject->panel == PANEL_RESIDUAL;
    *series = (Series){
        .color = at_probe || subject->points ? PROBE_COLOR : 0, .dots = is_measured, .small = is_measured};
    if (subject->form == FORM_TRACE) {
        series->x = trace_column(&subject->trace, "time");
        series->y = trace_column(&subject->trace, observable_trace_column(subject->scene));
        series->count = subject->trace.samples;
    } else {
        series->x = subject->form == FORM_NUMBER ? &origin
                    : subject->positions         ? subject->positions
                                                 : subject->grid.axis[AXIS_X].at;
        series->y = subject->values ? subject->values : field_values(subject, frame);
        series->error = subject->errors;
        series->count = grid_frame_points(&subject->grid);
    }
    return true;
}

Series subject_points(const Subject *subject) {
    return (Series){.x = subject->positions,
                    .y = subject->points,
                    .dots = true,
                    .small = true,
                    .count = subject->points ? grid_frame_points(&subject->grid) : 0};
}

static bool attach_data(Subject *subject, Error *error) {
    const Agreement *agreement = &subject->agreement;
    if (!agreement_find(subject->result->scene, result_shown(subject->result)->values, &subject->agreement,
                        error))
        return false;
    subject->compared.grid = subject->result->raw.grid;
    subject->compared.values = subject->panel == PANEL_DATA       ? agreement->data
                               : subject->panel == PANEL_RESIDUAL ? agreement->residual
                                                                  : agreement->model;
    subject->field = &subject->compared;
    return true;
}

bool subject_attach(Subject *subject, const Result *result, Error *error) {
    subject->result = result;
    if (subject->with_data)
        return attach_data(subject, error);
    subject->field =
        subject->panel == PANEL_RAW || subject->panel == PANEL_STDERR ? &result->raw : result_shown(result);
    if (result->derived && subject->label_names_observable) {
        g_free(subject->value_label);
        subject->value_label = g_strdup("Derived value");
    }
    return subject->panel != PANEL_STDERR || subject->field->errors ||
           error_set(error, STATUS_BAD_INPUT,
                     "view.panels has \"stderr\", but the result holds no standard errors");
}

// Sampling noise is as strong at a spectrum's rim as anywhere, and one point in e²⁵ reaches 5 times its rms.
static double noise_ceiling(const Grid *grid, const double *spectrum) {
    size_t width = grid->axis[AXIS_X].points, height = grid->axis[AXIS_Y].points;
    double squares = 0;
    for (size_t i = 0; i < width + height; i++)
        squares += pow(spectrum[i < width ? i : (i - width) * width], 2);
    return 5 * sqrt(squares / (double)(width + height));
}

// Widens `reach` to hold the points of a spectrum that show against its own peak, and above any noise.
static void include_visible(double reach[2], const Grid *grid, const double *spectrum, bool noisy) {
    Bounds bounds = bounds_empty();
    bounds_include(&bounds, spectrum, grid_frame_points(grid));
    Range shown = range_of_bounds(bounds, true);
    double noise = noisy ? noise_ceiling(grid, spectrum) : 0;
    double faintest = 4 * noise < shown.to ? fmax(shown.from, noise) : shown.from;
    const GridAxis *x = &grid->axis[AXIS_X], *y = &grid->axis[AXIS_Y];
    for (size_t i = 0; i < grid_frame_points(grid); i++) {
        if (spectrum[i] > faintest) {
            reach[AXIS_X] = fmax(reach[AXIS_X], fabs(x->at[i % x->points]));
            reach[AXIS_Y] = fmax(reach[AXIS_Y], fabs(y->at[i / x->points]));
        }
    }
}

// A finely sampled map has all its spectrum in a speck at the centre, so the empty rim is cut away.
static bool crop_spectrum(Subject *subject, const double reach[2], Error *error) {
    ProcessStep crop = {.op = STEP_CROP};
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        const GridAxis *axis = &subject->grid.axis[a];
        Range cells = range_of_cells(axis);
        crop.given[a] = true;
        crop.span[a][1] = reach[a] + 2.5 * (cells.to - cells.from) / axis->points;
        crop.span[a][0] = -crop.span[a][1];
    }
    return subject_add_step(subject, crop, error);
}

bool subject_find_scale(Subject *subject, const Cancel *cancel, Error *error) {
    const View *view = &subject->view;
    bool is_spectrum = subject->panel == PANEL_FOURIER && subject->form == FORM_MAP;
    double reach[2] = {0};
    Bounds bounds = bounds_empty();
    bool needs_bounds = !view->has_range || subject->form == FORM_MAP; // whose bar marks what lies past it
    for (uint32_t frame = 0; needs_bounds && frame < subject->field->grid.axis[AXIS_Z].points; frame++) {
        Series series;
        if (!subject_fetch(subject, frame, &series, cancel, error))
            return false;
        bounds_include_series(&bounds, &series);
        bounds_include(&bounds, subject->points, subject_points(subject).count);
        if (is_spectrum)
            include_visible(reach, &subject->grid, series.y, subject->result->raw.errors);
        result_rest_frames(subject->result, frame, 1);
    }
    subject->scale = color_scale_of_view(view, bounds);
    if (subject->form != FORM_MAP && !view->has_range)
        subject->scale.range = range_for_curves(bounds, view->logarithmic);
    return !is_spectrum || crop_spectrum(subject, reach, error);
}

bool subject_copy_scale(Subject *subject, const Subject *from, Error *error) {
    subject->scale = from->scale;
    bool is_cropped = from->step_count > subject->step_count;
    return !is_cropped || subject_add_step(subject, from->step[subject->step_count], error);
}
