// The statistics of the qubit's trajectories, and their repeatability.
#include <glib.h>
#include <math.h>

#include "kernels/plain/qubit.h"
#include "tests/support/check.h"
#include "tests/support/random_scenes.h"
#include "tests/support/solving.h"

#define CLASSIC "'delta': 0.5, 'relaxation': 0.01, 'dephasing': 0.09, 'epsilon': 2, 'amplitude': 4"

static void test_one_trajectory_of_decay_is_0_or_1(void **device) {
    Plan *plan = plan_of("{'parameters': {'delta': 0, 'relaxation': 1, 'epsilon': 0.7}, 'initial': '1',"
                         "'sweep': {'x': {'parameter': 'time', 'from': 0, 'to': 2, 'points': 2000}},"
                         "'solver': {'method': 'jumps', 'trajectories': 1}}");
    SolvedPlan solution = solve_plan(*device, plan);
    double excited = 0;
    for (size_t i = 0; i < solution.count; i++) {
        assert_true(solution.values[i] == 0 || solution.values[i] == 1);
        excited += solution.values[i] / (double)solution.count;
    }
    assert_near(excited, (1 - exp(-2)) / 2, 0.05);
    solution_free(&solution);
    free(plan);
}

// phase2 has no effect without a second tone, so every point of this map has the same physics.
static SolvedPlan solve_copies(Device *device, uint32_t trajectories, uint32_t side, int seed,
                               double *exact) {
    Plan *plan =
        plan_of("{'parameters': {" CLASSIC "}, 'solver': {'method': 'jumps', 'trajectories': %u, 'seed': %d},"
                "'sweep': {'x': {'parameter': 'phase2', 'from': 0, 'to': 1, 'points': %u},"
                "'y': {'parameter': 'amplitude2', 'from': 0, 'to': 0, 'points': %u}}}",
                trajectories, seed, side, side);
    *exact = plain_qubit_value(plan, (MapPoint){0, 0}, 1e-8);
    SolvedPlan solution = solve_plan(device, plan);
    free(plan);
    return solution;
}

static double correlation(const double *a, const double *b, size_t count, double mean) {
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < count; i++) {
        ab += (a[i] - mean) * (b[i] - mean);
        aa += (a[i] - mean) * (a[i] - mean);
        bb += (b[i] - mean) * (b[i] - mean);
    }
    return ab / sqrt(aa * bb);
}

static void test_neighbouring_points_and_seeds_are_uncorrelated(void **device) {
    enum { SIDE = 100 };
    double exact;
    SolvedPlan one = solve_copies(*device, 4, SIDE, 1, &exact),
               two = solve_copies(*device, 4, SIDE, 2, &exact);
    size_t count = one.count - SIDE;
    double noise = 4 / sqrt((double)count);
    assert_near(correlation(one.values, one.values + 1, count, exact), 0, noise);
    assert_near(correlation(one.values, one.values + SIDE, count, exact), 0, noise);
    assert_near(correlation(one.values, two.values, count, exact), 0, noise);
    assert_near(correlation(one.values + 1, two.values, count, exact), 0, noise);
    assert_near(correlation(one.values, two.values + 1, count, exact), 0, noise);
    solution_free(&one);
    solution_free(&two);
}

// The last standard error is a third of the tolerance, so a floor at the tolerance would show.
static void test_error_falls_as_the_root_of_the_count(void **device) {
    double deviation = 0;
    for (uint32_t trajectories = 40; trajectories <= 400000; trajectories *= 100) {
        double exact, scatter = 0, reported = 0;
        SolvedPlan solution = solve_copies(*device, trajectories, trajectories > 4000 ? 6 : 12, 3, &exact);
        for (size_t i = 0; i < solution.count; i++) {
            scatter += pow(solution.values[i] - exact, 2) / (double)solution.count;
            reported += pow(solution.errors[i], 2) / (double)solution.count;
        }
        deviation = deviation > 0 ? deviation : sqrt(reported * trajectories);
        assert_near(sqrt(reported * trajectories) / deviation, 1, 0.05);
        assert_near(sqrt(scatter / reported), 1, 4 / sqrt(2.0 * (double)solution.count));
        solution_free(&solution);
    }
}

