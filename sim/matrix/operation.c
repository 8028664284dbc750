#include "sim/matrix/operation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/matrix/fourier.h"
#include "sim/matrix/arithmetic.h"
#include "sim/matrix/numbers.h"
#include "sim/process/step_grid.h"

static const NamedMatrixOp operations[] = {
    {"transpose", MATRIX_TRANSPOSE, false, NULL},
    {"multiply", MATRIX_MULTIPLY, false, "Product"},
    {"add", MATRIX_ADD, false, "Sum"},
    {"subtract", MATRIX_SUBTRACT, false, "Difference"},
    {"scale", MATRIX_SCALE, false, "Scaled value"},
    {"or", MATRIX_OR, false, "Union"},
    {"threshold", MATRIX_THRESHOLD, false, "Above the threshold"},
    {"fourier", MATRIX_COPY, true, "Fourier magnitude"},
    {"shift", MATRIX_SHIFT, false, NULL},
};

const NamedMatrixOp *operation_find(const char *name, Error *error) {
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        if (g_ascii_strcasecmp(name, operations[i].name) == 0)
            return &operations[i];
        g_string_append_printf(names, "%s%s", i ? ", " : "", operations[i].name);
    }
    error_set(error, STATUS_BAD_INPUT, "matrix has no operation \"%s\"; it has %s", name, names->str);
    return NULL;
}

bool operation_step(const NamedMatrixOp *operation, ProcessStep *step) {
    *step = (ProcessStep){.op = operation->fourier ? STEP_FOURIER : STEP_TRANSPOSE};
    return operation->fourier || operation->op == MATRIX_TRANSPOSE;
}

bool grids_match(const Grid *a, const Grid *b) {
    for (int i = 0; i < MAX_AXES; i++) {
        const GridAxis *p = &a->axis[i], *q = &b->axis[i];
        if (p->points != q->points || !p->at != !q->at)
            return false;
        for (uint32_t k = 0; p->at && k < p->points; k++)
            if (!(fabs(p->at[k] - q->at[k]) <=
                  1e-6 * fabs(p->at[p->points - 1] - p->at[0]) + 1e-12 * fabs(p->at[k])))
                return false;
    }
    return true;
}

// A list of numbers goes with a single row or column, since text cannot tell them apart.
static bool shapes_match(const Array *a, const Array *b) {
    if (a->rank > b->rank)
        return shapes_match(b, a);
    if (a->rank < 2 && a->rank < b->rank && b->rank <= 2)
        return array_count(a) == array_count(b) && (b->shape[0] == 1 || b->shape[b->rank - 1] == 1);
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

static bool check_pair(const Executor *executor, const Dataset *a, const Dataset *b, Error *error) {
    if (!shapes_match(&a->array, &b->array))
        return error_set(error, STATUS_BAD_INPUT, "the shapes differ: %s is %s, but %s is %s", a->name,
                         array_shape_phrase(&a->array).text, b->name, array_shape_phrase(&b->array).text);
    if (dataset_has_axes(a) && dataset_has_axes(b) && !grids_match(&a->grid, &b->grid))
        notify(executor->notices,
               "%s and %s have different axes; the points are paired by position, on the axes of %s", a->name,
               b->name, a->name);
    return true;
}

// The last two dimensions are the matrix, and any before them count frames. A grid knows which is which.
static MatrixRequest frames_of(const Dataset *dataset) {
    const Array *array = &dataset->array;
    MatrixRequest request = {.work.columns = array->rank > 0 ? array->shape[array->rank - 1] : 1};
    request.work.rows = dataset_has_axes(dataset) ? dataset->grid.axis[AXIS_Y].points
                        : array->rank > 1         ? array->shape[array->rank - 2]
                                                  : 1;
    size_t frame = request.work.rows * request.work.columns;
    request.frames = frame ? array_count(array) / frame : 0;
    return request;
}

static bool transpose(const Executor *executor, const Dataset *input, Array *out, Error *error) {
    *out = input->array;
    if (out->rank > 1) {
        out->shape[out->rank - 1] = input->array.shape[out->rank - 2];
        out->shape[out->rank - 2] = input->array.shape[out->rank - 1];
    }
    if (!array_allocate(out, error))
        return false;
    MatrixRequest request = frames_of(input);
    request.work.op = MATRIX_TRANSPOSE;
    request.work.element = element_of(out->type);
    request.input[0] = input->array.data;
    request.output = out->data;
    return request.frames == 0 || executor->run(executor->context, &request, error);
}

// One NaN would spread to the whole transform, and so would a sum that overflows.
static bool check_transformable(const Dataset *input, Error *error) {
    size_t count = array_count(&input->array);
    if (count == 0)
        return error_set(error, STATUS_BAD_INPUT, "%s is %s, so it has nothing to transform", input->name,
                         array_shape_phrase(&input->array).text);
    const long double largest = 1e280L;
    for (size_t i = 0; i < count; i++)
        if (!(fabsl(array_get(&input->array, i)) <= largest))
            return error_set(
                error, STATUS_BAD_INPUT,
                "%s has %Lg at %s, and a Fourier transform needs finite numbers, up to %Lg in size",
                input->name, array_get(&input->array, i), array_place_phrase(&input->array, i).text, largest);
    return true;
}

static bool transform_in_place(const Executor *executor, Device *device, MatrixRequest frames, double *values,
                               Error *error) {
    size_t points = frames.work.rows * frames.work.columns, bytes = points * sizeof *values;
    Fourier *fourier = fourier_create(device, error);
    double *room = fourier ? device_allocate(device, 2 * bytes, error) : NULL;
    if (room && fourier_notice(fourier))
        notify(executor->notices, "%s", fourier_notice(fourier));
    bool going = room != NULL;
    for (size_t frame = 0; going && frame < frames.frames; frame++, values += points)
        going = device_copy(device, room, values, bytes, error) &&
                fourier_magnitude(fourier, (MatrixFrame){room, frames.work.rows, frames.work.columns},
                                  room + points, error) &&
                device_copy(device, values, room + points, bytes, error);
    device_free(device, room);
    fourier_destroy(fourier);
    return going;
}

static bool transform(const Executor *executor, const Dataset *input, Array *out, Error *error) {
    if (!check_transformable(input, error) || !array_convert(&input->array, NUMBER_FLOAT64, out, error))
        return false;
    Device *device = executor->open_device(executor->context, error);
    bool done = device && transform_in_place(executor, device, frames_of(input), out->data, error);
    device_close(device);
    return done;
}

bool operation_run(const Executor *executor, const NamedMatrixOp *operation, double scalar,
                   const Dataset *inputs, Dataset *output, Error *error) {
    *output = (Dataset){.name = operation->name};
    bool pair = matrix_input_count(operation->op) == 2;
    if (pair && !check_pair(executor, &inputs[0], &inputs[1], error))
        return false;
    const Dataset *leader =
        pair && !dataset_has_axes(&inputs[0]) && dataset_has_axes(&inputs[1]) ? &inputs[1] : inputs;
    output->grid = grid_copy(&leader->grid);

    ProcessStep step;
    size_t unused[2];
    if (!operation_step(operation, &step)) {
        output->array = leader->array;
        output->array.data = NULL;
        return arithmetic_run(executor, operation->op, scalar, inputs, &output->array, error);
    }
    if (dataset_has_axes(inputs) && !step_grid(&step, &output->grid, unused, error))
        return error_prefix(error, "%s of %s", operation->name, inputs->name);
    return (operation->fourier ? transform : transpose)(executor, inputs, &output->array, error);
}
