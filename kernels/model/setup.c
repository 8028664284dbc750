#include "kernels/model/setup.h"

#include <stdlib.h>

#include "kernels/solver.h"

// The inner points are uneven, to avoid the round values at which a model is special.
static uint32_t sampled_index(uint32_t points, uint32_t kept, uint32_t k) {
    if (kept == points || k == 0)
        return k;
    double nudge = k + 1 < kept ? 0.6 * (fmod(0.6180339887 * k, 1) - 0.5) : 0;
    return (uint32_t)lround((points - 1) * (k + nudge) / (kept - 1));
}

static bool list_axis_values(Setup *setup, bool sample) {
    static const uint32_t sampled[MAX_AXES + 1][MAX_AXES] = {{1, 1, 1}, {16, 1, 1}, {4, 4, 1}, {3, 3, 2}};
    const Plan *plan = setup->plan;
    Axis *kept = setup->batch.plan.axis;
    for (int a = 0; a < MAX_AXES; a++) {
        if (sample && kept[a].points > sampled[plan->axis_count][a])
            kept[a].points = sampled[plan->axis_count][a];
        setup->axis_value_count += kept[a].points;
    }
    double *value = setup->axis_values = malloc(setup->axis_value_count * sizeof *value);
    for (int a = 0; value && a < MAX_AXES; a++) {
        setup->batch.axis_values[a] = value;
        for (uint32_t k = 0; k < kept[a].points; k++)
            *value++ = axis_value(&plan->axis[a], sampled_index(plan->axis[a].points, kept[a].points, k));
    }
    return value != NULL;
}

Setup *setup_create(const Plan *plan, bool sample, Error *error) {
    Setup *setup = calloc(1, sizeof *setup);
    if (setup) {
        setup->plan = plan;
        setup->batch.plan = *plan;
    }
    if (!setup || !list_axis_values(setup, sample))
        error_set(error, STATUS_FAILED, "out of memory");
    else
        setup->equations = equations_create(plan, error);
    if (!setup || !setup->equations) {
        setup_destroy(setup);
        return NULL;
    }
    setup->batch.form = &setup->equations->form;
    const double of_a_long_mean = 0.12; // measured on random models
    double window = plan->mode == MODE_MEAN ? 1 - plan->skip : 1;
    setup->batch.sensitivity = plan->mode == MODE_FINAL ? 1 : fmin(1, of_a_long_mean / window);
    setup->batch.pitch = map_offset(setup->batch.form, 2);
    const double loosest = 0.01; // beyond it, errors no longer follow their leading order
    setup->batch.tolerance = fmin(model_step_tolerance(plan) / plan->observable_norm, loosest);
    setup->batch.refinement = ceil(fmax(plan->refinement, 1));
    return setup;
}

void setup_destroy(Setup *setup) {
    if (!setup)
        return;
    equations_destroy(setup->equations);
    free(setup->axis_values);
    free(setup);
}

// Sampling noise hides more than the tolerance. This moves in factors of four, so that a slider on the
// trajectories mostly keeps those already made.
double model_step_tolerance(const Plan *plan) {
    return plan->tolerance * exp2(2 * floor(log2(plan_allowed_error(plan) / plan->tolerance) / 2));
}

void setup_size_tables(Setup *setup, uint32_t capacity) {
    setup->batch.capacity = capacity;
    setup->batch.pitch =
        whole_lines(propagator_offset(setup->batch.form, capacity, 2 * capacity + MOST_DOUBLINGS));
}

static void *take(char *memory, size_t *used, size_t bytes) {
    const size_t alignment = 256;
    void *taken = memory ? memory + *used : NULL;
    *used += (bytes + alignment - 1) / alignment * alignment;
    return taken;
}

size_t batch_place(Batch *batch, const Form *form, void *memory, size_t points, size_t trajectories) {
    size_t used = 0, walkers = batch->plan.method == METHOD_JUMPS ? points * trajectories : 0;
    batch->report = take(memory, &used, sizeof(Report));
    batch->courses = take(memory, &used, points * sizeof(Course));
    batch->spans = take(memory, &used, points * SPANS_A_ROUND * sizeof(Span));
    batch->numbers = take(memory, &used, points * batch->pitch * sizeof(double));
    batch->walkers = take(memory, &used, walkers * sizeof(Walker));
    batch->amplitudes = take(memory, &used, walkers * (size_t)form->components * sizeof(double));
    return used;
}

bool setup_explain(const Setup *setup, const Tile *tile, const Report *report, Error *error) {
    double parameter[MAX_PARAMETERS];
    for (int p = 0; p < MAX_PARAMETERS; p++)
        parameter[p] = batch_parameter(&setup->batch, tile_point(tile, report->fault_point), p);
    return model_explain(setup->plan, parameter, report->fault, report->fault_term, report->fault_time,
                         error);
}
