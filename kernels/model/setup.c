#include "kernels/model/setup.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/solver.h"
#include "kernels/sweep.h"

static uint64_t varying_parameters(const Plan *plan) {
    const Model *model = plan_model(plan);
    uint64_t read = parameter_bit(PARAMETER_PHASE) | parameter_bit(PARAMETER_FREQUENCY) |
                    parameter_bit(PARAMETER_PERIODS) | parameter_bit(PARAMETER_TIME),
             varying = 0;
    for (const Instruction *step = model_instructions(model);
         step < model_instructions(model) + model->instructions; step++)
        read |= step->operation == OPERATION_PARAMETER ? parameter_bit((int)step->number) : 0;
    FOR_EACH_PARAMETER(p, read) {
        varying |= parameter_dependence(plan, p).axes ? parameter_bit(p) : 0;
    }
    return varying;
}

// Returns the room for the numbers.
static double *keep_tables(ModelSetup *setup, const ParameterTable *tables, size_t numbers, Error *error) {
    setup->table_bytes = MAX_PARAMETERS * sizeof *tables + numbers * sizeof(double);
    if (!(setup->batch.tables = setup->tables = malloc(setup->table_bytes)))
        return error_out_of_memory(error), NULL;
    memcpy(setup->tables, tables, MAX_PARAMETERS * sizeof *tables);
    return (double *)(setup->tables + MAX_PARAMETERS);
}

static bool tabulate_sample(ModelSetup *setup, Error *error) {
    sample_points(setup->plan, setup->batch.varying, &setup->sample);
    const uint32_t points = setup->sample.count;
    for (int a = 0; a < MAX_AXES; a++)
        setup->batch.plan.axis[a].points = a == AXIS_X ? points : 1;
    ParameterTable tables[MAX_PARAMETERS] = {{0}};
    size_t count = 0;
    FOR_EACH_PARAMETER(p, setup->batch.varying) {
        tables[p] = (ParameterTable){count, points, FOLLOWS_X, {1, 0, 0}};
        count += points;
    }
    double *numbers = keep_tables(setup, tables, count, error), parameter[MAX_PARAMETERS];
    for (uint32_t i = 0; numbers && i < points; i++) {
        parameters_at_point(setup->plan, setup->sample.at[i], parameter);
        FOR_EACH_PARAMETER(p, setup->batch.varying) {
            numbers[tables[p].offset + i] = parameter[p];
        }
    }
    return numbers != NULL;
}

// It refuses a plan whose own tables would be too large, even for a sample.
static bool tabulate(ModelSetup *setup, bool sample, Error *error) {
    const Plan *plan = setup->plan;
    const uint64_t varying = setup->batch.varying = varying_parameters(plan);
    ParameterTable tables[MAX_PARAMETERS] = {{0}};
    size_t count = 0;
    FOR_EACH_PARAMETER(p, varying) {
        if (!parameter_table_place(plan, p, false, &tables[p], &count, error))
            return false;
    }
    if (sample)
        return tabulate_sample(setup, error);
    double *numbers = keep_tables(setup, tables, count, error);
    FOR_EACH_PARAMETER(p, numbers ? varying : 0) {
        parameter_table_fill(plan, p, false, &tables[p], numbers);
    }
    return numbers != NULL;
}

ModelSetup *setup_create(const Plan *plan, bool sample, Error *error) {
    ModelSetup *setup = calloc(1, sizeof *setup);
    if (!setup)
        return error_out_of_memory(error), NULL;
    setup->plan = plan;
    setup->batch.plan = *plan;
    if (tabulate(setup, sample, error))
        setup->kept = equations_retain(plan, &setup->equations, error);
    if (!setup->equations) {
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

void setup_destroy(ModelSetup *setup) {
    if (!setup)
        return;
    equations_release(setup->kept);
    free(setup->tables);
    free(setup);
}

// Sampling noise hides more than the tolerance. This moves in factors of four, so that a slider on the
// trajectories mostly keeps those already made.
double model_step_tolerance(const Plan *plan) {
    return plan->tolerance * exp2(2 * floor(log2(plan_allowed_error(plan) / plan->tolerance) / 2));
}

void setup_size_tables(ModelSetup *setup, uint32_t capacity) {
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

size_t batch_place(Batch *batch, const ModelForm *form, void *memory, size_t points, size_t trajectories) {
    size_t used = 0, in_all = batch->plan.method == METHOD_JUMPS ? points * trajectories : 0;
    batch->report = take(memory, &used, sizeof(StageReport));
    batch->evolutions = take(memory, &used, points * sizeof(Evolution));
    batch->intervals = take(memory, &used, points * INTERVALS_A_ROUND * sizeof(Interval));
    batch->numbers = take(memory, &used, points * batch->pitch * sizeof(double));
    batch->progress = take(memory, &used, in_all * sizeof(TrajectoryProgress));
    batch->amplitudes = take(memory, &used, in_all * (size_t)form->components * sizeof(double));
    return used;
}

bool setup_explain(const ModelSetup *setup, const Tile *tile, const StageReport *report, Error *error) {
    double parameter[MAX_PARAMETERS];
    PointIndex at = point_index(tile_point(tile, report->fault_point), setup->batch.plan.axis[AXIS_Y].points);
    parameters_at_point(setup->plan, setup->sample.count ? setup->sample.at[at.along[AXIS_X]] : at,
                        parameter);
    return model_explain(setup->plan, parameter, report->fault,
                         model_root(plan_model(setup->plan), report->fault_term), report->fault_time, error);
}
