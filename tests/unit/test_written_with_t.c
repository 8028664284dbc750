// A periodic drive that is written with t.
#include <glib.h>

#include "kernels/model/levels.h"
#include "sim/evaluator/devices.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "tests/support/solving.h"

static const Scene *driven(const char *units, const char *coefficient, const char *periods) {
    g_autofree char *json = g_strdup_printf(
        "{'units': '%s', 'parameters': {'frequency': 1.3, 'w': 0.7, 'periods': %s, 'phase': 0.4},"
        "'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': 'w + 0*phase*frequency'},"
        "{'operator': 'X', 'coefficient': '%s'}], 'jumps': [{'operator': '-', 'rate': 0.02}]},"
        "'measure': {'mode': 'mean', 'skip': 0.37}, 'solver': {'tolerance': 1e-7}}",
        units, periods, coefficient);
    return read_edited_scene(json, (Edits){0});
}

static void assert_verdict(const char *units, const char *coefficient, bool periodic, bool warns) {
    const Scene *scene = driven(units, coefficient, "200");
    if (model_is_periodic(scene->plan) != periodic || (scene->warnings[0] != NULL) != warns)
        fail_msg("%s is misjudged", coefficient);
    scene_release(scene);
}

static void harmonics_of_the_frequency_are_periodic(void **state) {
    (void)state;
    const char *const periodic[] = {"cos(frequency*t)", "w*sin(-t*frequency*3 + phase)^2",
                                    "sign(cos(frequency*(t - w)))*cos(theta)",
                                    "cos(frequency*t/2 + t*frequency/2 + sin(2*frequency*t))"};
    for (size_t i = 0; i < COUNT_OF(periodic); i++)
        assert_verdict("natural", periodic[i], true, false);
    assert_verdict("GHz", "cos(2*pi*frequency*t)", true, false);
}

static void another_period_gets_a_warning(void **state) {
    (void)state;
    const char *const repeating[] = {"cos(w*t)",
                                     "cos(1.3*t)",
                                     "cos(frequency*t/2)",
                                     "cos(w*t)*sin(2*w*t)",
                                     "cos(frequency*frequency*t)",
                                     "cos(1.0000001*frequency*t)"};
    for (size_t i = 0; i < COUNT_OF(repeating); i++)
        assert_verdict("natural", repeating[i], false, true);
    assert_verdict("GHz", "cos(6.283185307*frequency*t)", false, true);
    const Scene *brief = driven("natural", "cos(w*t)", "10");
    assert_null(brief->warnings[0]);
    scene_release(brief);
}

static void what_does_not_repeat_is_left_alone(void **state) {
    (void)state;
    const char *const others[] = {
        "cos(frequency*t)*exp(-t/100)", "cos(frequency*t*t/1000)",         "frequency*t/1000",
        "cos(w*t) + cos(theta)",        "cos(frequency*t*cos(theta)/100)", "step(t - 5)*cos(frequency*t)"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_verdict("natural", others[i], false, false);
}

static double value_of(const char *units, const char *coefficient) {
    const Scene *scene = driven(units, coefficient, "21.3");
    Error error;
    Device *device = device_open(HOST_MEMORY, 1, &error);
    assert_succeeds(device, &error);
    SolvedPlan solved = solve_plan(device, scene->plan);
    const double value = solved.values[0];
    solution_free(&solved);
    device_close(device);
    scene_release(scene);
    return value;
}

// The step makes the second of each pair go through every period.
static void the_period_map_gives_the_same_value(void **state) {
    (void)state;
    assert_near(value_of("natural", "abs(cos(frequency*t + 1))*sin(theta)"),
                value_of("natural", "abs(cos(frequency*t + 1))*sin(theta)*step(t + 1)"), 2e-7);
    assert_near(value_of("GHz", "sin(2*pi*frequency*t)"),
                value_of("GHz", "sin(2*pi*frequency*t)*step(t + 1)"), 2e-7);
}

static void a_period_too_long_for_the_map_is_stepped_through(void **state) {
    (void)state;
    const char *json =
        "{'parameters': {'frequency': 0.001, 'periods': 5}, 'model': {'hamiltonian': ["
        "{'operator': 'Z', 'coefficient': '1000*cos(frequency*t)'}, {'operator': 'X', 'coefficient': 0.5}]}}";
    scene_release(read_scene(json));
    assert_refused(json, EDITS("model.hamiltonian[0].coefficient=1000*cos(theta)"), "steps a period");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(harmonics_of_the_frequency_are_periodic),
        cmocka_unit_test(another_period_gets_a_warning),
        cmocka_unit_test(what_does_not_repeat_is_left_alone),
        cmocka_unit_test(the_period_map_gives_the_same_value),
        cmocka_unit_test(a_period_too_long_for_the_map_is_stepped_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
