#include "sim/process/process.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/matrix/fourier.h"
#include "kernels/matrix/matrix.h"
#include "sim/process/step_grid.h"
#include "sim/text/phrase.h"

// A narrow line is worth a warning from this share of the map's range, which sampling noise seldom reaches.
static const double NARROW_LINE_SHARE = 0.2;

// Steps write to the first two by turns. The third lies between the two passes of a blur.
enum { HALF_BLURRED = 2, SCRATCH_COUNT };

struct Processor {
    Device *device;
    Fourier *fourier; // from its first use
    double *scratch[SCRATCH_COUNT];
    size_t scratch_points[SCRATCH_COUNT];
    char warning[2048];
};

// One step on its way through the kernels.
typedef struct {
    const ProcessStep *step;
    const Grid *before, *after;
    size_t first[2]; // as step_grid gives it
    MatrixFrame in;
    double *out;
} RunningStep;

static bool advance_grid(Steps steps, int index, Grid *grid, size_t first[2], Error *error) {
    return (grid_is_whole(grid, error) && step_grid(&steps.step[index], grid, first, error)) ||
           error_prefix(error, "process[%d] (%s)", index, step_names[steps.step[index].op]);
}

bool process_grid(Steps steps, const Grid *before, Grid *after, Error *error) {
    Grid grid = grid_copy(before);
    size_t first[2];
    for (int i = 0; i < steps.count; i++) {
        if (!advance_grid(steps, i, &grid, first, error)) {
            grid_free(&grid);
            return false;
        }
    }
    *after = grid;
    return true;
}

Processor *processor_create(Device *device) {
    Processor *processor = calloc(1, sizeof *processor);
    if (processor)
        processor->device = device;
    return processor;
}

void processor_destroy(Processor *processor) {
    if (!processor)
        return;
    fourier_destroy(processor->fourier);
    for (int i = 0; i < SCRATCH_COUNT; i++)
        device_free(processor->device, processor->scratch[i]);
    free(processor);
}

static double *scratch(Processor *processor, int which, size_t points, Error *error) {
    if (processor->scratch_points[which] < points) {
        device_free(processor->device, processor->scratch[which]);
        processor->scratch[which] = device_allocate(processor->device, points * sizeof(double), error);
        processor->scratch_points[which] = processor->scratch[which] ? points : 0;
    }
    return processor->scratch[which];
}

static void warn(Processor *processor, const char *text) {
    size_t length = strlen(processor->warning);
    snprintf(processor->warning + length, sizeof processor->warning - length, "%s%s", length ? "; " : "",
             text);
}

static MatrixFrame frame_of(const Grid *grid, const double *values) {
    return (MatrixFrame){values, grid->axis[AXIS_Y].points, grid->axis[AXIS_X].points};
}

static Direction direction_of(int axis) {
    return axis == AXIS_X ? ALONG_X : ALONG_Y;
}

static bool move_frame(Processor *processor, MatrixOp op, MatrixFrame in, double *out, Error *error) {
    MatrixWork work = {.op = op, .element = ELEMENT_DOUBLE, .rows = in.rows, .columns = in.columns};
    return matrix_apply(processor->device, &work, in.values, NULL, out, error);
}

static bool run_fourier(Processor *processor, const RunningStep *stage, Error *error) {
    if (!processor->fourier)
        processor->fourier = fourier_create(processor->device, error);
    if (!processor->fourier)
        return false;
    if (fourier_notice(processor->fourier))
        warn(processor, fourier_notice(processor->fourier));
    return fourier_magnitude(processor->fourier, stage->in, stage->out, error);
}

// A blur averages the points that were computed, so it is wrong where they hit or miss lines by chance.
static bool warn_of_narrow_lines(Processor *processor, const RunningStep *stage, int axis, Error *error) {
    Direction along = direction_of(axis);
    FrameSurvey survey;
    if (!frame_survey(processor->device, stage->in, &along, &survey, error))
        return false;
    const GridAxis *blurred = &stage->before->axis[axis];
    if (survey.narrow_line > NARROW_LINE_SHARE * (survey.high - survey.low))
        warn(processor,
             phrase("the map has lines narrower than its grid along %s (a step of %.3g), so the "
                    "blur may be inaccurate: give that axis more points, or for slow noise use bath.slow",
                    blurred->name, axis_spacing(blurred))
                 .text);
    return true;
}

static bool blurs_along(const RunningStep *stage, int axis) {
    return stage->step->value[axis] > 0 && stage->before->axis[axis].points > 1;
}

