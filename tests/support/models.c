#include "tests/support/models.h"

#include <complex.h>

#include "kernels/model/model.h"
#include "kernels/model/small_operator.h"
#include "tests/support/dice.h"

typedef enum { DIAGONAL, HERMITIAN, SPARSE } MatrixKind;

static void append_matrix(GString *text, GRand *random, int levels, MatrixKind kind) {
    double complex matrix[MAX_SPARSE_LEVELS][MAX_SPARSE_LEVELS] = {0};
    for (int i = 0; i < levels; i++)
        for (int j = i; j < levels; j++) {
            bool filled = kind == DIAGONAL ? i == j : j == i + 1 || g_rand_double(random) < 0.25;
            double re = g_rand_double_range(random, -1, 1), im = g_rand_double_range(random, -1, 1);
            matrix[i][j] = filled * (re + (i < j && im > 0.3 ? im : 0) * (double complex)I);
            matrix[j][i] = kind == SPARSE && i < j ? 0 : conj(matrix[i][j]);
        }
    for (int i = 0; i < levels; i++)
        for (int j = 0; j < levels; j++)
            g_string_append_printf(text, "%s[%.3f, %.3f]%s",
                                   j   ? ", "
                                   : i ? ", ["
                                       : "[[",
                                   creal(matrix[i][j]), cimag(matrix[i][j]),
                                   j + 1 < levels   ? ""
                                   : i + 1 < levels ? "]"
                                                    : "]]");
}

static void append_term(GString *text, GRand *random, int levels, MatrixKind kind, const char *key,
                        double size, const char *shape) {
    g_string_append(text, text->str[text->len - 1] == '[' ? "{'operator': " : ", {'operator': ");
    append_matrix(text, random, levels, kind);
    g_string_append_printf(text, ", '%s': '%.4g*%s'}", key, size, shape);
}

char *random_model(uint32_t seed, int most_levels, double most_periods, uint32_t points, const char *rest) {
    static const char *const drives[] = {"cos(theta)", "sin(theta)", "(cos(theta) + sin(3*theta)/2)",
                                         "tanh(3*cos(theta))", "exp(-((t - 3)/2)^2)*cos(2*t)"};
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    int levels = g_rand_int_range(random, 2, most_levels + 1);
    GString *text = g_string_new("{'model': {'hamiltonian': [");
    append_term(text, random, levels, DIAGONAL, "coefficient", 1, "epsilon");
    append_term(text, random, levels, HERMITIAN, "coefficient", spread(random, 0.02, 2), "1");
    const char *drive = drives[g_rand_int_range(random, 0, COUNT_OF(drives))];
    MatrixKind driven = g_rand_boolean(random) ? DIAGONAL : HERMITIAN;
    append_term(text, random, levels, driven, "coefficient", spread(random, 0.1, 6), drive);
    g_string_append(text, "], 'jumps': [");
    for (int count = g_rand_int_range(random, 0, 4); count > 0; count--) {
        const char *shape = g_rand_double(random) < 0.2 ? "(1 + cos(theta))" : "1";
        append_term(text, random, levels, count == 2 ? DIAGONAL : SPARSE, "rate", spread(random, 1e-3, 2),
                    shape);
    }
    g_string_append(text, "]}, 'initial': {'state': [1");
    for (int i = 1, mixed = g_rand_boolean(random); i < levels; i++)
        g_string_append_printf(text, ", [%.2f, %.2f]", mixed * g_rand_double(random), mixed * 0.3);
    g_string_append(text, "]}, 'measure': {'observable': {'operator': ");
    append_matrix(text, random, levels, g_rand_boolean(random) ? DIAGONAL : HERMITIAN);
    g_string_append(text, g_rand_boolean(random) ? "}, 'mode': 'mean', 'skip': 0.25}" : "}}");
    double periods = spread(random, 0.3, most_periods);
    g_string_append_printf(
        text,
        ", 'parameters': {'periods': %.3f, 'phase': %.2f}, 'sweep': {'x': {'parameter': 'epsilon', "
        "'from': -2, 'to': 7, 'points': %u}}, %s}",
        periods, g_rand_double_range(random, -4, 8), points, rest);
    return g_string_free(text, false);
}

typedef struct {
    double complex at[MAX_SPARSE_LEVELS][MAX_SPARSE_LEVELS];
    double integral;
} Density;

