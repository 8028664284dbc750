#include <float.h>
#include <glib.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/text/decimal.h"
#include "tests/support/check.h"

static void writes_familiar_forms(void **state) {
    (void)state;
    static const struct {
        double value;
        const char *text;
    } cases[] = {
        {0, "0"},
        {-0.0, "-0"},
        {3, "3"},
        {-0.25, "-0.25"},
        {1200, "1200"},
        {0.1 + 0.2, "0.30000000000000004"},
        {1e-4, "0.0001"},
        {1e-7, "1e-07"},
        {1e15, "1000000000000000"},
        {1e23, "1e+23"},
        {5e-324, "5e-324"},
        {-DBL_MAX, "-1.7976931348623157e+308"},
        {(double)NAN, "nan"},
        {-HUGE_VAL, "-inf"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char text[DECIMAL_SIZE];
        assert_int_equal(decimal_format(cases[i].value, text), strlen(cases[i].text));
        assert_string_equal(text, cases[i].text);
    }
}

static int significant_digits(const char *text) {
    int count = 0, zeros = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text == '0') {
            zeros += count > 0;
        } else if (g_ascii_isdigit(*text)) {
            count += zeros + 1;
            zeros = 0;
        }
    }
    return count;
}

static void check_exact_and_shortest(double value) {
    char text[DECIMAL_SIZE], shorter[DECIMAL_SIZE];
    decimal_format(value, text);
    if (strtod(text, NULL) != value)
        fail_msg("%a came out as %s", value, text);
    int digits = significant_digits(text);
    g_snprintf(shorter, sizeof shorter, "%.*g", digits - 1, value);
    if (digits > 1 && strtod(shorter, NULL) == value)
        fail_msg("%s is shorter than %s", shorter, text);
}

static void is_exact_and_shortest_at_every_power_of_two(void **state) {
    (void)state;
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double power = ldexp(1, exponent);
        check_exact_and_shortest(nextafter(power, 0));
        check_exact_and_shortest(power);
        check_exact_and_shortest(nextafter(power, HUGE_VAL));
    }
}

static void is_exact_and_shortest_at_random(void **state) {
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 50000; i++) {
        check_exact_and_shortest(ldexp(g_rand_double(random), g_rand_int_range(random, -1074, 1024)));
        check_exact_and_shortest(g_rand_int(random) / 1000.0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_familiar_forms),
        cmocka_unit_test(is_exact_and_shortest_at_every_power_of_two),
        cmocka_unit_test(is_exact_and_shortest_at_random),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
