#include "kernels/propagator/amplitudes.h"

#include "kernels/sweep.h"

typedef struct {
    const PropagatorSetup *setup;
    Factor *amplitude;
    uint64_t reads;
    int32_t *needed;
    int count;
    double *value, *next;
    Error *error;
} Tabulation;

static bool fill_entry(void *context, PointIndex at, const double *swept) {
    Tabulation *table = context;
    const Plan *plan = table->setup->plan;
    double parameter[MAX_PARAMETERS];
    Arguments arguments = {.parameter = swept};
    if (table->amplitude->taken == TAKEN_UNDRIVEN) {
        arguments.parameter = memcpy(parameter, swept, sizeof parameter);
        parameter[PARAMETER_AMPLITUDE] = parameter[PARAMETER_AMPLITUDE2] = 0;
    }
    if (table->amplitude->taken != TAKEN_ALWAYS)
        arguments.theta = swept[PARAMETER_PHASE] - TWO_PI * floor(swept[PARAMETER_PHASE] / TWO_PI);
    separation_evaluate(&table->setup->separation, table->needed, table->count, arguments, table->value);
    double value = table->value[table->amplitude->root];
    const int duration = plan->uses_time ? PARAMETER_TIME : PARAMETER_PERIODS;
    if (!isfinite(value) && table->reads & parameter_bit(duration) && swept[duration] == 0)
        value = 0; // no term acts in no time, so t/time may be 0/0
    *table->next++ = value;
    table->amplitude->peak = fmax(table->amplitude->peak, fabs(value));
    if (isfinite(value))
        return true;
    parameters_at_point(plan, at, parameter);
    return model_explain(plan, parameter, FAULT_NOT_FINITE, table->amplitude->source, 0, table->error);
}

static bool tabulate(PropagatorSetup *setup, Tabulation *table) {
    const Plan *plan = setup->plan;
    const int32_t root = table->amplitude->root;
    bool follows_theta = setup->separation.instruction[root].follows & FOLLOWS_THETA;
    table->reads = setup->separation.reads[root] | (follows_theta ? parameter_bit(PARAMETER_PHASE) : 0);
    const Selection selection = {table->reads, false};
    if (selection_is_too_large(plan, selection))
        return error_set(
            table->error, STATUS_BAD_INPUT,
            "a coefficient follows several axes, which may have at most %.0f (2^27) points between "
            "them; lower the points of an axis",
            MOST_SELECTED_POINTS);
    ParameterTable place = {.offset = setup->array[ARRAY_AMPLITUDES].bytes / sizeof(double),
                            .count = 1,
                            .axes = axes_of_parameters(plan, table->reads)};
    for (int a = 0; a < MAX_AXES; a++)
        if (place.axes >> a & 1)
            place.stride[a] = place.count, place.count *= plan->axis[a].points;
    array_append(&setup->array[ARRAY_TABLES], &place, sizeof place);
    table->next = array_grow(&setup->array[ARRAY_AMPLITUDES], place.count * sizeof(double));
    table->count = separation_list(&setup->separation, &root, 1, table->needed);
    return table->next ? sweep_visit(plan, selection, fill_entry, table) : error_out_of_memory(table->error);
}

bool tabulate_amplitudes(PropagatorSetup *setup, Error *error) {
    size_t instructions = (size_t)setup->separation.count;
    Tabulation table = {.setup = setup,
                        .needed = malloc(instructions * sizeof(int32_t)),
                        .value = malloc(instructions * sizeof(double)),
                        .error = error};
    bool done = (table.needed && table.value) || error_out_of_memory(error);
    for (int a = 0; done && a < setup->problem.amplitudes; a++) {
        table.amplitude = setup_factors(&setup->amplitudes) + a;
        done = tabulate(setup, &table);
    }
    free(table.needed);
    free(table.value);
    return done;
}
