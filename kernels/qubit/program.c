#include "kernels/qubit/program.h"

#include <stdlib.h>
#include <string.h>

#include "kernels/qubit/timeline.h"
#include "kernels/sweep.h"

// With jumps, a tenth of 1/√trajectories is enough. This is that for the most trajectories allowed, so that
// the steps do not depend on their number and more can be added to a finished result.
static const double FINEST_JUMPS_TOLERANCE = 3e-6;

// Every shape but the cosine is a list of samples. A sine is a cosine a quarter of a turn later.
static const double TRIANGLE[] = {1, -1}, SQUARE[] = {1, -1, -1, 1};

// quantity = factor · parameter + shift, or factor / parameter.
typedef struct {
    ParameterIndex parameter;
    bool inverse;
    double factor, shift;
} Conversion;

static double convert(Conversion conversion, double value) {
    return conversion.inverse ? conversion.factor / value : conversion.factor * value + conversion.shift;
}

static bool always_zero(const Plan *plan, ParameterIndex parameter) {
    return !parameter_dependence(plan, parameter).axes && plan->parameter[parameter] == 0;
}

// With ω₀ the first point's frequency, energies and rates are in units of ω₀, phases in turns, and a time t
// becomes the periods ω₀t/2π. A sine is cos(θ − π/2), so the second tone's phase gains harmonic·π/2.
static void choose_conversions(const Plan *plan, bool transverse_drive, Conversion *conversion) {
    double first[MAX_PARAMETERS];
    parameters_at_point(plan, (PointIndex){{0, 0, 0}}, first);
    double frequency = first[PARAMETER_FREQUENCY];
    double energy = 1 / frequency, rate = energy / plan->energy_scale, turn = 1 / TWO_PI;
    double delay = plan->qubit.shape == SHAPE_SINE ? 0.25 : 0;
    const Conversion table[QUANTITIES] = {
        [QUANTITY_TRANSVERSE] = {transverse_drive ? PARAMETER_EPSILON : PARAMETER_DELTA, false, energy, 0},
        [QUANTITY_BIAS] = {transverse_drive ? PARAMETER_DELTA : PARAMETER_EPSILON, false, energy, 0},
        [QUANTITY_AMPLITUDE] = {PARAMETER_AMPLITUDE, false, energy, 0},
        [QUANTITY_AMPLITUDE2] = {PARAMETER_AMPLITUDE2, false, energy, 0},
        [QUANTITY_TEMPERATURE] = {PARAMETER_TEMPERATURE, false, energy, 0},
        [QUANTITY_RELAXATION] = {plan->uses_t1 ? PARAMETER_T1 : PARAMETER_RELAXATION, plan->uses_t1, rate, 0},
        [QUANTITY_DEPHASING] = {plan->uses_t2 ? PARAMETER_T2 : PARAMETER_DEPHASING, plan->uses_t2, rate, 0},
        [QUANTITY_FREQUENCY] = {PARAMETER_FREQUENCY, false, energy, 0},
        [QUANTITY_PHASE] = {PARAMETER_PHASE, false, turn, -delay},
        [QUANTITY_PHASE2] = {PARAMETER_PHASE2, false, turn, delay * plan->qubit.harmonic},
        [QUANTITY_DURATION] = {plan->uses_time ? PARAMETER_TIME : PARAMETER_PERIODS, false,
                               plan->uses_time ? turn / rate : 1, 0},
    };
    memcpy(conversion, table, sizeof table);
}

static double quantity_value(Quantity quantity, Conversion conversion, double parameter) {
    double value = convert(conversion, parameter);
    return quantity == QUANTITY_PHASE2 ? value - floor(value) : value;
}

