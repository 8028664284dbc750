// The built-in qubit as a model, against the equation that tests/support writes from the manual.
#include <complex.h>
#include <glib.h>

#include "sim/scene/points.h"
#include "tests/support/check.h"
#include "tests/support/equation.h"
#include "tests/support/random_scenes.h"
#include "tests/support/scenes.h"

#define AS_MODEL EDITS("bath.spectra=[{\"operator\": \"Z\", \"spectrum\": 0}]")

enum { X, Y, Z, ONE, INTEGRAL, COMPONENTS }; // as in the Equation

typedef struct {
    double complex at[2][2];
} Matrix;

static Matrix pauli(int which) {
    const double complex i = (double complex)I;
    const Matrix all[] = {{{{0, 1}, {1, 0}}}, {{{0, -i}, {i, 0}}}, {{{1, 0}, {0, -1}}}, {{{1, 0}, {0, 1}}}};
    return all[which];
}

static Matrix product(Matrix a, Matrix b) {
    Matrix c = {0};
    for (int i = 0; i < 8; i++)
        c.at[i / 4][i % 2] += a.at[i / 4][i / 2 % 2] * b.at[i / 2 % 2][i % 2];
    return c;
}

static Matrix adjoint(Matrix a) {
    return (Matrix){{{conj(a.at[0][0]), conj(a.at[1][0])}, {conj(a.at[0][1]), conj(a.at[1][1])}}};
}

static double complex component(int which, Matrix a) {
    Matrix both = product(pauli(which), a);
    return both.at[0][0] + both.at[1][1];
}

static Matrix matrix_of(const Model *model, TermSum sum, const double *values) {
    Amplitude entries[4];
    model_sum(model, sum, values, entries);
    Matrix matrix;
    for (int i = 0; i < 4; i++)
        matrix.at[i / 2][i % 2] = entries[i].re + entries[i].im * (double complex)I;
    return matrix;
}

// How fast one component of the Bloch vector grows where ρ is half a Pauli matrix.
static double flow(const Plan *plan, const double *values, int row, int column) {
    const Model *model = plan_model(plan);
    double rate = plan->energy_scale *
                  cimag(component(row, product(matrix_of(model, model->hamiltonian, values), pauli(column))));
    for (const Channel *channel = model->jump; channel < model->jump + model->jumps; channel++) {
        Matrix jump = matrix_of(model, channel->sum, values), moved = product(jump, pauli(column));
        assert_true(values[channel->strength] >= 0);
        rate += values[channel->strength] / 2 *
                creal(component(row, product(moved, adjoint(jump))) -
                      component(row, product(adjoint(jump), moved)));
    }
    return rate;
}

static void assert_same_equation(const Plan *plan, MapPoint at) {
    const Model *model = plan_model(plan);
    Equation equation = equation_at(plan, at);
    double values[MAX_INSTRUCTIONS];
    model_evaluate(plan, equation.parameter, 0, model_theta(plan, equation.parameter, 0), values);
    for (int i = X; i <= ONE; i++) {
        const Amplitude *state = model->initial_state;
        double complex amplitude[2] = {state[0].re, state[1].re};
        Matrix start = model->initial == INITIAL_STATE ? (Matrix){{{amplitude[0], 0}, {0, amplitude[1]}}}
                                                       : matrix_of(model, model->initial_density, values);
        assert_near(cabs(component(i, start) - (double)equation.start[i]), 0, 1e-12);
    }
    for (int sample = 0; sample < 7; sample++) {
        double time = (double)equation.period * (0.0123 + 0.1371 * sample);
        Wide expected[COMPONENTS][COMPONENTS];
        equation_matrix(&equation, (Wide)time, (Wide)time, &expected[0][0]);
        model_evaluate(plan, equation.parameter, time, model_theta(plan, equation.parameter, time), values);
        for (int j = X; j <= ONE; j++) {
            for (int i = X; i <= Z; i++)
                assert_near(flow(plan, values, i, j), (double)expected[i][j], 1e-11);
            assert_near(cabs(component(j, matrix_of(model, model->observable, values)) / 2 -
                             (double)expected[INTEGRAL][j]),
                        0, 1e-11);
        }
    }
    equation_free(&equation);
}

static void assert_same_everywhere(const char *json) {
    const Scene *scene = read_edited_scene(json, AS_MODEL);
    const Plan *plan = scene->plan;
    assert_true(plan->by_propagator && plan->model == MODEL_QUBIT);
    assert_near(plan->observable_norm, 1, 1e-15);
    for (uint32_t i = 0; i < plan_points(plan); i++)
        assert_same_equation(
            plan, (MapPoint){.x = i % plan->axis[AXIS_X].points, .row = i / plan->axis[AXIS_X].points});
    scene_release(scene);
}

static void random_qubits_have_their_equations(void **state) {
    (void)state;
    const SceneLimits limits = {METHOD_MASTER, 1e-3, 1, 2, 1e-3, 3};
    for (uint32_t seed = 1; seed <= 300; seed++) {
        g_autofree char *json = random_scene(seed, &limits);
        assert_same_everywhere(json);
    }
}

static void the_conventions_hold_with_no_field_and_at_a_step(void **state) {
    (void)state;
    const char *const bases[][3] = {
        {"fixed", "1", "p0"}, {"static", "excited", "ground"}, {"instantaneous", "lower", "upper"}};
    for (size_t i = 0; i < 4 * COUNT_OF(bases); i++) {
        const char *const *basis = bases[i / 4];
        g_autofree char *json = g_strdup_printf(
            "{'units': 'GHz', 'parameters': {'t1': 3, 't2': 6, 'amplitude': %d, 'phase': '270 deg'},"
            "'drive': {'shape': 'square', 'axis': '%c'}, 'bath': {'basis': '%s'}, 'initial': '%s', "
            "'measure': {'observable': '%s'},"
            "'sweep': {'x': {'parameter': 'epsilon', 'values': [0, -0.5]}, 'y': {'parameter': 'delta', "
            "'values': [0, -2]},"
            "'z': {'parameter': 'temperature', 'values': [0, 0.3]}}}",
            (int)(i % 2), "zx"[i / 2 % 2], basis[0], basis[1], basis[2]);
        assert_same_everywhere(json);
    }
}

static void a_channel_is_left_out_only_while_it_is_zero(void **state) {
    (void)state;
    const Scene *scene = read_edited_scene(
        "{'parameters': {'dephasing': 0.1, 'relaxation': 0, 'amplitude2': 0, 'temperature': 0}}", AS_MODEL);
    assert_int_equal(plan_model(scene->plan)->jumps, 1);
    assert_string_equal(model_channel_name(scene->plan, 0), "dephasing");
    const double values[] = {0, 0.4};
    const ParameterValues given[] = {{PARAMETER_RELAXATION, values, 2},
                                     {PARAMETER_TEMPERATURE, values, 2},
                                     {PARAMETER_AMPLITUDE2, values + 1, 1}};
    Error error;
    Plan *plan = plan_of_points(scene, given, COUNT_OF(given), &error);
    assert_succeeds(plan, &error);
    assert_string_equal(model_channel_name(plan, 1), "excitation");
    assert_same_equation(plan, (MapPoint){.x = 1});
    free(plan);
    scene_release(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_qubits_have_their_equations),
        cmocka_unit_test(the_conventions_hold_with_no_field_and_at_a_step),
        cmocka_unit_test(a_channel_is_left_out_only_while_it_is_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
