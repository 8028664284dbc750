// Works out each filter's table of weights on the host, and hands the filter to a back end.
#include <stdlib.h>

#include "kernels/matrix/backend.h"

// Past this many σ a Gaussian holds 2e-9 of its weight, about the finest tolerance that a scene may ask for.
static const double BLUR_REACH = 6;

bool frame_survey(Device *device, MatrixFrame frame, const Direction *lines_along, FrameSurvey *survey,
                  Error *error) {
    SurveyRequest request = {frame, lines_along != NULL, lines_along ? *lines_along : ALONG_X};
    FrameSurvey parts[SURVEY_PARTS];
    if (!ON_DEVICE(device, cpu_survey, gpu_survey)(device, &request, parts, error))
        return false;
    *survey = survey_of_nothing();
    for (int i = 0; i < SURVEY_PARTS; i++)
        *survey = survey_merge(*survey, parts[i]);
    survey->mean /= (double)(frame.rows * frame.columns);
    return true;
}

static Filter whole_frame_filter(FilterKind kind, MatrixFrame frame, double *out) {
    return (Filter){.kind = kind, .in = frame, .out = out, .rows = frame.rows, .columns = frame.columns};
}

static double *table_create(size_t count, Error *error) {
    double *table = calloc(count, sizeof *table);
    if (!table)
        error_set(error, STATUS_FAILED, "out of memory");
    return table;
}

// Frees the table.
static bool run_with_table(Device *device, Filter filter, double *table, size_t count, Error *error) {
    double *on_device = device_allocate(device, count * sizeof *table, error);
    filter.table = on_device;
    bool done = on_device && device_copy(device, on_device, table, count * sizeof *table, error) &&
                ON_DEVICE(device, cpu_filter, gpu_filter)(device, &filter, error);
    device_free(device, on_device);
    free(table);
    return done;
}

static void fill_hann(double *weights, size_t count) {
    for (size_t i = 0; i < count; i++)
        weights[i] = count == 1 ? 1 : 0.5 - 0.5 * cos(TWO_PI * (double)i / (double)(count - 1));
}

bool frame_window(Device *device, MatrixFrame frame, double *out, Error *error) {
    FrameSurvey survey;
    if (!frame_survey(device, frame, NULL, &survey, error))
        return false;
    double *table = table_create(frame.columns + frame.rows, error);
    if (!table)
        return false;
    fill_hann(table, frame.columns);
    fill_hann(table + frame.columns, frame.rows);
    Filter filter = whole_frame_filter(FILTER_WINDOW, frame, out);
    filter.mean = survey.mean;
    return run_with_table(device, filter, table, frame.columns + frame.rows, error);
}

bool frame_blur(Device *device, MatrixFrame frame, Direction along, double sigma, double *out, Error *error) {
    size_t length = frame_length(frame, along);
    size_t radius = (size_t)fmin(ceil(BLUR_REACH * sigma), (double)(length - 1)), taps = 2 * radius + 1;
    double *table = table_create(taps + length, error);
    if (!table)
        return false;
    double *weights = table + radius, *scales = table + taps;
    weights[0] = 1;
    for (size_t k = 1; k <= radius; k++)
        weights[k] = *(weights - k) = exp(-0.5 * pow((double)k / sigma, 2));

    // Point i has as much weight before it as point length - 1 - i has after it.
    double side = 0;
    for (size_t i = 0; i < length; i++) {
        side += i > 0 && i <= radius ? weights[i] : 0;
        scales[i] += side;
        scales[length - 1 - i] += side;
    }
    for (size_t i = 0; i < length; i++)
        scales[i] = 1 / (1 + scales[i]);

    Filter filter = whole_frame_filter(FILTER_BLUR, frame, out);
    filter.along = along;
    filter.radius = radius;
    return run_with_table(device, filter, table, taps + length, error);
}

bool frame_derivative(Device *device, MatrixFrame frame, Direction along, const double *positions,
                      double *out, Error *error) {
    size_t length = frame_length(frame, along), last = length - 1;
    double *table = table_create(2 * length, error);
    if (!table)
        return false;
    table[1] = 1 / (positions[1] - positions[0]);
    table[2 * last] = 1 / (positions[last] - positions[last - 1]);
    // The slope of the parabola through three points, which on an even grid is the central difference.
    for (size_t i = 1; i < last; i++) {
        double before = positions[i] - positions[i - 1], after = positions[i + 1] - positions[i];
        table[2 * i] = after / before / (before + after);
        table[2 * i + 1] = before / after / (before + after);
    }
    Filter filter = whole_frame_filter(FILTER_DERIVATIVE, frame, out);
    filter.along = along;
    return run_with_table(device, filter, table, 2 * length, error);
}

bool frame_crop(Device *device, MatrixFrame frame, const size_t first[2], const size_t count[2], double *out,
                Error *error) {
    Filter filter = {.kind = FILTER_CROP, .in = frame, .out = out, .rows = count[1], .columns = count[0]};
    filter.corner = first[1] * frame.columns + first[0];
    return ON_DEVICE(device, cpu_filter, gpu_filter)(device, &filter, error);
}

bool frame_pick(Device *device, MatrixFrame frame, const uint32_t *kept, const size_t count[2], double *out,
                Error *error) {
    size_t length = count[0] + count[1];
    double *table = table_create(length, error);
    if (!table)
        return false;
    for (size_t i = 0; i < length; i++)
        table[i] = kept[i];
    Filter filter = {.kind = FILTER_PICK, .in = frame, .out = out, .rows = count[1], .columns = count[0]};
    return run_with_table(device, filter, table, length, error);
}
