// Traces, averaged over slow noise. Every column is averaged, the time too, since the duration may be noisy.
#include <stdlib.h>
#include <string.h>

#include "kernels/noise/averaging.h"
#include "kernels/noise/families.h"
#include "kernels/noise/ranges.h"

// The mean is the first trace plus the mean of the others' differences from it. So a column that the noise
// does not change keeps its bits.
typedef struct {
    Trace *mean;
    size_t numbers; // of all the columns, which lie one after another
    double *sum, mass;
} TraceSum;

static void add_numbers(TraceSum *sum, const double *numbers, double weight) {
    for (size_t i = 0; i < sum->numbers; i++)
        sum->sum[i] += weight * (numbers[i] - sum->mean->column[0][i]);
    sum->mass += weight;
}

// Once the first trace is in `mean`.
static bool begin_sum(TraceSum *sum, Error *error) {
    sum->numbers = (size_t)sum->mean->samples * (size_t)sum->mean->columns;
    return (sum->sum = calloc(sum->numbers, sizeof *sum->sum)) || error_out_of_memory(error);
}

static void finish_sum(const TraceSum *sum) {
    for (size_t i = 0; i < sum->numbers; i++)
        sum->mean->column[0][i] += sum->sum[i] / sum->mass;
}

static void report(const TraceRequest *request, double done) {
    if (request->on_progress)
        request->on_progress(request->context, done);
}

typedef struct {
    const Plan *plan;
    Plan *point;
    const TraceRequest *request;
    const Cancel *cancel;
    Error *error;
    Quadrature rule;
    TraceSum sum;
    double *nodes; // the traces of one panel
    InnerReport inner;
    double errors;
} Tracing;

static bool trace_at(Tracing *tracing, double z, Trace *trace) {
    const Plan *plan = tracing->plan;
    const NoiseSource source = plan_noise(plan)->source[0];
    tracing->point->parameter[source.parameter] =
        plan->parameter[source.parameter] + z * plan->parameter[source.sigma];
    plan_derive(tracing->point);
    TraceRequest request = *tracing->request;
    request.on_progress = NULL;
    if (!cancel_check(tracing->cancel, tracing->error) ||
        !trace_compute(tracing->point, &request, trace, tracing->cancel, tracing->error))
        return false;
    inner_report_add(&tracing->inner, (InnerReport){trace->error_estimate, trace->cautions});
    if (trace->error_estimate > plan->tolerance) // as for a map
        tracing->rule.budget = fmax(tracing->rule.budget, trace->error_estimate);
    return true;
}

// The tolerance is for what is measured, and not for the times and the fields beside it.
static double largest_error(const Tracing *tracing, double width) {
    const Trace *mean = tracing->sum.mean;
    double largest = 0;
    for (int c = 1; c < mean->columns; c++) {
        const bool measured = strcmp(mean->name[c], "epsilon") != 0 && strcmp(mean->name[c], "delta") != 0;
        const double *column = tracing->nodes + (size_t)c * mean->samples;
        for (uint32_t i = 0; measured && i < mean->samples; i++)
            largest = fmax(largest, panel_error(&tracing->rule, column + i, tracing->sum.numbers, width));
    }
    return largest;
}

// `room` counts the halvings that are still allowed.
static bool add_panel(Tracing *tracing, double low, double width, int *room) {
    const Quadrature *rule = &tracing->rule;
    const size_t numbers = tracing->sum.numbers;
    for (size_t j = 0; j < PANEL_NODES; j++) {
        Trace node;
        if (!trace_at(tracing, low + width * rule->place[j], &node))
            return false;
        memcpy(tracing->nodes + j * numbers, node.column[0], numbers * sizeof(double));
        trace_free(&node);
    }
    const double error = largest_error(tracing, width);
    if (*room > 0 && !panel_suffices(rule, error, 1, largest_density(low, low + width), width)) {
        --*room;
        return add_panel(tracing, low, width / 2, room) &&
               add_panel(tracing, low + width / 2, width / 2, room);
    }
    double weight[PANEL_NODES];
    panel_weights(rule, low, width, weight);
    for (size_t j = 0; j < PANEL_NODES; j++) {
        add_numbers(&tracing->sum, tracing->nodes + j * numbers, weight[j]);
        tracing->errors += weight[j] * error;
    }
    report(tracing->request, fmin((low + width + rule->reach) / (2 * rule->reach), 1));
    return true;
}

static bool add_panels(Tracing *tracing) {
    const Plan *plan = tracing->plan;
    double below = -tracing->rule.reach, above = tracing->rule.reach;
    bool traced = noise_reach(plan, plan->parameter, &below, tracing->error) &&
                  noise_reach(plan, plan->parameter, &above, tracing->error);
    const uint32_t panels = panels_to_cover(above - below, first_panel_width(&tracing->rule));
    const double width = (above - below) / panels;
    int room = MOST_PANELS_A_POINT;
    for (uint32_t i = 0; traced && i < panels; i++)
        traced = add_panel(tracing, below + i * width, width, &room);
    return traced;
}

// A trace runs for its duration whatever the mode, and has populations beside the observable.
static bool choose_rule(Tracing *tracing) {
    Plan *transient = plan_copy(tracing->plan);
    if (!transient)
        return error_out_of_memory(tracing->error);
    transient->mode = MODE_FINAL;
    transient->observable_norm = fmax(transient->observable_norm, 1);
    tracing->rule = quadrature_of(transient);
    suit_to_quadrature(tracing->point, &tracing->rule);
    free(transient);
    return true;
}

bool quadrature_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                      Error *error) {
    Tracing tracing = {
        plan, plan_without_sources(plan, 1, error), request, cancel, error, .sum = {.mean = trace}};
    if (!tracing.point)
        return false;
    bool traced =
        choose_rule(&tracing) && trace_at(&tracing, 0, trace) && begin_sum(&tracing.sum, error) &&
        (tracing.nodes = host_allocate(PANEL_NODES * tracing.sum.numbers * sizeof(double), error)) &&
        add_panels(&tracing);
    if (traced) {
        finish_sum(&tracing.sum);
        trace->cautions = tracing.inner.cautions;
        trace->error_estimate =
            tracing.inner.error_estimate + tracing.errors / tracing.sum.mass + tracing.rule.cut_off_error;
    }
    free(tracing.point), free(tracing.sum.sum), free(tracing.nodes);
    return traced;
}

bool drawing_trace(const Plan *plan, const TraceRequest *request, Trace *trace, const Cancel *cancel,
                   Error *error) {
    Plan *point = plan_without_sources(plan, (int)plan_noise(plan)->sources, error);
    TraceSum sum = {.mean = trace};
    TraceRequest one = *request;
    one.trajectories = 1;
    one.on_progress = NULL;
    bool traced = point != NULL;
    for (uint32_t i = 0; traced && i < request->trajectories; i++, one.first_trajectory++) {
        Trace later = {0}, *own = i == 0 ? trace : &later;
        draw_noise(point, plan, plan->parameter, 0, one.first_trajectory);
        traced = cancel_check(cancel, error) && trace_compute(point, &one, own, cancel, error) &&
                 (i > 0 || begin_sum(&sum, error));
        if (traced) {
            add_numbers(&sum, own->column[0], 1);
            trace->error_estimate = fmax(trace->error_estimate, own->error_estimate);
            trace->cautions |= own->cautions;
            report(request, (i + 1.0) / request->trajectories);
        }
        trace_free(&later);
    }
    if (traced)
        finish_sum(&sum);
    free(point), free(sum.sum);
    return traced;
}
