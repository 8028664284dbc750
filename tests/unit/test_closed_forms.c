// The qubit's solvers against results that are known in closed form.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/support/check.h"
#include "tests/support/solving.h"

static const char *const methods[] = {"master", "jumps"};

// Checks every point of a curve by both solvers. `slack` is how far the closed form itself may be off.
static void check_curve(Device *device, const char *scene, double (*expected)(double x), double slack) {
    for (size_t m = 0; m < (strstr(scene, "steady") ? 1 : COUNT_OF(methods)); m++) {
        Plan *plan = plan_of("{%s, 'solver': {'method': '%s', 'trajectories': 4000}}", scene, methods[m]);
        SolvedPlan solution = solve_plan(device, plan);
        assert_true(solution.error_estimate <= plan_allowed_error(plan));
        for (uint32_t i = 0; i < solution.count; i++)
            assert_near(solution.values[i], expected(axis_value(plan, AXIS_X, i)),
                        slack + allowed_difference(plan, &solution, i));
        solution_free(&solution);
        free(plan);
    }
}

static double rabi(double time) {
    double rate = hypot(0.8, 1.5);
    return pow(0.8 / rate * sin(rate * time / 2), 2);
}

static void test_rabi_oscillation(void **device) {
    check_curve(*device,
                "'parameters': {'delta': 0.8, 'epsilon': 1.5},"
                "'sweep': {'x': {'parameter': 'time', 'from': 0, 'to': 300, 'points': 41}}",
                rabi, 0);
}

// A transverse drive of amplitude A flips the qubit at the rate A/2, in the rotating frame.
static double driven_rabi(double frequency) {
    double coupling = 0.01, rate = hypot(coupling, frequency - 10);
    return pow(coupling / rate * sin(rate * 300 / 2), 2);
}

static void test_rabi_chevron(void **device) {
    check_curve(
        *device,
        "'parameters': {'delta': 0, 'epsilon': 10, 'amplitude': 0.02, 'time': 300}, 'drive': {'axis': 'x'},"
        "'sweep': {'x': {'parameter': 'frequency', 'from': 9.96, 'to': 10.04, 'points': 17}}",
        driven_rabi, 1e-3);
}

// The ramp's speed is 2Aω/π = 1.
static double landau_zener(double delta) {
    return exp(-PI * delta * delta / 2);
}

static void test_landau_zener_probability(void **device) {
    check_curve(*device,
                "'parameters': {'amplitude': 100, 'frequency': 0.015707963267948967, 'periods': 0.5},"
                "'drive': {'shape': 'triangle'}, 'initial': 'lower', 'measure': {'observable': 'upper'},"
                "'sweep': {'x': {'parameter': 'delta', 'from': 0.1, 'to': 2, 'points': 8}}",
                landau_zener, 1e-5);
}

// Lorentzian lines at ε = nω, each with the coupling Δ·Jn(A/ω).
static double multiphoton(double epsilon) {
    const double delta = 0.01, relaxation = 0.001, decoherence = 0.0205, amplitude = 3;
    double rate = 0;
    for (int n = -20; n <= 20; n++)
        rate += pow(delta * jn(n, amplitude), 2) / 2 * decoherence /
                (pow(epsilon - n, 2) + decoherence * decoherence);
    return rate / (2 * rate + relaxation);
}

static void test_multiphoton_lines(void **device) {
    check_curve(*device,
                "'parameters': {'delta': 0.01, 'amplitude': 3, 'relaxation': 0.001, 'dephasing': 0.02},"
                "'measure': {'mode': 'steady'}, 'sweep': {'x': {'parameter': 'epsilon', 'from': -1, 'to': 5, "
                "'points': 601}}",
                multiphoton, 3e-4);
}

static double thermal(double temperature) {
    return 1 / (1 + exp(hypot(0.6, -0.8) / temperature));
}

static void test_thermal_equilibrium(void **device) {
    check_curve(
        *device,
        "'parameters': {'delta': 0.6, 'epsilon': -0.8, 'relaxation': 0.5, 'dephasing': 0.2, 'time': 40},"
        "'bath': {'basis': 'static'}, 'measure': {'observable': 'excited'},"
        "'sweep': {'x': {'parameter': 'temperature', 'from': 0.05, 'to': 20, 'points': 9, 'scale': 'log'}}",
        thermal, 1e-8);
}

// Under strong dephasing the populations even out at the rate Δ²/γ.
static double zeno(double dephasing) {
    return (1 - exp(-4 * 10 / dephasing)) / 2;
}

static void test_zeno_rate(void **device) {
    check_curve(*device,
                "'parameters': {'delta': 2, 'time': 10},"
                "'sweep': {'x': {'parameter': 'dephasing', 'from': 100, 'to': 400, 'points': 3}}",
                zeno, 2e-4);
}

static double closed_mean(double epsilon) {
    return 0.5 * 0.36 / (0.36 + epsilon * epsilon);
}

