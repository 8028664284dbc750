// Listed axes, parameters from expressions and lists of points, against each point in a plan of its own.
#include <glib.h>
#include <math.h>

#include "kernels/qubit/prepare.h"
#include "kernels/sweep.h"
#include "sim/scene/points.h"
#include "tests/support/check.h"
#include "tests/support/scenes.h"
#include "tests/support/solving.h"

#define ROW(name, from, to, points)                                                                          \
    "{'parameter': '" name "', 'from': " #from ", 'to': " #to ", 'points': " #points "}"
#define MODEL                                                                                                \
    "'model': {'hamiltonian': [{'operator': 'Z', 'coefficient': '-(epsilon + amplitude*cos(theta))/2'},"     \
    "{'operator': 'X', 'coefficient': '-delta/2'}], 'jumps': [{'operator': '-', 'rate': 'relaxation'}]}"

// The master equation at one point, with no axis and no formula.
static double value_alone(Device *device, const Plan *plan, size_t point) {
    g_autofree Plan *alone = plan_copy(plan);
    MapPoint at = {(uint32_t)(point % plan->axis[AXIS_X].points),
                   (uint32_t)(point / plan->axis[AXIS_X].points)};
    parameters_at_point(plan, point_index(at, plan->axis[AXIS_Y].points), alone->parameter);
    alone->derived = 0, alone->axis_count = 0;
    for (int a = 0; a < MAX_AXES; a++)
        alone->axis[a] = (Axis){.points = 1};
    alone->method = METHOD_MASTER, alone->tolerance = plan->tolerance / 100;
    SolvedPlan solution = solve_plan(device, alone);
    double value = solution.values[0];
    solution_free(&solution);
    return value;
}

static void assert_right(Device *device, const Plan *plan, size_t stride, const char *name) {
    SolvedPlan solution = solve_plan(device, plan);
    assert_true(solution.error_estimate <= plan_allowed_error(plan));
    for (size_t i = 0; i < solution.count; i += stride) {
        double want = value_alone(device, plan, i);
        if (!(fabs(solution.values[i] - want) <= allowed_difference(plan, &solution, i)))
            fail_msg("point %zu is %.8f, not %.8f, with %s", i, solution.values[i], want, name);
    }
    solution_free(&solution);
}

static void test_round_values_stay_round(void **device) {
    (void)device;
    g_autofree Plan *plan = plan_of("{'sweep': {'x': " ROW(
        "epsilon", -1, 1, 21) ", 'y': {'parameter': 'delta',"
                              "'from': 1e3, 'to': 1e-3, 'points': 7, 'scale': 'log'}}}");
    for (uint32_t i = 0; i < 21; i++)
        assert_near(axis_value(plan, AXIS_X, i), ((int)i - 10) / 10.0, 0);
    assert_near(axis_value(plan, AXIS_Y, 3), 1, 0);
    assert_near(axis_value(plan, AXIS_Y, 1), 100, 0);
    assert_near(axis_value(plan, AXIS_Y, 5), 0.01, 0);
    plan->axis[AXIS_X].from = -1e308, plan->axis[AXIS_X].to = 1e308;
    plan->axis[AXIS_Y].from = 1e300, plan->axis[AXIS_Y].to = 1e-300;
    assert_near(axis_value(plan, AXIS_X, 15), 5e307, 0);
    assert_near(axis_value(plan, AXIS_Y, 2), 1e100, 2e84);
}

