#include "kernels/propagator/setup.h"

#include "kernels/model/setup.h"
#include "kernels/propagator/amplitudes.h"
#include "kernels/propagator/operators.h"
#include "kernels/sweep.h"
#include "kernels/traits.h"

double duration_in_periods(const Plan *plan, const double *parameter) {
    return plan->uses_time
               ? parameter[PARAMETER_TIME] * parameter[PARAMETER_FREQUENCY] * (plan->energy_scale / TWO_PI)
               : parameter[PARAMETER_PERIODS];
}

static double most_periods(const Plan *plan) {
    double greatest[MAX_PARAMETERS] = {0};
    const int timing[] = {PARAMETER_FREQUENCY, plan->uses_time ? PARAMETER_TIME : PARAMETER_PERIODS};
    for (size_t i = 0; i < COUNT_OF(timing); i++)
        greatest[timing[i]] = parameter_extremes(plan, timing[i]).greatest;
    return duration_in_periods(plan, greatest);
}

// A pure state with no bath is one column to step, where the modes need them all. A trace needs them at each
// sample.
static bool one_column_is_cheaper(const Plan *plan, Purpose purpose) {
    const Model *model = plan_model(plan);
    return plan->mode != MODE_STEADY && model->initial == INITIAL_STATE && model->levels > 2 &&
           most_periods(plan) <= model->levels * (purpose == FOR_TRACE ? 8 : 0.5);
}

static void choose_route(PropagatorSetup *setup, Purpose purpose) {
    const Plan *plan = setup->plan;
    const Model *model = plan_model(plan);
    bool closed = model->jumps + model->spectra == 0;
    setup->periodic =
        !(model_follows(model) & FOLLOWS_TIME) && (plan->mode == MODE_STEADY || plan->mode == MODE_FLOQUET ||
                                                   model->spectra > 0 || most_periods(plan) >= 1);
    setup->problem.every_mode = purpose == FOR_BRANCHES;
    setup->problem.route = plan_samples(plan)                             ? ROUTE_TRAJECTORIES
                           : plan->mode == MODE_FLOQUET                   ? ROUTE_MODE
                           : plan->approximation == APPROXIMATION_SECULAR ? ROUTE_SECULAR
                           : !setup->periodic                             ? ROUTE_STEPPING
                           : closed ? (one_column_is_cheaper(plan, purpose) ? ROUTE_STEPPING : ROUTE_CLOSED)
                           : model->levels <= MOST_MAPPED_LEVELS ? ROUTE_MAP
                                                                 : ROUTE_STEPPING;
}

static int32_t factor_number(GrowingArray *factors, int32_t root, int32_t source, Taken taken) {
    for (size_t i = 0; i < factors->bytes / sizeof(Factor); i++)
        if (setup_factors(factors)[i].root == root && setup_factors(factors)[i].taken == taken)
            return (int32_t)i;
    return array_append(factors, &(Factor){root, source, taken, 0}, sizeof(Factor));
}

// Appends the products that make up an expression times the matrix of `product`.
static int32_t add_products(PropagatorSetup *setup, Product product, int32_t root, Taken taken) {
    Separated sum =
        taken == TAKEN_ALWAYS ? setup->separation.separated[root] : (Separated){1, {{root, NO_INSTRUCTION}}};
    for (const FactorPair *pair = sum.pair; pair < sum.pair + sum.count; pair++) {
        product.amplitude = factor_number(&setup->amplitudes, pair->amplitude, root, taken);
        product.waveform = pair->waveform == NO_INSTRUCTION
                               ? NO_WAVEFORM
                               : factor_number(&setup->waveforms, pair->waveform, root, TAKEN_ALWAYS);
        array_append(&setup->array[ARRAY_PRODUCTS], &product, sizeof product);
    }
    return sum.count;
}

static int32_t product_count(const PropagatorSetup *setup) {
    return (int32_t)(setup->array[ARRAY_PRODUCTS].bytes / sizeof(Product));
}

static ProductSum add_sum(PropagatorSetup *setup, TermSum terms, Taken taken) {
    ProductSum sum = {product_count(setup), 0, store_pattern(setup, terms)};
    for (int k = terms.first; k < terms.first + terms.count; k++)
        sum.count += add_products(setup, store_matrix(setup, k),
                                  (int32_t)model_terms(plan_model(setup->plan))[k].coefficient, taken);
    return sum;
}