static bool run_blur(Processor *processor, const RunningStep *stage, Error *error) {
    MatrixFrame frame = stage->in;
    for (int a = AXIS_X; a <= AXIS_Y; a++) {
        if (!blurs_along(stage, a))
            continue;
        double sigma = stage->step->value[a] / axis_spacing(&stage->before->axis[a]);
        double *out = a == AXIS_X && blurs_along(stage, AXIS_Y)
                          ? scratch(processor, HALF_BLURRED, frame.rows * frame.columns, error)
                          : stage->out;
        if (!out || !warn_of_narrow_lines(processor, stage, a, error) ||
            !frame_blur(processor->device, frame, direction_of(a), sigma, out, error))
            return false;
        frame.values = out;
    }
    return frame.values == stage->out || move_frame(processor, MATRIX_COPY, frame, stage->out, error);
}

static bool run_cut(Processor *processor, const RunningStep *stage, Error *error) {
    int a = stage->step->given[AXIS_X] ? AXIS_X : AXIS_Y;
    const GridAxis *axis = &stage->before->axis[a];
    double wanted = stage->step->value[a], start = grid_ends(axis).first, end = grid_ends(axis).last;
    double slack = axis->points > 1 ? axis_spacing(axis) / 2 : 0;
    if (wanted < fmin(start, end) - slack || wanted > fmax(start, end) + slack)
        warn(processor, phrase("%s = %g is outside the map, so the cut is at %g", axis->name, wanted,
                               axis->at[stage->first[a]])
                            .text);
    size_t count[2] = {stage->in.columns, stage->in.rows};
    count[a] = 1;
    return frame_crop(processor->device, stage->in, stage->first, count, stage->out, error);
}

static bool run_crop(Processor *processor, const RunningStep *stage, Error *error) {
    const GridAxis *axis = stage->before->axis;
    size_t count[2] = {stage->after->axis[AXIS_X].points, stage->after->axis[AXIS_Y].points};
    if (!axis[AXIS_X].listed && !axis[AXIS_Y].listed)
        return frame_crop(processor->device, stage->in, stage->first, count, stage->out, error);
    uint32_t *kept = calloc(count[AXIS_X] + count[AXIS_Y], sizeof *kept), *next = kept;
    if (!kept)
        return error_out_of_memory(error);
    for (int a = AXIS_X; a <= AXIS_Y; a++)
        for (uint32_t i = (uint32_t)stage->first[a], *end = next + count[a]; next < end; i++)
            if (!axis[a].listed || !stage->step->given[a] || crop_keeps(&axis[a], i, stage->step->span[a]))
                *next++ = i;
    bool picked = frame_pick(processor->device, stage->in, kept, count, stage->out, error);
    free(kept);
    return picked;
}

static bool run_stage(Processor *processor, const RunningStep *stage, Error *error) {
    Device *device = processor->device;
    switch (stage->step->op) {
    case STEP_TRANSPOSE: return move_frame(processor, MATRIX_TRANSPOSE, stage->in, stage->out, error);
    case STEP_WINDOW: return frame_window(device, stage->in, stage->out, error);
    case STEP_FOURIER: return run_fourier(processor, stage, error);
    case STEP_BLUR: return run_blur(processor, stage, error);
    case STEP_DERIVATIVE: {
        int a = stage->step->given[AXIS_Y] ? AXIS_Y : AXIS_X;
        return frame_derivative(device, stage->in, direction_of(a), stage->before->axis[a].at, stage->out,
                                error);
    }
    case STEP_CROP: return run_crop(processor, stage, error);
    default: return run_cut(processor, stage, error);
    }
}

bool processor_run(Processor *processor, Steps steps, const Grid *grid, const double *values,
                   double *processed, const char **warning, Error *error) {
    if (!processor)
        return error_out_of_memory(error);
    *processor->warning = 0;
    bool going =
        steps.count > 0 || move_frame(processor, MATRIX_COPY, frame_of(grid, values), processed, error);
    Grid before = grid_copy(grid);
    for (int i = 0; going && i < steps.count; i++) {
        Grid after = grid_copy(&before);
        RunningStep stage = {.step = &steps.step[i], .before = &before, .after = &after};
        stage.in = frame_of(&before, values);
        if (advance_grid(steps, i, &after, stage.first, error))
            stage.out = i + 1 == steps.count ? processed
                                             : scratch(processor, i % 2, grid_frame_points(&after), error);
        going = stage.out && run_stage(processor, &stage, error);
        values = stage.out;
        grid_free(&before);
        before = after;
    }
    grid_free(&before);
    *warning = *processor->warning ? processor->warning : NULL;
    return going && device_wait(processor->device, error);
}