// Lays out the tables after the *count numbers so far, and finds what changes along a row.
static bool place_sources(const Plan *plan, const Conversion *conversion, Program *program, size_t *count,
                          Error *error) {
    int changing = 0, straight = 0, by_row_ends = 0;
    Quantity last_changing = QUANTITIES;
    for (Quantity q = 0; q < QUANTITIES; q++) {
        QuantitySource *source = &program->source[q];
        Dependence dependence = parameter_dependence(plan, conversion[q].parameter);
        bool changes = dependence.axes & FOLLOWS_X,
             is_straight = changes && dependence.linear && (int)q < FIELD_QUANTITIES;
        source->by_row_ends = is_straight && dependence.axes != FOLLOWS_X;
        if (!parameter_table_place(plan, conversion[q].parameter, source->by_row_ends, &source->table, count,
                                   error))
            return false;
        changing += changes, straight += is_straight, by_row_ends += source->by_row_ends;
        last_changing = dependence.axes == FOLLOWS_X ? q : last_changing;
        if (plan->derived & parameter_bit((int)conversion[q].parameter))
            program->irregular_axes |= dependence.axes;
    }
    for (int a = 0; a < MAX_AXES; a++)
        program->irregular_axes |= plan->axis[a].listed ? 1u << a : 0;
    program->along_x = changing == 1 ? last_changing : QUANTITIES;
    program->rows_are_lines = program->along_x == QUANTITIES && changing > 0 && straight == changing;
    if (by_row_ends || program->rows_are_lines) {
        program->share_offset = *count;
        *count += program->x_points;
    }
    program->coordinate_offset =
        program->along_x < QUANTITIES ? program->source[program->along_x].table.offset : *count;
    *count += program->rows_are_lines ? program->x_points : 0;
    return true;
}

// share = (x − least)/(greatest − least), of halves so that the differences are finite.
static void fill_shares(const Plan *plan, double *share) {
    uint32_t end[2];
    axis_ends(plan, AXIS_X, end);
    double least = axis_value(plan, AXIS_X, end[0]) / 2, width = axis_value(plan, AXIS_X, end[1]) / 2 - least;
    for (uint32_t x = 0; width > 0 && x < plan->axis[AXIS_X].points; x++)
        share[x] = (axis_value(plan, AXIS_X, x) / 2 - least) / width;
}

static void fill_sources(const Plan *plan, const Conversion *conversion, Program *program, double *numbers) {
    for (Quantity q = 0; q < QUANTITIES; q++) {
        QuantitySource *source = &program->source[q];
        if (!source->table.axes)
            source->value = quantity_value(q, conversion[q], plan->parameter[conversion[q].parameter]);
        parameter_table_fill(plan, conversion[q].parameter, source->by_row_ends, &source->table, numbers);
        for (double *entry = numbers + source->table.offset, *end = entry + source->table.count; entry < end;
             entry++)
            *entry = quantity_value(q, conversion[q], *entry);
    }
    if (program->share_offset)
        fill_shares(plan, numbers + program->share_offset);
    program->uses_t2 = plan->uses_t2;
    program->uses_time = plan->uses_time;
    program->timeline_varies = quantity_varies(program, QUANTITY_PHASE) ||
                               quantity_varies(program, QUANTITY_DURATION) ||
                               (plan->uses_time && quantity_varies(program, QUANTITY_FREQUENCY));
    if (!program->timeline_varies)
        program->timeline = timeline_at(program, (PointIndex){{0, 0, 0}});
}