static void test_derived_rows_share_their_maps_where_they_are_smooth(void **device) {
    static const struct {
        bool shares;
        const char *parameters, *basis;
    } rows[] = {
        {true, "'epsilon': '24*(u - 0.01)/5', 'amplitude': '3*10^(v/20)', 'delta': 1", "static"},
        {true, "'epsilon': '3*(u + 0.3*v)', 'amplitude': '2*v', 'delta': 1", "static"},
        {true, "'epsilon': '4*u*(v - 1)', 'amplitude': '3 - u', 'delta': '0.5 + u/4'", "fixed"},
        {true, "'epsilon': '-2*u', 'amplitude': '3 + u', 'delta': '1 + v'", "static"},
        {true, "'epsilon': '3*tanh(4*u)', 'amplitude': '2 + v', 'delta': 1", "fixed"},
        {true, "'frequency': '2 + u^3', 'amplitude': '2 + v', 'epsilon': 1", "fixed"},
        {false, "'epsilon': '6*tanh(400*u)', 'amplitude': '2 + v'", "fixed"},
        {false, "'epsilon': '3*u^2', 'amplitude': '2 + v'", "fixed"},
        {false, "'epsilon': 'u*exp(u*v)', 'amplitude': 3", "fixed"},
        {false, "'epsilon': '3*u', 'amplitude': '2 + v', 'delta': '1 + u^2'", "fixed"},
        {false, "'epsilon': '3*u', 'amplitude': '2 + v', 'dephasing': '0.1 + u/10'", "fixed"},
        {false, "'epsilon': 'u + v', 'delta': 'u - 0.3', 'amplitude': 1", "static"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        g_autofree Plan *plan = plan_of(
            "{'parameters': {%s, 'relaxation': 0.01, 'periods': 20.3}, 'bath': {'basis': '%s'},"
            "'measure': {'mode': '%s'}, 'solver': {'tolerance': %g},"
            "'sweep': {'x': " ROW("u", 1, -1, 1001) ", 'y': " ROW("v", 0, 2, 3) "}}",
            rows[i / 2].parameters, rows[i / 2].basis, i % 2 ? "steady" : "final", i % 2 ? 1e-3 : 1e-6);
        if ((plan_cost(plan).sharing_points > 0) != rows[i / 2].shares)
            fail_msg("wrong sharing with %s", rows[i / 2].parameters);
        assert_right(*device, plan, 37, rows[i / 2].parameters);
    }
}

static void test_an_even_derived_row_costs_what_a_plain_one_does(void **device) {
    (void)device;
    static const char *const biases[] = {"5*(u - 412)", "5*(u - 412) + v/100"};
    g_autofree Plan *plain = plan_of("{'parameters': {'relaxation': 0.01}, 'sweep': {'x': " ROW(
        "epsilon", -10, 10, 2048) ", 'y': " ROW("amplitude", 0, 10, 64) "}}");
    for (size_t i = 0; i < COUNT_OF(biases); i++) {
        g_autofree Plan *plan =
            plan_of("{'parameters': {'relaxation': 0.01, 'epsilon': '%s', 'amplitude': 'v'},"
                    "'sweep': {'x': " ROW("u", 410, 414, 2048) ", 'y': " ROW("v", 0, 10, 64) "}}",
                    biases[i]);
        assert_int_equal(plan_cost(plan).sharing_points, plan_cost(plain).sharing_points);
        assert_near(plan_cost(plan).per_point / plan_cost(plain).per_point, 1, 0.1);
    }
}

// 64 values near `usual`, but for one that neither the ends nor the middle would find.
static char *list_with(double usual, double odd) {
    GString *list = g_string_new(NULL);
    for (int i = 0; i < 64; i++)
        g_string_append_printf(list, "%s%.17g", i ? "," : "", i == 19 ? odd : usual * (1 + i / 1000.0));
    return g_string_free(list, false);
}

static void test_a_list_that_turns_back_shares_nothing(void **device) {
    g_autofree char *list = list_with(1, 1.2);
    g_autofree Plan *plan = plan_of("{'parameters': {'amplitude': 2, 'relaxation': 0.01}, 'sweep': {'x':"
                                    "{'parameter': 'epsilon', 'values': [%s]}}}",
                                    list);
    assert_int_equal(plan_cost(plan).sharing_points, 0);
    assert_right(*device, plan, 1, "a list");
}

static void test_tables_have_room_for_the_hardest_point(void **device) {
    static const struct {
        const char *parameters, *swept;
        double usual, odd;
    } lists[] = {
        {"'amplitude': 1", "epsilon", 1, 900},
        {"'amplitude': 1", "periods", 0.1, 3000},
        {"'amplitude': '1 + u', 'epsilon': '900*u*(2 - u)'", "u", 1e-3, 1},
        {"'epsilon': '300*exp(-u^2)', 'frequency': '0.2 + (u + 0.1)^2'", "u", 5, 0},
    };
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        g_autofree char *list = list_with(lists[i].usual, lists[i].odd);
        g_autofree Plan *plan = plan_of(
            "{'parameters': {%s, 'relaxation': 0.01}, 'solver': {'method': 'jumps', 'trajectories': 300},"
            "'sweep': {'x': {'parameter': '%s', 'values': [%s]}}}",
            lists[i].parameters, lists[i].swept, list);
        assert_right(*device, plan, 19, lists[i].parameters);
    }
}

static void test_limits_and_precision_follow_the_hardest_point(void **device) {
    (void)device;
    g_autofree char *list = list_with(1, 1e9), *long_one = list_with(1, 1e7);
    for (int has_model = 0; has_model < 2; has_model++) {
        const char *model = has_model ? MODEL "," : "";
        g_autofree char *listed = g_strdup_printf(
            "{%s 'parameters': {'amplitude': 1}, 'sweep': {'x': {'parameter': 'epsilon', 'values': [%s]}}}",
            model, list);
        assert_refused(listed, (Edits){0}, "steps");
        g_autofree char *peak = g_strdup_printf(
            "{%s 'parameters': {'amplitude': 1, 'epsilon': '1e9*exp(-100*(u - 19)^2 - 100*(v - 7)^2)'},"
            "'sweep': {'x': " ROW("u", 0, 63, 64) ", 'y': " ROW("v", 0, 63, 64) "}}",
            model);
        assert_refused(peak, (Edits){0}, "steps");
    }
    g_autofree Plan *plan = plan_of("{'sweep': {'x': {'parameter': 'periods', 'values': [%s]}}}", long_one);
    Prepared prepared;
    Error error;
    assert_succeeds(qubit_prepare(plan, &prepared, &error), &error);
    assert_true(prepared.program.double_precision);
    program_free(&prepared.program);
}

