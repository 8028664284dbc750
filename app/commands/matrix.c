#include <string.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "render/figure/export.h"
#include "sim/evaluator/devices.h"
#include "sim/matrix/operation.h"
#include "sim/measured/measured_file.h"
#include "sim/result/output.h"
#include "sim/scene/quantity.h"

static const Option by_option = {"by", 0, "X", "the factor for scale, or the whole number for shift"};
static const Option above_option = {"above", 0, "X", "threshold marks the values above this"};
static const Option array_option = {"array", 0, "NAME", "the array to read from a .npz (default: values)"};
static const Option labels_option = {"labels", 0, NULL, "skip the first row and column of a CSV file"};
static const Option frames_option = {"frames", 0, NULL,
                                     "a CSV result with two axes is a stack of curves, not a map"};
static const Option plain_option = {"plain", 0, NULL, "take a result's values alone, without its axes"};

typedef struct {
    const Arguments *arguments;
    const NamedMatrixOp *operation;
    double scalar;
    Words inputs, outputs;
    Runner *runner; // from its first use
} Order;

static bool run_tiles(void *context, const MatrixRequest *request, Error *error) {
    Order *order = context;
    if (!order->runner)
        order->runner = runner_from_arguments(order->arguments, error);
    if (!order->runner)
        return false;
    Job *job = runner_post_matrix(order->runner, request);
    bool done = wait_at_terminal(order->arguments, order->runner, job, "tiles", error);
    job_release(job);
    return done;
}

static Device *open_device(void *context, Error *error) {
    const Order *order = context;
    DeviceChoice choice;
    return choose_at_terminal(order->arguments, "auto", &choice, error) ? devices_open(&choice, 0, error)
                                                                        : NULL;
}

static bool read_scalar(Order *order, Error *error) {
    MatrixOp op = order->operation->op;
    const Option *needed = op == MATRIX_THRESHOLD                     ? &above_option
                           : op == MATRIX_SCALE || op == MATRIX_SHIFT ? &by_option
                                                                      : NULL;
    const Option *const either[] = {&by_option, &above_option};
    for (size_t i = 0; i < COUNT_OF(either); i++)
        if ((arguments_last(order->arguments, either[i]) != NULL) != (either[i] == needed))
            return error_set(error, STATUS_BAD_INPUT, "%s %s --%s X", order->operation->name,
                             either[i] == needed ? "needs" : "does not take", either[i]->name);
    if (!needed)
        return true;
    if (op == MATRIX_SHIFT) {
        int64_t shift = 0;
        bool read = arguments_integer(order->arguments, needed, INT64_MIN, INT64_MAX, &shift, error);
        order->scalar = (uint8_t)shift;
        return read;
    }
    const char *text = arguments_last(order->arguments, needed);
    return number_parse(text, &order->scalar) ||
           error_set(error, STATUS_BAD_INPUT, "--%s is \"%s\", but must be a number such as -0.5",
                     needed->name, text);
}

static bool read_order(Order *order, Error *error) {
    Words operands = arguments_operands(order->arguments);
    order->operation = operation_find(operands.text[0], error);
    if (!order->operation)
        return false;
    order->inputs = (Words){operands.text + 1, operands.count - 1};
    size_t needed = (size_t)matrix_input_count(order->operation->op);
    if (order->inputs.count != needed)
        return error_set(error, STATUS_BAD_INPUT, "%s takes %s, not %zu; the output goes after -o",
                         order->operation->name, needed == 1 ? "one input" : "two inputs",
                         order->inputs.count);
    order->outputs = output_paths(order->arguments);
    for (size_t i = 0; i < order->outputs.count; i++)
        if (!output_check(order->outputs.text[i], error))
            return false;
    return read_scalar(order, error);
}

static bool read_inputs(const Order *order, Dataset *inputs, Error *error) {
    if (order->operation->op == MATRIX_SHIFT)
        return dataset_read_bytes(order->inputs.text[0], inputs, error);
    ReadOptions options = {.csv.labels = arguments_last(order->arguments, &labels_option) != NULL,
                           .member = arguments_last(order->arguments, &array_option),
                           .notices = {print_message}};
    if (!arguments_decimal(order->arguments, &options.csv.decimal, error))
        return false;
    for (size_t i = 0; i < order->inputs.count; i++) {
        if (!dataset_read(order->inputs.text[i], &options, &inputs[i], error))
            return false;
        if (!dataset_has_axes(&inputs[i]) && looks_like_sweep(&inputs[i].array))
            notify(options.notices,
                   "%s looks like a sweep with a row for each point, but is taken as a plain matrix; qfringe "
                   "data makes a map of it",
                   inputs[i].name);
    }
    return true;
}

