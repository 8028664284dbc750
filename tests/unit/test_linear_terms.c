// The gain, the offset and the background of a fit.
#include <stdlib.h>

#include "sim/fit/linear_terms.h"
#include "sim/fit/median.h"
#include "tests/support/check.h"
#include "tests/support/dice.h"

enum { COLUMNS = 300, ROWS = 7, POINTS = COLUMNS * ROWS };
static const double GAIN = -3.7, OFFSET = 51.2;

typedef struct {
    Measured data;
    double theory[POINTS], model[POINTS], residual[POINTS];
    double whole[POINTS]; // the real part, with no point missing
} Example;

static double background_at(const Grid *grid, unsigned kinds, int column, int row) {
    return (kinds & BACKGROUND_ROWS ? sin(7.0 * row) : 0) +
           (kinds & BACKGROUND_COLUMNS ? cos(5.0 * column) : 0) +
           (kinds & BACKGROUND_SLOPE_X ? 0.3 * grid->axis[AXIS_X].at[column] : 0) +
           (kinds & BACKGROUND_SLOPE_Y ? -0.2 * grid->axis[AXIS_Y].at[row] : 0);
}

// On uneven axes. With `gaps`, the last row is unfinished and every eleventh point is missing.
static Example *example(unsigned kinds, bool gaps, bool is_complex) {
    Example *made = g_new(Example, 1);
    Error error;
    assert_succeeds(measured_create(&made->data, COLUMNS, ROWS, is_complex, &error), &error);
    const Grid *grid = &made->data.grid;
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++)
        for (uint32_t i = 0; i < grid->axis[axis].points; i++)
            grid->axis[axis].at[i] = sqrt(i + 1.0) - 400;
    double sum = 0, count = 0;
    for (int i = 0; i < POINTS; i++) {
        int column = i % COLUMNS, row = i / COLUMNS;
        bool missing = gaps && (i % 11 == 0 || i > POINTS - 200);
        made->theory[i] = pow(sin(0.01 * column * (row + 1)), 2);
        made->whole[i] = background_at(grid, kinds, column, row);
        made->data.real[i] = missing ? (double)NAN : 0;
        sum += missing ? 0 : made->whole[i];
        count += !missing;
    }
    for (int i = 0; i < POINTS; i++) {
        made->whole[i] += GAIN * made->theory[i] + OFFSET - sum / count;
        made->data.real[i] += made->whole[i];
        if (is_complex)
            made->data.imaginary[i] = 2 + 0.75 * made->data.real[i];
    }
    return made;
}

static LinearTerms solve(Example *made, unsigned kinds, Loss loss) {
    LinearTerms terms;
    Error error;
    assert_succeeds(linear_terms_solve(&made->data, &(FitSettings){.background = kinds, .loss = loss},
                                       made->theory, &terms, made->model, made->residual, &error),
                    &error);
    return terms;
}

static void example_free(Example *made) {
    measured_free(&made->data);
    g_free(made);
}

static void every_background_is_found_with_and_without_gaps(void **state) {
    (void)state;
    for (unsigned choice = 0; choice < 32; choice++) {
        Example *made = example(choice % 16, choice >= 16, false);
        LinearTerms terms = solve(made, choice % 16, LOSS_SQUARES);
        assert_near(terms.gain, GAIN, 1e-9);
        assert_near(terms.offset, OFFSET, 1e-9);
        assert_near(terms.rms, 0, 1e-9);
        for (int i = 0; i < POINTS; i++) {
            assert_near(made->model[i], made->whole[i], 1e-9);
            assert_int_equal(!isnan(made->residual[i]), !isnan(made->data.real[i]));
        }
        example_free(made);
    }
}

static void a_background_that_is_not_asked_for_stays_in_the_residual(void **state) {
    (void)state;
    Example *made = example(BACKGROUND_COLUMNS, false, false);
    assert_near(solve(made, BACKGROUND_ROWS, LOSS_SQUARES).rms, sqrt(0.5), 0.01);
    assert_near(made->residual[9] + made->model[9], made->data.real[9], 1e-12);
    example_free(made);
}

static void complex_data_gives_the_terms_of_its_projection(void **state) {
    (void)state;
    Example *made = example(BACKGROUND_ROWS, true, true);
    LinearTerms terms = solve(made, BACKGROUND_ROWS, LOSS_SQUARES);
    assert_near(fabs(terms.gain), 1.25 * fabs(GAIN), 1e-9);
    assert_near(terms.rms, 0, 1e-9);
    double shown[POINTS];
    measured_project(&made->data, shown);
    assert_near(made->model[1], shown[1], 1e-9);
    example_free(made);
}

static void the_robust_loss_ignores_spikes(void **state) {
    (void)state;
    Example *made = example(BACKGROUND_ROWS, true, false);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < POINTS; i++)
        made->data.real[i] += g_rand_double_range(random, -0.01, 0.01) + (i % 17 ? 0 : 100 * made->theory[i]);
    assert_true(fabs(solve(made, BACKGROUND_ROWS, LOSS_SQUARES).gain - GAIN) > 1);
    LinearTerms terms = solve(made, BACKGROUND_ROWS, LOSS_ROBUST);
    assert_near(terms.gain, GAIN, 0.003);
    assert_near(terms.offset, OFFSET, 0.003);
    example_free(made);
}

static void a_flat_theory_has_no_gain(void **state) {
    (void)state;
    Example *made = example(0, false, false);
    for (int i = 0; i < POINTS; i++)
        made->theory[i] = 0.1;
    assert_near(solve(made, BACKGROUND_SLOPE_X, LOSS_SQUARES).gain, 0, 0);
    example_free(made);
}

static void the_median_has_half_the_numbers_below_it(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (size_t count = 1; count < 100; count++) {
        double numbers[100];
        for (size_t i = 0; i < count; i++)
            numbers[i] = g_rand_int_range(random, 0, 30);
        double middle = median(numbers, count);
        size_t below = 0, up_to = 0;
        for (size_t i = 0; i < count; i++)
            below += numbers[i] < middle, up_to += numbers[i] <= middle;
        assert_true(below <= count / 2 && up_to > count / 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_background_is_found_with_and_without_gaps),
        cmocka_unit_test(a_background_that_is_not_asked_for_stays_in_the_residual),
        cmocka_unit_test(complex_data_gives_the_terms_of_its_projection),
        cmocka_unit_test(the_robust_loss_ignores_spikes),
        cmocka_unit_test(a_flat_theory_has_no_gain),
        cmocka_unit_test(the_median_has_half_the_numbers_below_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
