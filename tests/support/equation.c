#include "tests/support/equation.h"

#include <complex.h>
#include <math.h>

#include "kernels/sweep.h"

static Wide number(const Equation *equation, ParameterIndex index) {
    return (Wide)equation->parameter[index];
}

static Wide energy_scale(const Equation *equation) {
    return equation->plan->energy_scale == 1 ? 1 : WIDE_TWO_PI;
}

static Wide energy(const Equation *equation, ParameterIndex index) {
    return energy_scale(equation) * number(equation, index);
}

// θ/2π, not wrapped.
static Wide turns_at(const Equation *equation, Wide t) {
    return t / equation->period + number(equation, PARAMETER_PHASE) / WIDE_TWO_PI;
}

// The built-in qubit has y = (x, y, z, 1, integral).

enum { X, Y, Z, ONE, INTEGRAL, QUBIT_COMPONENTS };

typedef struct {
    Wide delta, epsilon;
    Wide slope;    // of the drive, by θ
    int64_t piece; // of the shape
} Field;

typedef struct {
    Wide along[3]; // the Bloch vector of the pair's first state
    Wide gap;
} Pair;

static Field field_at(const Equation *equation, Wide t, Wide beside) {
    const QubitSettings *qubit = &equation->plan->qubit;
    const double *samples = plan_section(equation->plan, SECTION_SYSTEM);
    int64_t pieces = qubit->shape == SHAPE_SAMPLES ? qubit->sample_count : 4;
    int64_t piece = (int64_t)floorl(turns_at(equation, beside) * pieces);
    int64_t k = (piece % pieces + pieces) % pieces;
    Wide within = turns_at(equation, t) * pieces - piece, theta = WIDE_TWO_PI * (k + within) / pieces;
    Wide f = 0, slope = 0;
    switch (qubit->shape) {
    case SHAPE_COSINE: f = cosl(theta), slope = -sinl(theta); break;
    case SHAPE_SINE: f = sinl(theta), slope = cosl(theta); break;
    case SHAPE_TRIANGLE: f = fabsl(k + within - 2) - 1, slope = (k < 2 ? -4 : 4) / WIDE_TWO_PI; break;
    case SHAPE_SQUARE: f = k == 0 || k == 3 ? 1 : -1; break;
    case SHAPE_SAMPLES: {
        Wide rise = (Wide)samples[(k + 1) % pieces] - (Wide)samples[k];
        rise = qubit->interpolation == INTERPOLATION_STEP ? 0 : rise;
        f = (Wide)samples[k] + rise * within, slope = rise * pieces / WIDE_TWO_PI;
    }
    }
    Wide first = energy(equation, PARAMETER_AMPLITUDE), second = energy(equation, PARAMETER_AMPLITUDE2);
    Wide drive = first * f, angle = qubit->harmonic * theta + number(equation, PARAMETER_PHASE2);
    slope *= first;
    if (second != 0) {
        drive += second * cosl(angle);
        slope -= second * qubit->harmonic * sinl(angle);
    }
    bool along_z = qubit->drive_axis == DRIVE_ALONG_Z;
    return (Field){energy(equation, PARAMETER_DELTA) + (along_z ? 0 : drive),
                   energy(equation, PARAMETER_EPSILON) + (along_z ? drive : 0), slope, piece};
}

static Pair pair_of(const Equation *equation, Basis basis, const Field *field) {
    Wide x = basis == BASIS_INSTANTANEOUS ? field->delta : energy(equation, PARAMETER_DELTA);
    Wide z = basis == BASIS_INSTANTANEOUS ? field->epsilon : energy(equation, PARAMETER_EPSILON);
    Wide gap = basis == BASIS_FIXED ? fabsl(z) : sqrtl(x * x + z * z);
    return basis == BASIS_FIXED || gap == 0 ? (Pair){{0, 0, 1}, gap} : (Pair){{x / gap, 0, z / gap}, gap};
}