// Appends the steps that give an instruction, and returns it as an operand. `operand` remembers those,
// plus 1.
static int32_t add_spectrum_steps(PropagatorSetup *setup, BathChannel *channel, int32_t index,
                                  int32_t *operand) {
    const Instruction *instruction = &setup->separation.instruction[index];
    if (!instruction->follows)
        return -1 - factor_number(&setup->amplitudes, index, channel->root, TAKEN_ALWAYS);
    if (instruction->operation != OPERATION_ENERGY && !operand[index]) {
        SpectrumStep step = {.operation = instruction->operation};
        step.left = add_spectrum_steps(setup, channel, instruction->left, operand);
        step.right = add_spectrum_steps(setup, channel, instruction->right, operand);
        array_append(&setup->array[ARRAY_SPECTRUM_STEPS], &step, sizeof step);
        operand[index] = ++channel->steps;
    }
    return operand[index];
}

static void add_channel(PropagatorSetup *setup, const Channel *written, bool is_jump) {
    BathChannel channel = {.sum = add_sum(setup, written->sum, TAKEN_ALWAYS),
                           .root = (int32_t)written->strength};
    if (is_jump) {
        channel.rate.first = product_count(setup);
        channel.rate.count = add_products(setup, (Product){.norm = 1}, channel.root, TAKEN_ALWAYS);
    } else {
        int32_t operand[MAX_INSTRUCTIONS] = {0};
        channel.first_step = (int32_t)(setup->array[ARRAY_SPECTRUM_STEPS].bytes / sizeof(SpectrumStep));
        channel.result = add_spectrum_steps(setup, &channel, channel.root, operand);
    }
    array_append(&setup->array[ARRAY_CHANNELS], &channel, sizeof channel);
}

static void add_span(PropagatorSetup *setup) {
    const Plan *plan = setup->plan;
    Separation *all = &setup->separation;
    int frequency = separation_add_leaf(all, OPERATION_PARAMETER, PARAMETER_FREQUENCY);
    int span =
        separation_add(all, OPERATION_DIVIDE,
                       separation_add_leaf(all, OPERATION_NUMBER, TWO_PI / plan->energy_scale), frequency);
    if (!setup->periodic)
        span = plan->uses_time
                   ? separation_add_leaf(all, OPERATION_PARAMETER, PARAMETER_TIME)
                   : separation_add(all, OPERATION_MULTIPLY, span,
                                    separation_add_leaf(all, OPERATION_PARAMETER, PARAMETER_PERIODS));
    setup->problem.frequency = factor_number(&setup->amplitudes, frequency, 0, TAKEN_ALWAYS);
    setup->problem.span = factor_number(&setup->amplitudes, span, 0, TAKEN_ALWAYS);
}

static void add_operators(PropagatorSetup *setup) {
    const Model *model = plan_model(setup->plan);
    Problem *problem = &setup->problem;
    problem->hamiltonian = add_sum(setup, model->hamiltonian, TAKEN_ALWAYS);
    problem->hamiltonian_waveforms = (int32_t)(setup->waveforms.bytes / sizeof(Factor));
    if (problem->route != ROUTE_MODE || problem->quantity == FLOQUET_LOSS)
        problem->jumps = model->jumps, problem->spectra = model->spectra;
    for (int c = 0; c < problem->jumps + problem->spectra; c++)
        add_channel(setup, c < model->jumps ? &model->jump[c] : &model->spectrum[c - model->jumps],
                    c < model->jumps);
    const TermSum none = {0};
    bool names_eigenstates =
        model->initial >= INITIAL_EIGENSTATE || model->observed_eigenstate != NO_EIGENSTATE;
    problem->observable =
        add_sum(setup, model->observed_eigenstate == NO_EIGENSTATE ? model->observable : none, TAKEN_ALWAYS);
    problem->undriven = add_sum(setup, names_eigenstates ? model->hamiltonian : none, TAKEN_UNDRIVEN);
    problem->start =
        add_sum(setup, model->initial == INITIAL_DENSITY ? model->initial_density : none, TAKEN_AT_START);
    problem->initial_state = store_numbers(setup, model->initial_state, 2 * (size_t)model->levels);
    if (model->initial == INITIAL_THERMAL)
        problem->temperature =
            factor_number(&setup->amplitudes,
                          separation_add_leaf(&setup->separation, OPERATION_PARAMETER, PARAMETER_TEMPERATURE),
                          0, TAKEN_ALWAYS);
    add_span(setup);
    problem->amplitudes = (int32_t)(setup->amplitudes.bytes / sizeof(Factor));
    problem->waveforms = (int32_t)(setup->waveforms.bytes / sizeof(Factor));
}

// A waveform's weight is only needed roughly, to know how far down its tails must be followed.
static void weigh_waveforms(PropagatorSetup *setup) {
    const Factor *amplitude = setup_factors(&setup->amplitudes);
    double radians = fmax(amplitude[setup->problem.span].peak * setup->plan->energy_scale, 1);
    for (int32_t p = 0; p < product_count(setup); p++) {
        const Product *product = (const Product *)setup->array[ARRAY_PRODUCTS].data + p;
        if (product->waveform != NO_WAVEFORM)
            setup_factors(&setup->waveforms)[product->waveform].peak +=
                radians * amplitude[product->amplitude].peak * product->norm;
    }
}

