// Rows whose points share interpolated maps, against the same rows with each point integrated by itself.
#include <glib.h>
#include <math.h>

#include "kernels/plain/qubit.h"
#include "tests/support/check.h"
#include "tests/support/random_scenes.h"
#include "tests/support/solving.h"

#define FRINGES "'delta': 1, 'amplitude': 5, 'epsilon': 1, 'relaxation': 0.01, 'dephasing': 0.02"

static bool shares_work(const Plan *plan) {
    return plan_cost(plan).sharing_points > 0;
}

// With short steps in double precision, interpolating is all that tells the two apart.
static void assert_interpolated_well(Device *device, Plan *plan, const char *name) {
    plan->precision = PRECISION_DOUBLE;
    plan->refinement = 3;
    Tile tile = tile_of_plan(plan);
    double estimate, *shared = solve_tile(device, plan, &tile, &estimate);
    plan->point_by_point = true;
    assert_false(shares_work(plan));
    double *alone = solve_tile(device, plan, &tile, &estimate);
    for (uint32_t i = 0; i < tile.count; i++)
        if (!(fabs(shared[i] - alone[i]) <= 0.1 * plan->tolerance))
            fail_msg("point %u is %.10f, not %.10f, in %s", i, shared[i], alone[i], name);
    free(shared);
    free(alone);
}

static void test_random_scenes(void **device) {
    const char *more = getenv("QFRINGE_MORE_SCENES");
    uint32_t scenes = 200 * (more ? (uint32_t)strtoul(more, NULL, 10) : 1), shared = 0;
    for (uint32_t seed = 0; seed < scenes; seed++) {
        SceneLimits limits = {METHOD_MASTER, pow(10, -1.0 - seed % 5), 0, 40 + seed * 37 % 400, 1e-4, 300};
        g_autofree char *scene = random_scene(seed, &limits);
        g_autofree Plan *plan = plan_of("%s", scene);
        if (!shares_work(plan))
            continue;
        shared++;
        assert_interpolated_well(*device, plan, scene);
    }
    assert_true(shared > scenes / 4);
}

static void test_each_kind_of_axis(void **device) {
    static const char *const axes[] = {
        "'epsilon', 'from': 4, 'to': -4",        "'epsilon', 'from': 2, 'to': 2",
        "'epsilon', 'from': 2, 'to': 2.0000001", "'delta', 'from': 0.01, 'to': 1, 'scale': 'log'",
        "'amplitude', 'from': 0, 'to': 8",       "'amplitude2', 'from': -1, 'to': 1",
        "'frequency', 'from': 1, 'to': 2",       "'temperature', 'from': 0, 'to': 3",
        "'relaxation', 'from': 0, 'to': 0.5",    "'dephasing', 'from': 1e-4, 'to': 1, 'scale': 'log'",
    };
    static const char *const bases[] = {"fixed", "static", "instantaneous"};
    for (size_t i = 0; i < 3 * COUNT_OF(axes); i++) {
        g_autofree Plan *plan =
            plan_of("{'parameters': {" FRINGES ", 'periods': 20.3}, 'bath': {'basis': '%s'},"
                    "'measure': {'mode': 'mean', 'skip': 0.4},"
                    "'sweep': {'x': {'parameter': %s, 'points': 513}}}",
                    bases[i % 3], axes[i / 3]);
        if (i % 3 == 2 && (strstr(axes[i / 3], "temperature") || strstr(axes[i / 3], "delta"))) {
            assert_false(shares_work(plan));
            continue;
        }
        assert_true(shares_work(plan));
        SolvedPlan solution = solve_plan(*device, plan);
        assert_true(solution.error_estimate <= plan->tolerance);
        for (uint32_t x = 0; x < solution.count; x += 256)
            assert_near(solution.values[x], plain_qubit_value(plan, (MapPoint){x, 0}, 1e-6), plan->tolerance);
        solution_free(&solution);
        assert_interpolated_well(*device, plan, axes[i / 3]);
    }
}

static void test_durations_share_their_knots(void **device) {
    static const char *const axes[] = {"'periods', 'from': 0, 'to': 8", "'periods', 'from': 0.7, 'to': 1e-4",
                                       "'periods', 'from': 0, 'to': 0",
                                       "'time', 'from': 1e-3, 'to': 60, 'scale': 'log'"};
    static const char *const rests[] = {
        "'measure': {'mode': 'mean'}", "'drive': {'shape': 'square'}, 'measure': {'observable': 'upper'}",
        "'drive': {'axis': 'x'}, 'measure': {'mode': 'mean', 'observable': 'sy'}",
        "'bath': {'basis': 'instantaneous'}, 'measure': {'mode': 'mean', 'observable': 'lower'}"};
    for (size_t i = 0; i < COUNT_OF(axes) * COUNT_OF(rests); i++) {
        const char *axis = axes[i / COUNT_OF(rests)];
        g_autofree Plan *plan = plan_of("{'parameters': {" FRINGES ", 'phase': 1}, %s,"
                                        "'sweep': {'x': {'parameter': %s, 'points': 257}}}",
                                        rests[i % COUNT_OF(rests)], axis);
        assert_true(shares_work(plan));
        SolvedPlan solution = solve_plan(*device, plan);
        assert_true(solution.error_estimate <= plan->tolerance);
        for (uint32_t x = 0; x < solution.count; x += 85)
            assert_near(solution.values[x], plain_qubit_value(plan, (MapPoint){x, 0}, 1e-6), plan->tolerance);
        solution_free(&solution);
        assert_interpolated_well(*device, plan, axis);
    }
}