static Wide relaxation_of(const Equation *equation) {
    return equation->plan->uses_t1 ? 1 / number(equation, PARAMETER_T1)
                                   : number(equation, PARAMETER_RELAXATION);
}

static Wide dephasing_of(const Equation *equation) {
    return equation->plan->uses_t2 ? 1 / number(equation, PARAMETER_T2) - relaxation_of(equation) / 2
                                   : number(equation, PARAMETER_DEPHASING);
}

// The Bloch vector of one of the six named states.
static void write_state(const Equation *equation, int start, const Field *field, Wide length, Wide *vector) {
    Pair pair = pair_of(equation, (Basis)(start / 2), field);
    for (int i = X; i <= Z; i++)
        vector[i] = (start % 2 ? -length : length) * pair.along[i];
}

static void qubit_matrix(const Equation *equation, Wide t, Wide beside, Wide (*a)[QUBIT_COMPONENTS]) {
    const QubitSettings *qubit = &equation->plan->qubit;
    Field field = field_at(equation, t, beside);
    Pair bath = pair_of(equation, qubit->relaxation_basis, &field);
    Pair noise = pair_of(equation, qubit->dephasing_basis, &field);
    Wide relaxation = relaxation_of(equation), dephasing = dephasing_of(equation);
    Wide temperature = energy(equation, PARAMETER_TEMPERATURE);
    Wide polarisation = temperature > 0 ? tanhl(bath.gap / (2 * temperature)) : 1;
    // Relaxation damps at its rate along its axis and at half that across; dephasing only across its own.
    for (int i = X; i <= Z; i++) {
        for (int j = X; j <= Z; j++)
            a[i][j] = dephasing * (noise.along[i] * noise.along[j] - (i == j)) -
                      relaxation * (bath.along[i] * bath.along[j] + (i == j)) / 2;
        a[i][ONE] = relaxation * polarisation * bath.along[i];
    }
    // r' = r × (Δ, 0, ε)
    a[X][Y] += field.epsilon, a[Y][X] -= field.epsilon;
    a[Y][Z] += field.delta, a[Z][Y] -= field.delta;

    int seen = (int)qubit->observable;
    if (seen >= OBSERVE_SX && seen <= OBSERVE_SZ) {
        a[INTEGRAL][X + seen - OBSERVE_SX] = 1;
        return;
    }
    int state = seen == OBSERVE_P0   ? START_0
                : seen == OBSERVE_P1 ? START_1
                                     : START_GROUND + seen - OBSERVE_GROUND;
    write_state(equation, state, &field, 0.5L, a[INTEGRAL]);
    a[INTEGRAL][ONE] = 0.5L;
}

// Between the drive's turning points, the field passes through zero at most once.
static uint64_t qubit_piece(const Equation *equation, Wide t) {
    const QubitSettings *qubit = &equation->plan->qubit;
    Field field = field_at(equation, t, t);
    bool moving = qubit->relaxation_basis == BASIS_INSTANTANEOUS ||
                  qubit->dephasing_basis == BASIS_INSTANTANEOUS || qubit->observable >= OBSERVE_LOWER;
    int signs = (field.delta < 0) + 2 * (field.epsilon < 0) + 4 * (field.slope < 0);
    return (uint64_t)(8 * field.piece + (moving ? signs : 0));
}

static void set_up_qubit(Equation *equation) {
    const QubitSettings *qubit = &equation->plan->qubit;
    equation->size = QUBIT_COMPONENTS;
    equation->periodic = true;
    equation->damped = relaxation_of(equation) > 0 || dephasing_of(equation) > 0;
    equation->longest_step = equation->period / 8;
    if (number(equation, PARAMETER_AMPLITUDE2) != 0)
        equation->longest_step /= qubit->harmonic;
    for (int i = X; i <= Z; i++)
        equation->start[i] = (Wide)qubit->bloch[i];
    Field field = field_at(equation, 0, 1e-13L * equation->period);
    if (qubit->start != START_BLOCH)
        write_state(equation, (int)qubit->start, &field, 1, equation->start);
    equation->start[ONE] = equation->trace[ONE] = 1;
}

