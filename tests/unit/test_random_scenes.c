// Seeded random scenes against slower solutions. QFRINGE_MORE_SCENES=20 tries twenty times as many.
#include <glib.h>
#include <math.h>

#include "kernels/plain/qubit.h"
#include "tests/support/check.h"
#include "tests/support/random_scenes.h"
#include "tests/support/solving.h"

typedef void (*Oracle)(Device *device, const Plan *plan, double *values);

static void by_plain_integrator(Device *device, const Plan *plan, double *values) {
    (void)device;
    Tile tile = tile_of_plan(plan);
    for (uint32_t i = 0; i < tile.count; i++)
        values[i] = plain_qubit_value(plan, tile_point(&tile, i), plan->tolerance * 1e-4);
}

static void by_finer_master_equation(Device *device, const Plan *plan, double *values) {
    Plan *finer = plan_copy(plan);
    finer->method = METHOD_MASTER;
    finer->precision = PRECISION_DOUBLE;
    finer->refinement = 3;
    Tile tile = tile_of_plan(finer);
    double estimate, *cells = solve_tile(device, finer, &tile, &estimate);
    memcpy(values, cells, tile.count * sizeof *values);
    free(cells);
    free(finer);
}

static void check_scenes(Device *device, uint32_t first_seed, uint32_t count, SceneLimits limits,
                         Oracle oracle) {
    const char *more = getenv("QFRINGE_MORE_SCENES");
    count *= more ? (uint32_t)strtoul(more, NULL, 10) : 1;
    assert_true(count > 0);
    for (uint32_t seed = first_seed; seed < first_seed + count; seed++) {
        char *scene = random_scene(seed, &limits);
        Plan *plan = plan_of("%s", scene);
        SolvedPlan solution = solve_plan(device, plan);
        double *expected = g_new(double, solution.count);
        oracle(device, plan, expected);
        for (size_t i = 0; i < solution.count; i++)
            if (!(fabs(solution.values[i] - expected[i]) <= allowed_difference(plan, &solution, i)))
                fail_msg("point %zu is %.10f, not %.10f, in %s", i, solution.values[i], expected[i], scene);
        if (!(solution.error_estimate <= plan_allowed_error(plan)))
            fail_msg("the error estimate is %g in %s", solution.error_estimate, scene);
        g_free(expected);
        solution_free(&solution);
        free(plan);
        g_free(scene);
    }
}

static void test_master_equation(void **device) {
    check_scenes(*device, 100000, 120, (SceneLimits){METHOD_MASTER, 1e-3, 0, 2, 1e-2, 4},
                 by_plain_integrator);
}

static void test_tight_tolerance(void **device) {
    check_scenes(*device, 200000, 20, (SceneLimits){METHOD_MASTER, 1e-8, 0, 2, 1e-2, 2}, by_plain_integrator);
}

static void test_jumps(void **device) {
    check_scenes(*device, 300000, 60, (SceneLimits){METHOD_JUMPS, 1e-3, 10000, 2, 1e-2, 4},
                 by_plain_integrator);
}

// Too long for the plain integrator.
static void test_weak_damping_and_long_durations(void **device) {
    check_scenes(*device, 400000, 150, (SceneLimits){METHOD_MASTER, 1e-3, 0, 32, 1e-6, 3000},
                 by_finer_master_equation);
}

static void test_jumps_over_many_periods(void **device) {
    check_scenes(*device, 500000, 60, (SceneLimits){METHOD_JUMPS, 1e-3, 1000, 2, 1e-5, 300},
                 by_finer_master_equation);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_master_equation),
        cmocka_unit_test(test_tight_tolerance),
        cmocka_unit_test(test_jumps),
        cmocka_unit_test(test_weak_damping_and_long_durations),
        cmocka_unit_test(test_jumps_over_many_periods),
    };
    return run_tests_on_each_device(tests);
}