// Returns the n = program->segments samples fₖ. Their variation is Σ|fₖ₊₁ − fₖ|/n, once round the period.
static const double *compile_drive(const Plan *plan, Program *program) {
    static const double unused = 0;
    const QubitSettings *qubit = &plan->qubit;
    bool driven = !always_zero(plan, PARAMETER_AMPLITUDE),
         second_tone = !always_zero(plan, PARAMETER_AMPLITUDE2);
    program->transverse_drive = qubit->drive_axis == DRIVE_ALONG_X && (driven || second_tone);
    program->harmonic = second_tone ? qubit->harmonic : 0;
    program->cosine = !driven || qubit->shape == SHAPE_COSINE || qubit->shape == SHAPE_SINE;
    program->interpolate = qubit->shape == SHAPE_TRIANGLE ||
                           (qubit->shape == SHAPE_SAMPLES && qubit->interpolation == INTERPOLATION_LINEAR);
    program->highest_sample = 1;
    program->lowest_sample = -1;
    if (program->cosine) {
        program->segments = 1;
        return &unused;
    }
    const double *samples = qubit->shape == SHAPE_TRIANGLE ? TRIANGLE
                            : qubit->shape == SHAPE_SQUARE ? SQUARE
                                                           : plan_section(plan, SECTION_SYSTEM);
    size_t count = qubit->shape == SHAPE_TRIANGLE ? COUNT_OF(TRIANGLE)
                   : qubit->shape == SHAPE_SQUARE ? COUNT_OF(SQUARE)
                                                  : qubit->sample_count;
    program->segments = (int32_t)count;
    program->highest_sample = program->lowest_sample = samples[0];
    for (size_t i = 0; i < count; i++) {
        program->highest_sample = fmax(program->highest_sample, samples[i]);
        program->lowest_sample = fmin(program->lowest_sample, samples[i]);
        program->variation += fabs(samples[(i + 1) % count] - samples[i]) / (double)count;
    }
    return samples;
}

// A drive along x is solved along z, in the frame that Hadamard's gate turns: σx ↔ σz and σy → −σy.
static BlochDirection direction_of(const Program *program, Basis basis, double x, double y, double z) {
    return program->transverse_drive ? (BlochDirection){basis, {z, -y, x}}
                                     : (BlochDirection){basis, {x, y, z}};
}

// r(0) = start_length·start, with a unit vector in the basis's own frame. The second state of a pair has −1.
static void compile_start(const QubitSettings *qubit, Program *program) {
    const double *r = qubit->bloch;
    double length = sqrt(r[0] * r[0] + r[1] * r[1] + r[2] * r[2]);
    if (qubit->start != START_BLOCH) {
        program->start = direction_of(program, (Basis)(qubit->start / 2), 0, 0, 1);
        program->start_length = qubit->start % 2 ? -1 : 1;
    } else if (length == 0) {
        program->start = direction_of(program, BASIS_FIXED, 0, 0, 1);
    } else {
        program->start = direction_of(program, BASIS_FIXED, r[0] / length, r[1] / length, r[2] / length);
        program->start_length = fmin(length, 1);
    }
}

// value = offset + gain·(direction·r). The populations of a pair along n are (1 ± n·r)/2.
static void compile_observable(Observable observable, Program *program) {
    static const struct {
        Basis basis;
        double x, y, z, offset, gain;
    } table[] = {
        [OBSERVE_P1] = {BASIS_FIXED, 0, 0, 1, 0.5, -0.5},
        [OBSERVE_P0] = {BASIS_FIXED, 0, 0, 1, 0.5, 0.5},
        [OBSERVE_SX] = {BASIS_FIXED, 1, 0, 0, 0, 1},
        [OBSERVE_SY] = {BASIS_FIXED, 0, 1, 0, 0, 1},
        [OBSERVE_SZ] = {BASIS_FIXED, 0, 0, 1, 0, 1},
        [OBSERVE_GROUND] = {BASIS_STATIC, 0, 0, 1, 0.5, 0.5},
        [OBSERVE_EXCITED] = {BASIS_STATIC, 0, 0, 1, 0.5, -0.5},
        [OBSERVE_LOWER] = {BASIS_INSTANTANEOUS, 0, 0, 1, 0.5, 0.5},
        [OBSERVE_UPPER] = {BASIS_INSTANTANEOUS, 0, 0, 1, 0.5, -0.5},
    };
    program->observable = direction_of(program, table[observable].basis, table[observable].x,
                                       table[observable].y, table[observable].z);
    program->observable_offset = table[observable].offset;
    program->observable_gain = table[observable].gain;
}