static double complex entry(const Operator *matrix, int i, int j) {
    return matrix->at[i][j].re + matrix->at[i][j].im * (double complex)I;
}

static double expectation(const Model *model, const Density *rho) {
    const Operator observable =
        operator_of_matrix(model_matrix(model, model->observable.first), model->levels);
    double complex sum = 0;
    for (int i = 0; i < model->levels; i++)
        for (int j = 0; j < model->levels; j++)
            sum += entry(&observable, i, j) * rho->at[j][i];
    return creal(sum);
}

// Adds X + X†, with X = −i·c·Hρ or X = c·(LρL† − L†Lρ)/2.
static void add_term(const Operator *matrix, int levels, bool jump, double c, const Density *rho,
                     Density *change) {
    double complex left[MAX_SPARSE_LEVELS][MAX_SPARSE_LEVELS] = {0};
    for (int i = 0; i < levels; i++)
        for (int j = 0; j < levels; j++)
            for (int k = 0; k < levels; k++)
                left[i][j] += entry(matrix, i, k) * rho->at[k][j];
    for (int i = 0; i < levels; i++)
        for (int j = 0; j < levels; j++) {
            double complex x = jump ? 0 : -(double complex)I * left[i][j];
            for (int k = 0; jump && k < levels; k++)
                x += (left[i][k] * conj(entry(matrix, j, k)) - conj(entry(matrix, k, i)) * left[k][j]) / 2;
            change->at[i][j] += c * x;
            change->at[j][i] += c * conj(x);
        }
}

static Density rate_of_change(const Plan *plan, const double *parameter, double time, const Density *rho) {
    const Model *model = plan_model(plan);
    double theta = plan->energy_scale * parameter[PARAMETER_FREQUENCY] * time + parameter[PARAMETER_PHASE];
    double values[MAX_INSTRUCTIONS];
    model_evaluate(plan, parameter, time, theta - TWO_PI * floor(theta / TWO_PI), values);
    Density change = {.integral = expectation(model, rho)};
    for (int k = 0; k < model->hamiltonian.count + model->jumps; k++) {
        const Operator matrix = operator_of_matrix(model_matrix(model, k), model->levels);
        bool jump = k >= model->hamiltonian.count;
        int root = model_root(model, jump ? FIRST_RATE + k - model->hamiltonian.count : k);
        add_term(&matrix, model->levels, jump, values[root] * (jump ? 1 : plan->energy_scale), rho, &change);
    }
    return change;
}

static Density moved(Density rho, int levels, double time, const Density *change) {
    for (int i = 0; i < levels; i++)
        for (int j = 0; j < levels; j++)
            rho.at[i][j] += time * change->at[i][j];
    rho.integral += time * change->integral;
    return rho;
}

double plain_model_value(const Plan *plan, uint32_t x, int steps) {
    static const double node[] = {0, 0.5, 0.5, 1}, weight[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
    const Model *model = plan_model(plan);
    Plan point = *plan;
    double *parameter = point.parameter;
    if (plan->axis_count)
        parameter[plan->axis[AXIS_X].parameter] = axis_value(plan, AXIS_X, x);
    double period = TWO_PI / (plan->energy_scale * parameter[PARAMETER_FREQUENCY]);
    double duration = plan->uses_time ? parameter[PARAMETER_TIME] : parameter[PARAMETER_PERIODS] * period;
    Density rho = {0};
    for (int i = 0; i < model->levels; i++)
        for (int j = 0; j < model->levels; j++)
            rho.at[i][j] = (model->initial_state[i].re + model->initial_state[i].im * (double complex)I) *
                           (model->initial_state[j].re - model->initial_state[j].im * (double complex)I);
    double h = duration / steps;
    for (int step = 0; step < steps; step++) {
        rho.integral = step == lround(plan->skip * steps) ? 0 : rho.integral;
        Density next = rho, change = {0};
        for (int stage = 0; stage < 4; stage++) {
            Density trial = moved(rho, model->levels, node[stage] * h, &change);
            change = rate_of_change(plan, parameter, (step + node[stage]) * h, &trial);
            next = moved(next, model->levels, weight[stage] * h, &change);
        }
        rho = next;
    }
    return plan->mode == MODE_MEAN ? rho.integral / (duration * (1 - plan->skip)) : expectation(model, &rho);
}
