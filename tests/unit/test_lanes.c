// The vector arithmetic against the C library and Random123, and every set of lanes against the scalar code.
#include <Random123/philox.h>
#include <stdlib.h>

#define LANES_ISA baseline
#define REAL_BITS 32
#include "kernels/baseline/baseline.h"
#include "kernels/math/philox.h"
#include "kernels/math/trigonometry.h"
#include "kernels/qubit/levels.h"
#include "tests/support/check.h"
#include "tests/support/solving.h"

static void test_philox_is_random123s(void **state) {
    (void)state;
    for (uint32_t n = 0; n < 1000; n++) {
        uint64_t seed = n * 0x9E3779B97F4A7C15u;
        word draw = word_of_real(lane_numbers()) * 0x51234567u + n;
        Words4 ours = trajectory_random(seed, splat_word(~n), splat_word(n * n), draw);
        for (int lane = 0; lane < LANES; lane++) {
            philox4x32_ctr_t theirs = philox4x32_R(
                PHILOX_ROUNDS, (philox4x32_ctr_t){{draw[lane], ~n, n * n, (uint32_t)(seed >> 32)}},
                (philox4x32_key_t){{(uint32_t)seed, 0}});
            for (int w = 0; w < 4; w++)
                assert_int_equal(ours.w[w][lane], theirs.v[w]);
        }
    }
    assert_true(uniform(splat_word(0))[0] > 0 && uniform(splat_word(UINT32_MAX))[0] < 1);
}

static void test_second_uniform_is_independent_of_the_first(void **state) {
    (void)state;
    enum { SIDE = 16, EACH = 4096 };
    int boxes[SIDE][SIDE] = {0};
    for (uint32_t n = 0; n < SIDE * SIDE * EACH; n++) {
        word bits = trajectory_random(1, splat_word(0), splat_word(n), splat_word(0)).w[n % 4];
        boxes[(int)(SIDE * uniform(bits)[0])][(int)(SIDE * second_uniform(bits)[0])]++;
    }
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            assert_near(boxes[row][column], EACH, 4.5 * sqrt(EACH));
}

static void test_levels_add_up_as_a_tally_does(void **state) {
    (void)state;
    LevelSums levels = {0};
    Tally expected = {0};
    for (uint32_t n = 0; n < 1000; n++) {
        word level =
            n % 2
                ? splat_word(n % 4 / 2 * 2 * LEVELS_A_UNIT)
                : trajectory_random(1, splat_word(n), word_of_real(lane_numbers()), splat_word(0)).w[0] >> 2;
        levels_add(&levels, level);
        for (int lane = 0; lane < LANES; lane++)
            tally_add(&expected, llrint(TALLY_SCALE * ((double)level[lane] / LEVELS_A_UNIT - 1)));
    }
    Tally tally = levels_tally(&levels, expected.count, LEVELS_A_UNIT);
    assert_true(expected.squares_high > 0);
    assert_memory_equal(&tally, &expected, sizeof tally);
}

static void test_functions(void **state) {
    (void)state;
    for (int i = -4000; i <= 4000; i++) {
        float x = (float)i * 0.0125f;
        double exact = (double)x, power = exp(exact);
        Turn turn = turn_of(splat(x));
        assert_near((double)turn.cos[0], cos(TWO_PI * exact), 2e-7);
        assert_near((double)turn.sin[0], sin(TWO_PI * exact), 2e-7);
        assert_near((double)real_exp(splat(x))[0] / power, 1, 2e-7);
        assert_near((double)real_log(splat((float)power))[0], exact, 2e-7 * (1 + fabs(exact)));
        assert_near((double)real_floor(splat(x))[0], floor(exact), 0);
        assert_near((double)real_ceil(splat(x))[0], ceil(exact), 0);
    }
}

static void test_every_width_follows_the_same_trajectories(void **state) {
    (void)state;
    enum { POINTS = 5 };
    Error error;
    Device *device = device_open_processors(1, &error);
    Plan *plan =
        plan_of("{'parameters': {'delta': 0.5, 'amplitude': 3, 'relaxation': 0.03, 'dephasing': 0.09},"
                "'sweep': {'x': {'parameter': 'epsilon', 'from': 0, 'to': 2, 'points': %d}},"
                "'solver': {'method': 'jumps', 'trajectories': 37}}",
                POINTS);
    Tile tile = tile_of_plan(plan);
    Tally narrowest[POINTS] = {0}, tallies[POINTS] = {0};
    for (int n = 0; baseline_lanes_name(n); n++) {
        double estimate;
        Solver *solver = baseline_lanes_solver(device, plan, n, &error);
        assert_succeeds(solver && solver_run(solver, &tile, n ? tallies : narrowest, &estimate, NULL, &error),
                        &error);
        for (int i = 0; n && i < POINTS; i++)
            assert_near((double)tallies[i].sum / TALLY_SCALE, (double)narrowest[i].sum / TALLY_SCALE, 1e-3);
        solver_destroy(solver);
    }
    free(plan);
    device_close(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_philox_is_random123s),
                                       cmocka_unit_test(test_second_uniform_is_independent_of_the_first),
                                       cmocka_unit_test(test_levels_add_up_as_a_tally_does),
                                       cmocka_unit_test(test_functions),
                                       cmocka_unit_test(test_every_width_follows_the_same_trajectories)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