static void test_every_parameter_may_follow_every_axis(void **device) {
    for (int kind = 0; kind < 4; kind++) {
        g_autofree Plan *plan =
            plan_of("{%s 'parameters': {'delta': '0.5 + w*u/9', 'epsilon': 'u - v*w', 'amplitude': 'sqrt(1 + "
                    "u^2 + v)',"
                    "'frequency': '1 + v/3 + u^2/9', 'phase': 'u*w', 't1': '10 + u*v', 'time': '9 + w + u'},"
                    "'solver': {'method': '%s', 'trajectories': 2000}, 'measure': {'mode': 'mean'},"
                    "'sweep': {'x': {'parameter': 'u', 'values': [1, -2, 0.5]}, 'y': " ROW(
                        "v", 0, 2, 2) ","
                                      "'z': {'parameter': 'w', 'values': [2, -1]}}}",
                    kind / 2 ? MODEL "," : "", kind % 2 ? "jumps" : "master");
        assert_right(*device, plan, 1, kind / 2 ? "a model" : "the qubit");
    }
}

#define LABORATORY                                                                                           \
    "'parameters': {'gate': 0, 'lever': 2, 'epsilon': 'lever*gate', 'amplitude': 1, 't1': 9, 't2': 5}"

static void test_a_list_of_points(void **device) {
    const double gates[] = {0.5, -1, 0.25, 3}, amplitudes[] = {2, 0, 5, 1}, lever = 3;
    for (int has_model = 0; has_model < 2; has_model++) {
        const Scene *scene = read_scene(has_model ? "{" MODEL "," LABORATORY "}" : "{" LABORATORY "}");
        const ParameterValues given[] = {{scene_find_parameter(scene, "gate"), gates, 4},
                                         {scene_find_parameter(scene, "lever"), &lever, 1},
                                         {PARAMETER_AMPLITUDE, amplitudes, 4}};
        Error error;
        g_autofree Plan *plan = plan_of_points(scene, given, 3, &error);
        assert_succeeds(plan && plan_check_limits(plan, &error), &error);
        SolvedPlan solution = solve_plan(*device, plan);
        assert_int_equal(solution.count, 4);
        for (size_t i = 0; i < solution.count; i++) {
            g_autofree Plan *alone =
                plan_of("{%s 'parameters': {'epsilon': %g, 'amplitude': %g, 't1': 9, 't2': 5}}",
                        has_model ? MODEL "," : "", lever * gates[i], amplitudes[i]);
            assert_near(solution.values[i], value_alone(*device, alone, 0), plan->tolerance);
        }
        solution_free(&solution);
        scene_release(scene);
    }
}

static void assert_points_refused(const Scene *scene, const ParameterValues *given, int count,
                                  const char *words) {
    Error error;
    assert_null(plan_of_points(scene, given, count, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" is not in: %s", words, error.message);
}

static void test_a_bad_point_is_named(void **device) {
    (void)device;
    const Scene *scene = read_scene("{" LABORATORY "}");
    const int gate = scene_find_parameter(scene, "gate");
    const double t1[] = {1, 100}, t2[] = {2, 200}, backwards[] = {200, 2}, bad[] = {1, (double)NAN, 1e308};
    assert_points_refused(scene, &(ParameterValues){gate, bad, 3}, 1, "gate is nan at point 1");
    assert_points_refused(scene, &(ParameterValues){gate, bad + 2, 1}, 1, "epsilon is not finite");
    assert_points_refused(scene, &(ParameterValues){PARAMETER_T1, t1, 1}, 1, "at most 2·T1");
    assert_points_refused(scene, (ParameterValues[]){{PARAMETER_T1, t1, 2}, {gate, bad, 3}}, 2,
                          "has 3 values");
    assert_points_refused(scene, (ParameterValues[]){{PARAMETER_T1, t1, 2}, {PARAMETER_T2, backwards, 2}}, 2,
                          "where t1 = 1, t2 = 200");
    Error error;
    g_autofree Plan *plan =
        plan_of_points(scene, (ParameterValues[]){{PARAMETER_T1, t1, 2}, {PARAMETER_T2, t2, 2}}, 2, &error);
    assert_succeeds(plan, &error);
    scene_release(scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_round_values_stay_round),
        cmocka_unit_test(test_derived_rows_share_their_maps_where_they_are_smooth),
        cmocka_unit_test(test_an_even_derived_row_costs_what_a_plain_one_does),
        cmocka_unit_test(test_a_list_that_turns_back_shares_nothing),
        cmocka_unit_test(test_tables_have_room_for_the_hardest_point),
        cmocka_unit_test(test_limits_and_precision_follow_the_hardest_point),
        cmocka_unit_test(test_every_parameter_may_follow_every_axis),
        cmocka_unit_test(test_a_list_of_points),
        cmocka_unit_test(test_a_bad_point_is_named),
    };
    return run_tests_on_each_device(tests);
}