static void check_any_tiling(Device *device, Plan *plan) {
    double estimate;
    size_t size = plan_cell_bytes(plan);
    Tile whole = tile_of_plan(plan),
         odd = {1, 0, 3, 1, whole.columns / 3, 2, whole.columns / 2, 0, whole.trajectories};
    char *all = solve_tile(device, plan, &whole, &estimate);
    Tile rest = odd;
    rest.first_trajectory = odd.trajectories = whole.trajectories / 7;
    rest.trajectories -= odd.trajectories;
    char *some = solve_tile(device, plan, &odd, &estimate),
         *others = solve_tile(device, plan, &rest, &estimate);
    for (uint32_t i = 0; i < odd.count; i++) {
        MapPoint at = tile_point(&odd, i);
        if (plan->method == METHOD_JUMPS)
            tally_merge((Tally *)some + i, (Tally *)others + i);
        assert_memory_equal(some + i * size, all + (at.row * whole.columns + at.x) * size, size);
    }
    free(all);
    free(some);
    free(others);
    free(plan);
}

static void test_bits_do_not_depend_on_the_tile(void **device) {
    for (uint32_t seed = 0; seed < 80; seed++) {
        bool jumps = seed % 4 == 0;
        char *scene = random_scene(
            seed, &(SceneLimits){jumps ? METHOD_JUMPS : METHOD_MASTER, 1e-3, 700, jumps ? 12 : 60, 1e-3, 20});
        check_any_tiling(*device, plan_of("%s", scene));
        g_free(scene);
    }
}

static void test_a_point_equals_a_fresh_run_of_it(void **device) {
    static const char *const names[] = {"delta",      "epsilon",     "amplitude", "amplitude2",
                                        "frequency",  "temperature", "phase",     "phase2",
                                        "relaxation", "dephasing",   "periods"};
    static const char *const format = "{'parameters': {" CLASSIC ", 'amplitude2': 1, 'temperature': 1},"
                                      "'solver': {'precision': 'double'}, 'sweep': {'x': {'parameter': '%s', "
                                      "'from': %.17g, 'to': 2, 'points': %d}}}";
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        Plan *swept = plan_of(format, names[n], 0.5, 4);
        SolvedPlan curve = solve_plan(*device, swept);
        for (uint32_t i = 0; i < curve.count; i++) {
            Plan *alone = plan_of(format, names[n], axis_value(swept, AXIS_X, i), 1);
            SolvedPlan point = solve_plan(*device, alone);
            assert_near(curve.values[i], point.values[0], 1e-12);
            solution_free(&point);
            free(alone);
        }
        solution_free(&curve);
        free(swept);
    }
}

static void test_tables_too_large_for_fast_memory(void **device) {
    Plan *plan = plan_of("{'parameters': {'frequency': 0.01, 'amplitude': 10, 'relaxation': 0.02, "
                         "'dephasing': 0.01, 'periods': 1.3},"
                         "'sweep': {'x': {'parameter': 'epsilon', 'from': -4, 'to': 4, 'points': 3}},"
                         "'solver': {'method': 'jumps', 'trajectories': 20000}}");
    SolvedPlan solution = solve_plan(*device, plan);
    for (uint32_t i = 0; i < solution.count; i++)
        assert_near(solution.values[i], plain_qubit_value(plan, (MapPoint){i, 0}, 1e-7),
                    allowed_difference(plan, &solution, i));
    solution_free(&solution);
    free(plan);
}

static void check_against_master(Device *device, Plan *plan) {
    SolvedPlan jumps = solve_plan(device, plan);
    assert_true(jumps.error_estimate <= plan_allowed_error(plan));
    Plan *exact = plan_copy(plan);
    exact->method = METHOD_MASTER;
    exact->tolerance = 1e-6;
    SolvedPlan master = solve_plan(device, exact);
    for (size_t i = 0; i < jumps.count; i++)
        assert_near(jumps.values[i], master.values[i], allowed_difference(plan, &jumps, i));
    solution_free(&jumps);
    solution_free(&master);
    free(exact);
    free(plan);
}