// A basis whose rate is always zero takes the value that costs least.
static void compile_bath(const Plan *plan, Program *program) {
    bool relaxes = plan->uses_t1 || !always_zero(plan, PARAMETER_RELAXATION);
    bool dephases = plan->uses_t2 || !always_zero(plan, PARAMETER_DEPHASING);
    Basis cheapest = plan->mode == MODE_FINAL ? BASIS_FIXED : program->observable.basis;
    program->relaxation_basis = relaxes    ? plan->qubit.relaxation_basis
                                : dephases ? plan->qubit.dephasing_basis
                                           : cheapest;
    program->dephasing_basis = dephases ? plan->qubit.dephasing_basis : program->relaxation_basis;
}

// A drive with d(−θ) = d(θ) is `mirrored`, so the first half of a period also gives the second.
static void choose_shortcuts(const Plan *plan, Program *program) {
    Observable observable = plan->qubit.observable;
    Basis bath = program->relaxation_basis;
    bool integrated = plan->mode != MODE_FINAL;
    bool source_varies = bath == BASIS_INSTANTANEOUS && !always_zero(plan, PARAMETER_TEMPERATURE);
    program->integrates_bath = !integrated || (program->observable.basis == bath && !source_varies &&
                                               observable != OBSERVE_SX && observable != OBSERVE_SY);
    bool moving = bath == BASIS_INSTANTANEOUS || program->dephasing_basis == BASIS_INSTANTANEOUS ||
                  (integrated && program->observable.basis == BASIS_INSTANTANEOUS);
    program->one_basis = !moving && program->dephasing_basis == bath && program->integrates_bath;
    bool aligned = program->one_basis && bath == BASIS_FIXED && !program->transverse_drive;
    program->form = moving ? FORM_MOVING : aligned ? FORM_ALIGNED : FORM_TILTED;

    QuantitySource phase2 = program->source[QUANTITY_PHASE2];
    bool even_tone = !program->harmonic || (!phase2.table.axes && (phase2.value == 0 || phase2.value == 0.5));
    program->mirrored = even_tone && (program->cosine || plan->qubit.shape != SHAPE_SAMPLES);
}

bool program_compile(const Plan *plan, Program *program, size_t *number_count, Error *error) {
    *program = (Program){
        .x_points = plan->axis[AXIS_X].points,
        .y_points = plan->axis[AXIS_Y].points,
        .mode = plan->mode,
        .skip = plan->mode == MODE_MEAN ? plan->skip : 0,
        .double_precision = plan->precision != PRECISION_SINGLE,
        .tolerance =
            plan->method == METHOD_JUMPS ? fmax(plan->tolerance, FINEST_JUMPS_TOLERANCE) : plan->tolerance,
        .longest_leg = 1,
        .refinement = fmax(plan->refinement, 1),
        .seed = plan->seed,
    };
    const double *samples = compile_drive(plan, program);
    Conversion conversion[QUANTITIES];
    choose_conversions(plan, program->transverse_drive, conversion);
    // The samples come first. The first stands again after the last, for the line that wraps round.
    *number_count = (size_t)program->segments + 1;
    if (!place_sources(plan, conversion, program, number_count, error))
        return false;
    double *numbers = calloc(*number_count, sizeof *numbers);
    if (!numbers)
        return error_out_of_memory(error);
    memcpy(numbers, samples, (size_t)program->segments * sizeof *samples);
    numbers[program->segments] = samples[0];
    program->numbers = numbers;

    fill_sources(plan, conversion, program, numbers);
    compile_start(&plan->qubit, program);
    compile_observable(plan->qubit.observable, program);
    compile_bath(plan, program);
    choose_shortcuts(plan, program);
    // NOLINTNEXTLINE(bugprone-branch-clone): the two shares are chosen apart
    double share = plan->method == METHOD_JUMPS ? JUMPS_STEP_SHARE : MASTER_STEP_SHARE;
    program->step_budget = share * program->tolerance / fabs(program->observable_gain);
    return true;
}

void program_free(Program *program) {
    free((void *)program->numbers);
    program->numbers = NULL;
}