static void test_rows_that_are_not_smooth_share_nothing(void **device) {
    (void)device;
    static const char *const scenes[] = {
        "'parameters': {'delta': 1e-4, 'relaxation': 0.1}, 'bath': {'basis': 'static'}",
        "'parameters': {'delta': 0}, 'measure': {'observable': 'excited', 'mode': 'mean'}",
        "'parameters': {'delta': 0.01, 'relaxation': 0.01}, 'bath': {'basis': 'instantaneous'}",
        "'parameters': {'relaxation': 0}, 'measure': {'mode': 'steady'}",
        "'parameters': {'frequency': 0.01}",
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        g_autofree Plan *plan = plan_of(
            "{%s, 'sweep': {'x': {'parameter': 'epsilon', 'from': -1, 'to': 1, 'points': 1001}}}", scenes[i]);
        assert_false(shares_work(plan));
    }
}

// The span's steps come from its strongest rate, and its longest memory from its weakest.
static void test_rounding_is_foreseen_with_a_rate_along_x(void **device) {
    for (int periods = 100; periods < 1000; periods += 100) {
        g_autofree Plan *plan = plan_of("{'parameters': {'delta': 0.2, 'periods': %d},"
                                        "'sweep': {'x': {'parameter': 'relaxation', 'from': 0, 'to': 1}}}",
                                        periods);
        assert_true(shares_work(plan));
        SolvedPlan solution = solve_plan(*device, plan);
        assert_true(solution.error_estimate <= plan->tolerance);
        solution_free(&solution);
    }
}

static void test_an_uncoupled_qubit_stays_exactly_where_it_is(void **device) {
    g_autofree Plan *plan =
        plan_of("{'parameters': {'delta': 0, 'amplitude': 3, 'periods': 30},"
                "'sweep': {'x': {'parameter': 'epsilon', 'from': -2, 'to': 2, 'points': 400}}}");
    assert_true(shares_work(plan));
    SolvedPlan solution = solve_plan(*device, plan);
    for (size_t i = 0; i < solution.count; i++)
        assert_near(solution.values[i], 0, 0);
    solution_free(&solution);
}

static void assert_same_bits_in_any_tile(void **device, const char *basis, const char *along_x) {
    enum { COLUMNS = 333, ROWS = 5 };
    g_autofree Plan *plan = plan_of("{'parameters': {" FRINGES ", 'periods': 7.5}, 'bath': {'basis': '%s'},"
                                    "'sweep': {'x': {'parameter': %s, 'to': 4, 'points': %d},"
                                    "'y': {'parameter': 'phase', 'from': 0, 'to': 5, 'points': %d}}}",
                                    basis, along_x, COLUMNS, ROWS);
    assert_true(shares_work(plan));
    Tile whole = tile_of_plan(plan);
    double estimate, *all = solve_tile(*device, plan, &whole, &estimate);
    GRand *random = g_rand_new_with_seed(1);
    for (int n = 0; n < 100; n++) {
        Tile tile = {.x0 = (uint32_t)g_rand_int_range(random, 0, COLUMNS),
                     .row0 = (uint32_t)n % 2,
                     .x_step = 1u << n % 9,
                     .row_step = 2};
        tile.columns = (COLUMNS - 1 - tile.x0) / tile.x_step + 1;
        int points = (int)(tile.columns * (3 - tile.row0));
        tile.first = (uint32_t)g_rand_int_range(random, 0, points);
        tile.count = (uint32_t)g_rand_int_range(random, 0, points - (int)tile.first) + 1;
        double *some = solve_tile(*device, plan, &tile, &estimate);
        for (uint32_t i = 0; i < tile.count; i++) {
            MapPoint at = tile_point(&tile, i);
            assert_near(some[i], all[at.row * COLUMNS + at.x], 0);
        }
        free(some);
    }
    g_rand_free(random);
    free(all);
}

static void test_bits_do_not_depend_on_the_tile(void **device) {
    assert_same_bits_in_any_tile(device, "fixed", "'epsilon', 'from': -4");
    assert_same_bits_in_any_tile(device, "instantaneous", "'epsilon', 'from': 1");
    assert_same_bits_in_any_tile(device, "fixed", "'periods', 'from': 0");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_scenes),
        cmocka_unit_test(test_each_kind_of_axis),
        cmocka_unit_test(test_durations_share_their_knots),
        cmocka_unit_test(test_rows_that_are_not_smooth_share_nothing),
        cmocka_unit_test(test_rounding_is_foreseen_with_a_rate_along_x),
        cmocka_unit_test(test_an_uncoupled_qubit_stays_exactly_where_it_is),
        cmocka_unit_test(test_bits_do_not_depend_on_the_tile),
    };
    return run_tests_on_each_device(tests);
}
