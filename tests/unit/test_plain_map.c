// The judge of the hunt for misses, against the plain integrators and closed forms.
#include <glib.h>
#include <math.h>

#include "kernels/plain/qubit.h"
#include "tests/support/check.h"
#include "tests/support/models.h"
#include "tests/support/plain_map.h"
#include "tests/support/random_scenes.h"
#include "tests/support/solving.h"

#ifdef SANITIZED
enum { QUBITS = 10, MODELS = 2 };
#else
enum { QUBITS = 80, MODELS = 10 };
#endif

static const MapPoint FIRST = {0, 0};

static void test_random_qubits(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < QUBITS; seed++) {
        g_autofree char *scene = random_scene(seed, &(SceneLimits){METHOD_MASTER, 1e-3, 0, 1, 1e-2, 6});
        Plan *plan = plan_of("%s", scene);
        assert_near(plain_map_value(plan, FIRST, 1e-15), plain_qubit_value(plan, FIRST, 1e-10), 1e-8);
        free(plan);
    }
}

static void test_random_models(void **state) {
    (void)state;
    for (uint32_t seed = 0; seed < MODELS; seed++) {
        g_autofree char *scene = random_model(seed, 4, 12, 1, "'solver': {}");
        Plan *plan = plan_of("%s", scene);
        int steps = 4 * (int)(400 * plan->parameter[PARAMETER_PERIODS]);
        assert_near(plain_map_value(plan, FIRST, 1e-15), plain_model_value(plan, 0, steps), 1e-7);
        free(plan);
    }
}

static double value_of(const char *keys) {
    Plan *plan = plan_of("{%s}", keys);
    double value = plain_map_value(plan, FIRST, 3e-17);
    free(plan);
    return value;
}

static void test_closed_forms(void **state) {
    (void)state;
    assert_near(value_of("'parameters': {'delta': 0.75, 'time': 1e7}"), pow(sin(0.75e7 / 2), 2), 1e-9);
    assert_near(value_of("'parameters': {'delta': 0.3, 'epsilon': 0.4}, 'measure': {'mode': 'steady'}"), 0.18,
                1e-9);
    assert_near(
        value_of(
            "'units': 'GHz', 'parameters': {'delta': 0, 'epsilon': 0.125, 't1': 50, 't2': 40, 'time': 33},"
            "'initial': [1, 0, 0], 'measure': {'observable': 'sx'}"),
        exp(-33.0 / 40) * cos(PI / 4), 1e-14);
    assert_near(value_of("'model': {'hamiltonian': [{'operator': 'X', 'coefficient': '64*step(t - "
                         "5)*step(5.0078125 - t)'}]}"),
                pow(sin(0.5), 2), 1e-14);
    assert_near(value_of("'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': 0.4}], 'jumps': "
                         "[{'operator': '-', 'rate': 3e-11},"
                         "{'operator': '+', 'rate': 1e-11}]}, 'measure': {'mode': 'steady'}"),
                0.25, 1e-6);
}

static void test_it_owns_up_to_what_it_cannot_know(void **state) {
    (void)state;
    assert_true(
        isnan(value_of("'parameters': {'delta': 0, 'epsilon': 0.3, 'relaxation': 1e-18}, 'initial': '1',"
                       "'measure': {'mode': 'steady'}")));
    assert_true(isnan(value_of("'parameters': {'delta': 1e-9}, 'measure': {'mode': 'steady'}")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_qubits),
        cmocka_unit_test(test_random_models),
        cmocka_unit_test(test_closed_forms),
        cmocka_unit_test(test_it_owns_up_to_what_it_cannot_know),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