// At ε = ±0.8 a period brings the qubit exactly back, and at ε = 0 and ±1.375 it is near a half turn.
static void test_steady_state_of_a_closed_qubit(void **device) {
    check_curve(*device,
                "'parameters': {'delta': 0.6}, 'measure': {'mode': 'steady'},"
                "'sweep': {'x': {'parameter': 'epsilon', 'from': -1.6, 'to': 1.6, 'points': 129}}",
                closed_mean, 0);
}

static double mixed_unless_aligned(double delta) {
    return delta == 0 ? 0 : 0.5;
}

static double stays_in_ground_state(double delta) {
    return (1 - 1 / (1 + delta * delta)) / 2;
}

static void test_steady_state_under_dephasing_alone(void **device) {
    check_curve(*device,
                "'parameters': {'dephasing': 1, 'amplitude': 2}, 'measure': {'mode': 'steady'},"
                "'sweep': {'x': {'parameter': 'delta', 'from': -3e-7, 'to': 6e-7, 'points': 10}}",
                mixed_unless_aligned, 0);
    check_curve(*device,
                "'parameters': {'dephasing': 1, 'epsilon': 1}, 'bath': {'basis': 'static'}, 'measure': "
                "{'mode': 'steady'},"
                "'sweep': {'x': {'parameter': 'delta', 'from': -2, 'to': 2, 'points': 9}}",
                stays_in_ground_state, 0);
}

// With no time to move, the lower level's population of |1⟩ is (1 − ε(0)/gap)/2.
static void test_start_on_a_narrow_crossing(void **device) {
    Plan *plan = plan_of(
        "{'parameters': {'delta': 1e-4, 'amplitude': 10, 'phase': 1, 'periods': 0}, 'initial': 'lower',"
        "'sweep': {'x': {'parameter': 'epsilon', 'from': -6, 'to': -5, 'points': 1001}}}");
    SolvedPlan solution = solve_plan(*device, plan);
    for (uint32_t i = 0; i < solution.count; i++) {
        double field = axis_value(plan, AXIS_X, i) + 10 * cos(1);
        assert_near(solution.values[i], (1 - field / hypot(field, 1e-4)) / 2, plan->tolerance);
    }
    solution_free(&solution);
    free(plan);
}

static void test_a_crossing_is_in_doubt_only_where_a_point_lies_on_it(void **device) {
    for (int points = 10; points <= 11; points++) {
        Plan *plan =
            plan_of("{'parameters': {'delta': 1e-6, 'amplitude': 1, 'periods': 1}, 'initial': 'lower',"
                    "'sweep': {'x': {'parameter': 'epsilon', 'from': -3, 'to': 1, 'points': %d}},"
                    "'solver': {'precision': 'single'}}",
                    points);
        SolvedPlan solution = solve_plan(*device, plan);
        assert_true(points == 10 ? solution.error_estimate <= plan->tolerance
                                 : solution.error_estimate > plan->tolerance);
        solution_free(&solution);
        free(plan);
    }
}

// The state stays by the pole, so that rounding alone carries some values past it.
static void test_a_value_rounded_past_its_range_keeps_its_bound(void **device) {
    Plan *plan = plan_of("{'parameters': {'delta': 1e-3, 'amplitude': 2, 'periods': 3.5},"
                         "'sweep': {'x': {'parameter': 'epsilon', 'from': 0.2, 'to': 0.8, 'points': 200}},"
                         "'solver': {'precision': 'single', 'tolerance': 1e-9}}");
    SolvedPlan solution = solve_plan(*device, plan);
    assert_true(solution.error_estimate > plan->tolerance && solution.error_estimate < 1e-3);
    for (uint32_t i = 0; i < solution.count; i++)
        assert_near(solution.values[i], 0, solution.error_estimate + 2e-4); // (Δt/2)² bounds the true value
    solution_free(&solution);
    free(plan);
}

static double never(double x) {
    (void)x;
    return 0;
}

// A sine starts at zero, so there is no gap, and the lower state is |0⟩ whatever the amplitude.
static void test_start_with_no_gap(void **device) {
    check_curve(*device,
                "'parameters': {'delta': 0, 'epsilon': 0}, 'drive': {'shape': 'sine'}, 'initial': 'lower',"
                "'sweep': {'x': {'parameter': 'amplitude', 'from': -1, 'to': 1, 'points': 4}}",
                never, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rabi_oscillation),
        cmocka_unit_test(test_rabi_chevron),
        cmocka_unit_test(test_landau_zener_probability),
        cmocka_unit_test(test_multiphoton_lines),
        cmocka_unit_test(test_thermal_equilibrium),
        cmocka_unit_test(test_zeno_rate),
        cmocka_unit_test(test_steady_state_of_a_closed_qubit),
        cmocka_unit_test(test_steady_state_under_dephasing_alone),
        cmocka_unit_test(test_start_on_a_narrow_crossing),
        cmocka_unit_test(test_start_with_no_gap),
        cmocka_unit_test(test_a_crossing_is_in_doubt_only_where_a_point_lies_on_it),
        cmocka_unit_test(test_a_value_rounded_past_its_range_keeps_its_bound),
    };
    return run_tests_on_each_device(tests);
}