// A model has y[i·levels + j] = Re ρᵢⱼ + Im ρᵢⱼ, so ρᵢⱼ = ((1 + i)·yᵢⱼ + (1 − i)·yⱼᵢ)/2.

typedef long double complex WideComplex;
#define IMAGINARY ((WideComplex)I)

typedef struct {
    int place;       // in A
    int coefficient; // the instruction that multiplies it, or NO_INSTRUCTION
    Wide size;
} ComplexEntry;

static void add_entry(Equation *equation, int row, int column, int coefficient, Wide size) {
    ComplexEntry entry = {row * equation->size + column, coefficient, size};
    if (size != 0)
        g_array_append_val(equation->entries, entry);
}

static WideComplex amplitude_of(Amplitude amplitude) {
    return (Wide)amplitude.re + (Wide)amplitude.im * IMAGINARY;
}

static Wide component_of(WideComplex entry) {
    return creall(entry) + cimagl(entry);
}

// ∂ρᵢⱼ'/∂ρₖₗ under −i[M, ρ], or under MρM† − ½{M†M, ρ}.
static WideComplex response(const Operator *m, int levels, bool jump, int i, int j, int k, int l) {
    WideComplex left = amplitude_of(m->at[i][k]), right = conjl(amplitude_of(m->at[j][l]));
    if (!jump)
        return -IMAGINARY * (left * (j == l) - right * (i == k));
    WideComplex sum = left * right;
    for (int n = 0; n < levels; n++)
        sum -= (conjl(amplitude_of(m->at[n][i])) * amplitude_of(m->at[n][k]) * (j == l) +
                conjl(amplitude_of(m->at[n][l])) * amplitude_of(m->at[n][j]) * (i == k)) /
               2;
    return sum;
}

static Wide apply(Operation operation, Wide a, Wide b) {
    switch (operation) {
    case OPERATION_NEGATE: return -a;
    case OPERATION_SIN: return sinl(a);
    case OPERATION_COS: return cosl(a);
    case OPERATION_TAN: return tanl(a);
    case OPERATION_EXP: return expl(a);
    case OPERATION_LOG: return logl(a);
    case OPERATION_SQRT: return sqrtl(a);
    case OPERATION_ABS: return fabsl(a);
    case OPERATION_TANH: return tanhl(a);
    case OPERATION_SIGN: return (a > 0) - (a < 0);
    case OPERATION_STEP: return a >= 0;
    case OPERATION_MIN: return fminl(a, b);
    case OPERATION_MAX: return fmaxl(a, b);
    case OPERATION_ADD: return a + b;
    case OPERATION_SUBTRACT: return a - b;
    case OPERATION_MULTIPLY: return a * b;
    case OPERATION_DIVIDE: return a / b;
    case OPERATION_POWER: return b == 2 ? a * a : powl(a, b);
    default: return NAN;
    }
}

// Gives each instruction its value, and returns a hash of the branches taken.
static uint64_t evaluate(const Equation *equation, Wide t, Wide *values) {
    const Model *model = plan_model(equation->plan);
    Wide turns = turns_at(equation, t), whole = floorl(turns);
    uint64_t piece = (uint64_t)(int64_t)whole;
    for (int i = 0; i < model->instructions; i++) {
        const Instruction *step = &model_instructions(model)[i];
        Operation operation = step->operation;
        if (!operation_has_operands(operation)) {
            values[i] = operation == OPERATION_NUMBER      ? (Wide)step->number
                        : operation == OPERATION_PARAMETER ? number(equation, (ParameterIndex)step->number)
                        : operation == OPERATION_TIME      ? t
                                                           : WIDE_TWO_PI * (turns - whole);
            continue;
        }
        Wide a = values[step->left], b = values[step->right];
        values[i] = apply(operation, a, b);
        if (operation == OPERATION_MIN || operation == OPERATION_MAX)
            piece = 3 * piece + (a < b);
        if (operation == OPERATION_ABS || operation == OPERATION_SIGN || operation == OPERATION_STEP)
            piece = 3 * piece + (a >= 0) + (a > 0);
    }
    return piece;
}