static void find_axes(PropagatorSetup *setup) {
    const Plan *plan = setup->plan;
    const uint64_t frequency = parameter_bit(PARAMETER_FREQUENCY);
    const uint64_t duration = parameter_bit(plan->uses_time ? PARAMETER_TIME : PARAMETER_PERIODS);
    const uint64_t periods = duration | (plan->uses_time ? frequency : 0),
                   time = duration | (plan->uses_time ? 0 : frequency);
    uint64_t shaping = 0;
    for (int w = 0; w < setup->problem.waveforms; w++) {
        int32_t root = setup_factors(&setup->waveforms)[w].root;
        uint32_t follows = setup->separation.instruction[root].follows;
        shaping |= setup->separation.reads[root] | (follows & FOLLOWS_TIME ? time : 0);
        if (follows & FOLLOWS_THETA)
            shaping |= parameter_bit(PARAMETER_PHASE) | (setup->periodic ? 0 : periods);
    }
    bool ends = setup->periodic && (plan->mode == MODE_FINAL || plan->mode == MODE_MEAN);
    setup->waveform_axes = axes_of_parameters(plan, shaping);
    setup->timetable_axes = axes_of_parameters(plan, shaping | (ends ? periods : 0));
}

static bool arrays_hold(const PropagatorSetup *setup, Error *error) {
    bool failed = setup->amplitudes.failed || setup->waveforms.failed;
    for (int a = 0; a < PROBLEM_ARRAYS; a++)
        failed = failed || setup->array[a].failed;
    return !failed || error_out_of_memory(error);
}

static bool finish_arrays(PropagatorSetup *setup, Error *error) {
    size_t count = setup->array[ARRAY_DOUBLES].bytes / sizeof(double);
    float *singles = array_grow(&setup->array[ARRAY_SINGLES], count * sizeof(float));
    for (size_t i = 0; singles && i < count; i++)
        singles[i] = (float)((const double *)setup->array[ARRAY_DOUBLES].data)[i];
    for (int a = 0; a < PROBLEM_ARRAYS; a++)
        setup->problem.array[a] = array_start(&setup->array[a]);
    return arrays_hold(setup, error);
}

static bool build(PropagatorSetup *setup, Purpose purpose, Error *error) {
    const Plan *plan = setup->plan;
    const Model *model = plan_model(plan);
    Problem *problem = &setup->problem;
    *problem = (Problem){.mode = plan->mode,
                         .quantity = plan->mode == MODE_FLOQUET ? plan->quantity : FLOQUET_OBSERVABLE,
                         .precision = plan->precision,
                         .tolerance = plan->tolerance,
                         .step_tolerance = model_step_tolerance(plan),
                         .norm = plan->observable_norm,
                         .top_limit = model_top_limit(plan),
                         .energy_scale = plan->energy_scale,
                         .refinement = fmax(plan->refinement, 1),
                         .seed = plan->seed,
                         .levels = model->levels,
                         .initial = model->initial,
                         .initial_eigenstate = model->initial_eigenstate,
                         .observed_eigenstate = model->observed_eigenstate};
    for (int a = 0; a < MAX_AXES; a++)
        problem->points[a] = plan->axis[a].points;
    choose_route(setup, purpose);
    if (!separation_create(&setup->separation, plan, error))
        return false;
    add_operators(setup);
    bool one_state = problem->route == ROUTE_STEPPING && !problem->jumps && model->initial == INITIAL_STATE;
    problem->columns = one_state && model->levels > 2 ? 1 : model->levels;
    if (!arrays_hold(setup, error) || !find_coupling(setup, error) || !find_range(setup, error) ||
        !tabulate_amplitudes(setup, error))
        return false;
    weigh_waveforms(setup);
    find_axes(setup);
    return finish_arrays(setup, error);
}

PropagatorSetup *propagator_setup_create(const Plan *plan, Purpose purpose, Error *error) {
    PropagatorSetup *setup = calloc(1, sizeof *setup);
    if (!setup)
        return error_out_of_memory(error), NULL;
    setup->plan = plan;
    if (build(setup, purpose, error))
        return setup;
    propagator_setup_destroy(setup);
    return NULL;
}

void propagator_setup_destroy(PropagatorSetup *setup) {
    if (!setup)
        return;
    for (int a = 0; a < PROBLEM_ARRAYS; a++)
        free(setup->array[a].data);
    free(setup->amplitudes.data);
    free(setup->waveforms.data);
    separation_destroy(&setup->separation);
    free(setup);
}
