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
DEFINE_LOOP(pick, filter_rows(context, FILTER_PICK, first, end))
DEFINE_LOOP(narrow_blur, filter_rows(context, FILTER_BLUR, first, end))

// Each thread copies what it is blurring to scratch memory, where it stays in the cache.
typedef struct {
    const Filter *filter;
    double *scratch;
    size_t scratch_count; // for each thread
} Blur;

// blur_point for STRIP neighbours in a row. They all use the offsets that any of them can reach.
ALWAYS_INLINE void blur_strip(const Filter *filter, Direction along, FrameLine line, double *out) {
    typedef double Vector __attribute__((vector_size(32), aligned(8), may_alias));
    size_t along_strip = along == ALONG_X;
    FrameLine last = line;
    last.index += along_strip * (STRIP - 1);
    Vector sums[STRIP * sizeof(double) / sizeof(Vector)] = {0};
    for (ptrdiff_t k = -reach_before(last, filter->radius); k <= reach_after(line, filter->radius); k++)
#pragma GCC unroll 8
        for (size_t i = 0; i < COUNT_OF(sums); i++)
            sums[i] += blur_weights(filter)[k] * ((const Vector *)(line.at + k * line.stride))[i];
    const double *scale = blur_scales(filter) + line.index;
#pragma GCC unroll 8
    for (size_t i = 0; i < COUNT_OF(sums); i++)
        ((Vector *)out)[i] = along == ALONG_X ? sums[i] * ((const Vector *)scale)[i] : sums[i] * *scale;
}

static size_t strip_count(const Filter *filter) {
    return (filter->columns + STRIP - 1) / STRIP;
}

// The last strip overlaps the one before.
static size_t strip_start(const Filter *filter, size_t strip) {
    return smaller(strip * STRIP, filter->columns - STRIP);
}

// A strip reaches less than its own width past the ends of the row, where it finds zeros.
ALWAYS_INLINE void blur_rows(const Blur *blur, size_t first, size_t end, int thread) {
    const Filter *filter = blur->filter;
    size_t columns = filter->columns;
    double *padded = blur->scratch + (size_t)thread * blur->scratch_count;
    memset(padded, 0, blur->scratch_count * sizeof(double));
    for (size_t row = first; row < end; row++) {
        memcpy(padded + STRIP, filter->in.values + row * columns, columns * sizeof(double));
        for (size_t strip = 0; strip < strip_count(filter); strip++) {
            size_t column = strip_start(filter, strip);
            FrameLine line = {padded + STRIP + column, 1, column, columns};
            blur_strip(filter, ALONG_X, line, filter->out + row * columns + column);
        }
    }
}

ALWAYS_INLINE void blur_columns(const Blur *blur, size_t first, size_t end, int thread) {
    const Filter *filter = blur->filter;
    double *packed = blur->scratch + (size_t)thread * blur->scratch_count;
    for (size_t strip = first; strip < end; strip++) {
        size_t column = strip_start(filter, strip), repeated = strip * STRIP - column;
        for (size_t row = 0; row < filter->rows; row++)
            memcpy(packed + row * STRIP, filter->in.values + row * filter->columns + column,
                   STRIP * sizeof(double));
        for (size_t row = 0; row < filter->rows; row++) {
            double sums[STRIP];
            blur_strip(filter, ALONG_Y, (FrameLine){packed + row * STRIP, STRIP, row, filter->rows}, sums);
            memcpy(filter->out + row * filter->columns + strip * STRIP, sums + repeated,
                   (STRIP - repeated) * sizeof(double));
        }
    }
}

DEFINE_LOOP(blur_along_x, blur_rows(context, first, end, thread))
DEFINE_LOOP(blur_along_y, blur_columns(context, first, end, thread))

static bool run_blur(Device *device, const Filter *filter, Error *error) {
    Blur blur = {.filter = filter};
    blur.scratch_count = filter->along == ALONG_X ? filter->columns + 2 * STRIP : filter->rows * STRIP;
    blur.scratch =
        device_allocate(device, (size_t)device->info.cores * blur.scratch_count * sizeof(double), error);
    if (!blur.scratch)
        return false;
    if (filter->along == ALONG_X)
        loop_run(device, &blur_along_x, filter->rows, rows_a_grain(filter->columns + filter->radius * STRIP),
                 &blur);
    else
        loop_run(device, &blur_along_y, strip_count(filter), 1, &blur);
    device_free(device, blur.scratch);
    return true;
}

bool cpu_filter(Device *device, const Filter *filter, Error *error) {
    static const Loop *const loops[] = {[FILTER_WINDOW] = &window,
                                        [FILTER_BLUR] = &narrow_blur,
                                        [FILTER_DERIVATIVE] = &derivative,
                                        [FILTER_CROP] = &crop,
                                        [FILTER_PICK] = &pick};
    if (filter->kind == FILTER_BLUR && filter->columns >= STRIP)
        return run_blur(device, filter, error);
    loop_run(device, loops[filter->kind], filter->rows, rows_a_grain(filter->columns), filter);
    return true;
}

typedef struct {
    const SurveyRequest *request;
    FrameSurvey *parts;
} Surveying;

static void survey_parts(void *context, size_t first, size_t end, int thread) {
    const Surveying *surveying = context;
    const SurveyRequest request = *surveying->request;
    (void)thread;
    for (size_t part = first; part < end; part++) {
        FrameSurvey survey = survey_of_nothing();
        size_t end_row = request.frame.rows * (part + 1) / SURVEY_PARTS;
        for (size_t row = request.frame.rows * part / SURVEY_PARTS; row < end_row; row++)
            for (size_t column = 0; column < request.frame.columns; column++)
                survey = survey_add(survey, &request, row, column);
        surveying->parts[part] = survey;
    }
}

bool cpu_survey(Device *device, const SurveyRequest *request, FrameSurvey parts[SURVEY_PARTS], Error *error) {
    (void)error;
    Surveying surveying = {request, parts};
    size_t grain = 1 + (size_t)SURVEY_PARTS * GRAIN_POINTS / (request->frame.rows * request->frame.columns);
    pool_for(device_pool(device), SURVEY_PARTS, grain, survey_parts, &surveying);
    return true;
}