static void levels_matrix(const Equation *equation, Wide t, Wide *matrix) {
    Wide values[MAX_INSTRUCTIONS];
    evaluate(equation, t, values);
    for (guint i = 0; i < equation->entries->len; i++) {
        const ComplexEntry *entry = &g_array_index(equation->entries, ComplexEntry, i);
        matrix[entry->place] +=
            entry->size * (entry->coefficient == NO_INSTRUCTION ? 1 : values[entry->coefficient]);
    }
}

static void set_up_model(Equation *equation) {
    const Model *model = plan_model(equation->plan);
    int n = model->levels;
    equation->size = n * n + 1;
    equation->periodic = !(model_follows(model) & FOLLOWS_TIME);
    equation->longest_step = equation->period / 16;
    if (!equation->periodic)
        equation->longest_step = fminl(equation->longest_step, equation->period * equation->periods / 64);
    equation->entries = g_array_new(false, false, sizeof(ComplexEntry));
    for (int row = 0; row < n * n; row++) {
        int i = row / n, j = row % n;
        equation->start[row] = component_of(amplitude_of(model->initial_state[i]) *
                                            conjl(amplitude_of(model->initial_state[j])));
        equation->trace[row] = i == j;
        add_entry(equation, n * n, row, NO_INSTRUCTION,
                  component_of(amplitude_of(model_matrix(model, model->observable.first)[row])));
    }
    Wide values[MAX_INSTRUCTIONS];
    evaluate(equation, 0, values);
    for (int term = 0; term < model->hamiltonian.count + model->jumps; term++) {
        const Operator matrix = operator_of_matrix(model_matrix(model, term), n);
        bool jump = term >= model->hamiltonian.count;
        int root = model_root(model, jump ? FIRST_RATE + term - model->hamiltonian.count : term);
        equation->damped |= jump && (model_instructions(model)[root].follows || values[root] > 0);
        for (int row = 0; row < n * n; row++)
            for (int column = 0; column < n * n; column++) {
                int i = row / n, j = row % n, k = column / n, l = column % n;
                WideComplex twice = (1 + IMAGINARY) * response(&matrix, n, jump, i, j, k, l) +
                                    (1 - IMAGINARY) * response(&matrix, n, jump, i, j, l, k);
                add_entry(equation, row, column, root,
                          component_of(twice) / 2 * (jump ? 1 : energy_scale(equation)));
            }
    }
}

void parameters_at(const Plan *plan, MapPoint at, double parameter[MAX_PARAMETERS]) {
    parameters_at_point(plan, point_index(at, plan->axis[AXIS_Y].points), parameter);
}

Equation equation_at(const Plan *plan, MapPoint at) {
    Equation equation = {.plan = plan};
    parameters_at(plan, at, equation.parameter);
    equation.period = WIDE_TWO_PI / energy(&equation, PARAMETER_FREQUENCY);
    equation.periods = plan->uses_time ? number(&equation, PARAMETER_TIME) / equation.period
                                       : number(&equation, PARAMETER_PERIODS);
    (plan->model == MODEL_QUBIT ? set_up_qubit : set_up_model)(&equation);
    return equation;
}

void equation_free(Equation *equation) {
    g_clear_pointer(&equation->entries, g_array_unref);
}

void equation_matrix(const Equation *equation, Wide t, Wide beside, Wide *matrix) {
    memset(matrix, 0, sizeof *matrix * equation->size * equation->size);
    if (equation->plan->model == MODEL_QUBIT)
        qubit_matrix(equation, t, beside, (Wide(*)[QUBIT_COMPONENTS])matrix);
    else
        levels_matrix(equation, t, matrix);
}

uint64_t equation_piece(const Equation *equation, Wide t) {
    Wide values[MAX_INSTRUCTIONS];
    return equation->plan->model == MODEL_QUBIT ? qubit_piece(equation, t) : evaluate(equation, t, values);
}