static bool take_frames(const Order *order, Dataset *inputs, Error *error) {
    if (!arguments_last(order->arguments, &frames_option))
        return true;
    bool has_frames = false;
    for (size_t i = 0; i < order->inputs.count; i++)
        has_frames |= dataset_take_as_stack(&inputs[i]);
    return has_frames || error_set(error, STATUS_BAD_INPUT,
                                   "--frames needs a CSV result, with columns for two axes and for value");
}

// A result can also be drawn, so the export path takes all its formats.
static bool goes_by_export(const Dataset *output, const char *path) {
    return output->result && dataset_format(path) != FORMAT_NPY;
}

static bool check_format(const Dataset *output, const char *path, Error *error) {
    if (goes_by_export(output, path))
        return export_check(output->result->scene, &path, 1, error);
    return dataset_check_format(output, path, error);
}

static bool write_outputs(const Order *order, const Dataset *output, Error *error) {
    bool bytes = order->operation->op == MATRIX_SHIFT, going = true;
    for (size_t i = 0; going && !bytes && i < order->outputs.count; i++)
        going = check_format(output, order->outputs.text[i], error);
    if (going && !bytes)
        outputs_warn_of_frames(order->outputs, &output->grid);
    const Cancel *cancel = catch_interrupts();
    for (size_t i = 0; going && i < order->outputs.count; i++) {
        const char *path = order->outputs.text[i];
        if (bytes)
            going = output_write_file(path, output->array.data, array_count(&output->array), error);
        else if (goes_by_export(output, path))
            going = export_result(output->result, path, cancel, error);
        else
            going = dataset_write(output, path, cancel, error);
    }
    return going;
}

static bool compute(Order *order, Dataset inputs[2], Dataset *output, Error *error) {
    Executor executor = {run_tiles, open_device, order, {print_message}};
    bool plain = arguments_last(order->arguments, &plain_option) != NULL;
    for (int i = 0; plain && i < 2; i++)
        grid_free(&inputs[i].grid);
    return operation_run(&executor, order->operation, order->scalar, inputs, output, error) &&
           (plain || operation_keep_scene(&executor, order->operation, order->scalar, inputs, output, error));
}

static bool run(const Arguments *arguments, Error *error) {
    Order order = {.arguments = arguments};
    Dataset inputs[2] = {0}, output = {0};
    bool done = read_order(&order, error) && read_inputs(&order, inputs, error) &&
                take_frames(&order, inputs, error) && compute(&order, inputs, &output, error);
    dataset_clear(&inputs[0]);
    dataset_clear(&inputs[1]);
    if (order.runner)
        runner_destroy(order.runner);
    done = done && write_outputs(&order, &output, error);
    dataset_clear(&output);
    return done;
}

const Command matrix_command = {
    .name = "matrix",
    .operands = "OP IN [IN]",
    .fewest_operands = 1,
    .most_operands = 3,
    .summary = "Transpose, combine or transform matrices and results",
    .details = "OP is one of:\n"
               "  transpose A             swap rows and columns\n"
               "  multiply A B            element by element; so are add and subtract\n"
               "  scale A --by X\n"
               "  threshold A --above X   make a mask\n"
               "  or A B                  bitwise, of integers: the union of two masks\n"
               "  fourier A               magnitude of the 2-D transform, with zero in the middle\n"
               "  shift FILE --by N       add N to every byte of any file, modulo 256\n\n"
               "Matrices are .npy, .npz or CSV files. With no -o, CSV goes to the standard output.\n"
               "A result keeps its axes, and can also be written as a figure.",
    .options = (const Option *const[]){&output_option, &by_option, &above_option, &array_option,
                                       &decimal_option, &labels_option, &frames_option, &plain_option,
                                       &device_option, &threads_option, &quiet_option, NULL},
    .run = run,
};
