#include "kernels/cpu/matrix_loops.h"
#include "kernels/matrix/backend.h"

enum {
    GRAIN_POINTS = 1 << 15,
    STRIP = 32 // points of a row that are blurred together, in as many sums as fit in registers
};

static size_t rows_a_grain(size_t columns) {
    return 1 + GRAIN_POINTS / columns;
}

ALWAYS_INLINE void filter_rows(const Filter *shared, FilterKind kind, size_t first, size_t end) {
    Filter filter = *shared;
    filter.kind = kind; // a constant, which takes the choice out of the loop
    for (size_t row = first; row < end; row++)
        for (size_t column = 0; column < filter.columns; column++)
            filter.out[row * filter.columns + column] = filter_point(&filter, row, column);
}

DEFINE_LOOP(window, filter_rows(context, FILTER_WINDOW, first, end))
DEFINE_LOOP(derivative, filter_rows(context, FILTER_DERIVATIVE, first, end))
DEFINE_LOOP(crop, filter_rows(context, FILTER_CROP, first, end))

typedef struct {
    const Filter *filter;
    double *padded_rows; // along x: one for each thread, with `radius` zeros at each end
} Blur;

static size_t padded_length(const Filter *filter) {
    return filter->columns + 2 * filter->radius;
}

// blur_point for STRIP neighbours in a row. They all use the offsets that any of them can reach.
ALWAYS_INLINE void blur_strip(const Filter *filter, FrameLine line, double *out) {
    size_t along_strip = filter->along == ALONG_X;
    FrameLine last = line;
    last.index += along_strip * (STRIP - 1);
    double sums[STRIP] = {0};
    for (ptrdiff_t k = -reach_before(last, filter->radius); k <= reach_after(line, filter->radius); k++) {
        const double weight = blur_weights(filter)[k], *values = line.at + k * line.stride;
#pragma GCC unroll 32
        for (size_t i = 0; i < STRIP; i++)
            sums[i] += weight * values[i];
    }
    memcpy(out, sums, sizeof sums);
    for (size_t i = 0; i < STRIP; i++)
        out[i] *= blur_scales(filter)[line.index + along_strip * i];
}

ALWAYS_INLINE void blur_rows(const Blur *blur, size_t first, size_t end, int thread) {
    const Filter *filter = blur->filter;
    size_t columns = filter->columns;
    if (columns < STRIP) {
        filter_rows(filter, FILTER_BLUR, first, end);
        return;
    }
    for (size_t row = first; row < end; row++) {
        const double *values = filter->in.values + row * columns;
        if (filter->along == ALONG_X) {
            double *padded = blur->padded_rows + (size_t)thread * padded_length(filter) + filter->radius;
            values = memcpy(padded, values, columns * sizeof *values);
        }
        for (size_t next = 0; next < columns; next += STRIP) {
            size_t column = smaller(next, columns - STRIP); // the last strip overlaps the one before
            FrameLine line = frame_line(filter->in, filter->along, row, column);
            line.at = values + column;
            blur_strip(filter, line, filter->out + row * columns + column);
        }
    }
}

DEFINE_LOOP(blur_loop, blur_rows(context, first, end, thread))

static bool run_blur(Device *device, const Filter *filter, Error *error) {
    size_t rows = filter->along == ALONG_X ? (size_t)device->info.cores : 0;
    size_t bytes = rows * padded_length(filter) * sizeof(double);
    Blur blur = {filter, device_allocate(device, bytes, error)};
    if (!blur.padded_rows)
        return false;
    memset(blur.padded_rows, 0, bytes);
    loop_run(device, &blur_loop, filter->rows, rows_a_grain(filter->columns * 4), &blur);
    device_free(device, blur.padded_rows);
    return true;
}

bool cpu_filter(Device *device, const Filter *filter, Error *error) {
    static const Loop *const loops[] = {
        [FILTER_WINDOW] = &window, [FILTER_DERIVATIVE] = &derivative, [FILTER_CROP] = &crop};
    if (filter->kind == FILTER_BLUR)
        return run_blur(device, filter, error);
    loop_run(device, loops[filter->kind], filter->rows, rows_a_grain(filter->columns), filter);
    return true;
}

typedef struct {
    const SurveyRequest *request;
    Survey *parts;
} Surveying;

static void survey_parts(void *context, size_t first, size_t end, int thread) {
    const Surveying *surveying = context;
    const SurveyRequest request = *surveying->request;
    (void)thread;
    for (size_t part = first; part < end; part++) {
        Survey survey = survey_of_nothing();
        size_t end_row = request.frame.rows * (part + 1) / SURVEY_PARTS;
        for (size_t row = request.frame.rows * part / SURVEY_PARTS; row < end_row; row++)
            for (size_t column = 0; column < request.frame.columns; column++)
                survey = survey_merge(survey, survey_point(&request, row, column));
        surveying->parts[part] = survey;
    }
}

bool cpu_survey(Device *device, const SurveyRequest *request, Survey parts[SURVEY_PARTS], Error *error) {
    (void)error;
    Surveying surveying = {request, parts};
    size_t grain = 1 + (size_t)SURVEY_PARTS * GRAIN_POINTS / (request->frame.rows * request->frame.columns);
    pool_for(device_pool(device), SURVEY_PARTS, grain, survey_parts, &surveying);
    return true;
}