static void test_corners_do_not_alias_on_the_grid(void **device) {
    GString *zigzag = g_string_new("1, -1");
    for (int i = 1; i < 32; i++)
        g_string_append(zigzag, ", 1, -1");
    check_against_master(
        *device,
        plan_of("{'parameters': {'periods': 40, 'delta': 0, 'epsilon': 0.3, 'relaxation': 0.02},"
                "'drive': {'shape': 'samples', 'axis': 'x', 'interpolation': 'step', 'samples': [%s]},"
                "'sweep': {'x': {'parameter': 'amplitude', 'from': 1, 'to': 6, 'points': 11}},"
                "'measure': {'observable': 'sy', 'mode': 'mean'}, 'solver': {'method': 'jumps', "
                "'trajectories': 5000}}",
                zigzag->str));
    g_string_free(zigzag, true);
    check_against_master(*device, plan_of("{'parameters': {'periods': 100, 'delta': 0.02, 'phase': 1.57, "
                                          "'relaxation': 0.001, 'amplitude': 0.5667},"
                                          "'initial': [1, 0, 0], 'drive': {'shape': 'square'}, 'measure': "
                                          "{'observable': 'sx', 'mode': 'mean'},"
                                          "'solver': {'method': 'jumps', 'trajectories': 300000}}"));
}

static void test_tables_have_room_at_a_duration_of_one_period(void **device) {
    check_against_master(
        *device, plan_of("{'parameters': {'amplitude': 10, 'relaxation': 0.001}, 'measure': {'mode': 'mean', "
                         "'skip': 0.95},"
                         "'sweep': {'x': {'parameter': 'periods', 'from': 0, 'to': 100, 'points': 256}},"
                         "'solver': {'method': 'jumps', 'trajectories': 300}}"));
}

// Rounding must not build up in a state that is kept as a density.
static void test_many_jumps_in_one_basis(void **device) {
    static const char *const rates[] = {
        "'relaxation': 0, 'dephasing': 20, 'periods': 10",
        "'relaxation': 0.6, 'dephasing': 30, 'periods': 3, 'temperature': 2",
        "'relaxation': 3, 'dephasing': 0, 'periods': 5",
        "'relaxation': 1e-5, 'dephasing': 1e-4, 'periods': 5000",
    };
    for (size_t i = 0; i < 2 * COUNT_OF(rates); i++)
        check_against_master(
            *device,
            plan_of(
                "{'parameters': {%s, 'amplitude': 2, 'epsilon': 1}, 'initial': 'excited',"
                "'bath': {'basis': '%s'}, 'measure': {'mode': '%s'},"
                "'sweep': {'x': {'parameter': 'delta', 'from': 1e-3, 'to': 1, 'points': 3, 'scale': 'log'}},"
                "'solver': {'method': 'jumps', 'trajectories': 4000}}",
                rates[i / 2], i % 2 ? "static" : "fixed", i % 3 ? "final" : "mean"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_trajectory_of_decay_is_0_or_1),
        cmocka_unit_test(test_neighbouring_points_and_seeds_are_uncorrelated),
        cmocka_unit_test(test_error_falls_as_the_root_of_the_count),
        cmocka_unit_test(test_bits_do_not_depend_on_the_tile),
        cmocka_unit_test(test_a_point_equals_a_fresh_run_of_it),
        cmocka_unit_test(test_corners_do_not_alias_on_the_grid),
        cmocka_unit_test(test_tables_have_room_at_a_duration_of_one_period),
        cmocka_unit_test(test_many_jumps_in_one_basis),
        cmocka_unit_test(test_tables_too_large_for_fast_memory),
    };
    return run_tests_on_each_device(tests);
}
