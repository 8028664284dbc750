#include <inttypes.h>

#include "app/commands/commands.h"
#include "app/messages.h"
#include "app/outputs.h"
#include "app/running.h"
#include "kernels/traits.h"
#include "render/figure/export.h"
#include "sim/evaluator/accuracy.h"
#include "sim/result/output.h"
#include "sim/result/result_file.h"
#include "sim/result/scene_load.h"
#include "sim/scene/probe.h"
#include "sim/text/decimal.h"
#include "sim/text/names.h"

static const Option samples_option = {"samples", 0, "N", "times from 0 to the end inclusive (default: 1000)"};
static const Option jumps_option = {"jumps", 0, "FILE",
                                    "write each jump here, as CSV: trajectory,time,channel"};

typedef struct {
    const Scene *point; // with no axes
    uint32_t samples;
    Words outputs;
    const char *jumps_path; // or NULL
    const Cancel *cancel;
} TraceOrder;

static const Scene *load_point(const Arguments *arguments, Error *error) {
    const char *source = arguments_operands(arguments).text[0];
    Edits edits = arguments_edits(arguments);
    edits.may_set_swept = true;
    const Scene *scene = scene_load(source, edits, error);
    if (!scene)
        return NULL;
    print_scene_warnings(scene);
    const char *jumps_path = arguments_last(arguments, &jumps_option);
    bool spared = (!jumps_path || export_spares_data(scene, jumps_path, error)) &&
                  outputs_spare_data(output_paths(arguments), scene, error);
    const Scene *traced = spared ? scene_for_trace(scene, edits, error) : NULL;
    scene_release(scene);
    if (!traced)
        error_prefix(error, "%s", source);
    return traced;
}

static bool check_jumps_file(const TraceOrder *order, Error *error) {
    static const char *const other_formats[] = {".json", ".npz", ".png", ".svg", ".pdf",
                                                ".html", ".mp4", ".gif", NULL};
    if (!plan_samples(order->point->plan))
        return error_set(
            error, STATUS_BAD_INPUT,
            "--jumps needs trajectories, and the master equation has none; add --set solver.method=jumps");
    if (name_index(other_formats, output_ending(order->jumps_path)) >= 0)
        return error_set(error, STATUS_BAD_INPUT,
                         "--jumps writes CSV, which \"%s\" is no name for; end it with .csv",
                         order->jumps_path);
    if (outputs_include(order->outputs, order->jumps_path))
        return error_set(error, STATUS_BAD_INPUT,
                         "the trace and its jumps would both go to \"%s\"; give -o and --jumps a file each",
                         order->jumps_path);
    return output_check(order->jumps_path, error);
}

static void write_jump(void *stream, uint32_t trajectory, double time, const char *channel) {
    char text[DECIMAL_SIZE];
    decimal_format(time, text);
    fprintf(stream, "%" PRIu32 ",%s,%s\n", trajectory, text, channel);
}

// Writes the jumps as they come, where `jumps` is not NULL.
static bool compute(const TraceOrder *order, Output *jumps, Trace *trace, Error *error) {
    const Plan *plan = order->point->plan;
    TraceRequest request = {.samples = order->samples, .trajectories = plan->trajectories};
    if (jumps) {
        fputs("trajectory,time,channel\n", output_stream(jumps));
        request.on_jump = write_jump;
        request.context = output_stream(jumps);
    }
    return trace_compute(plan, &request, trace, order->cancel, error);
}

static bool write_trace(const void *content, const char *path, const Cancel *cancel, Error *error) {
    const StoredTrace *computed = content;
    return export_trace(computed->scene, &computed->trace, path, cancel, error);
}

static bool carry_out(const TraceOrder *order, Error *error) {
    if (!export_check_trace(order->point, order->outputs.text, order->outputs.count, error) ||
        (order->jumps_path && !check_jumps_file(order, error)))
        return false;
    Output *jumps = order->jumps_path ? output_open(order->jumps_path, error) : NULL;
    if (order->jumps_path && !jumps)
        return false;
    StoredTrace computed = {.scene = order->point};
    if (!compute(order, jumps, &computed.trace, error)) {
        if (jumps)
            output_close(jumps, false, error);
        return false;
    }
    print_cautions(computed.trace.cautions);
    bool written = outputs_write(order->outputs, write_trace, &computed, order->cancel, error);
    Error failure;
    if (jumps && !output_close(jumps, true, &failure))
        keep_failure(&failure, &written, error);
    bool done = written && check_trace_accuracy(order->point->plan, computed.trace.error_estimate,
                                                "the trace is written", error);
    trace_free(&computed.trace);
    return done;
}

static bool run_trace(const Arguments *arguments, Error *error) {
    int64_t samples = DEFAULT_TRACE_SAMPLES;
    if (!arguments_integer(arguments, &samples_option, 2, MAX_TRACE_SAMPLES, &samples, error) ||
        !check_device_options(arguments, error))
        return false;
    TraceOrder order = {
        .point = load_point(arguments, error),
        .samples = (uint32_t)samples,
        .outputs = output_paths(arguments),
        .jumps_path = arguments_last(arguments, &jumps_option),
    };
    order.cancel = catch_interrupts();
    bool done = order.point && carry_out(&order, error);
    scene_release(order.point);
    return done;
}

const Command trace_command = {
    .name = "trace",
    .operands = "SCENE",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Follow one point of a scene through time",
    .details =
        "Swept parameters come from --set, else from view.probe, else from `parameters`. The columns are\n"
        "time,p0,p1,sx,sy,sz,upper,epsilon,delta, as CSV on standard output without -o. With jumps they\n"
        "are the mean of solver.trajectories. A trace runs on one processor, whatever --device says.",
    .options = (const Option *const[]){&output_option, &set_option, &samples_option, &jumps_option,
                                       &device_option, &threads_option, &quiet_option, NULL},
    .run = run_trace,
};
