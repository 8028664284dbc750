#include <string.h>

#include "sim/scene/quantity.h"
#include "tests/support/check.h"

static double in_ghz(const char *text, Kind kind) {
    double value = 0;
    Error error;
    assert_succeeds(quantity_parse(text, UNITS_GHZ, kind, &value, &error), &error);
    return value;
}

static void powers_of_ten_are_exact(void **state) {
    (void)state;
    static const struct {
        const char *text;
        Kind kind;
        double value;
    } cases[] = {
        {"13 MHz", KIND_ENERGY, 0.013},
        {"270mhz", KIND_ENERGY, 0.27},
        {"1.1e3 kHz", KIND_ENERGY, 0.0011},
        {"7 Hz", KIND_ENERGY, 7e-9},
        {" −1.08\u00A0GHz ", KIND_ENERGY, -1.08},
        {"+.5", KIND_ENERGY, 0.5},
        {"3 ps", KIND_TIME, 0.003},
        {"0.07 us", KIND_TIME, 70},
        {"0.07 µs", KIND_TIME, 70},
        {"0.07 μs", KIND_TIME, 70},
        {"2 MS", KIND_TIME, 2e6},
        {"1e-6 s", KIND_TIME, 1000},
        {"0.3 /ns", KIND_RATE, 0.3},
        {"0.3/us", KIND_RATE, 0.0003},
        {"3 1/ms", KIND_RATE, 3e-6},
        {"3 / s", KIND_RATE, 3e-9},
        {"90 deg", KIND_ANGLE, PI / 2},
        {"180°", KIND_ANGLE, PI},
        {"2 rad", KIND_ANGLE, 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_near(in_ghz(cases[i].text, cases[i].kind), cases[i].value, 0);
}

static void energies_follow_the_si(void **state) {
    (void)state;
    assert_near(in_ghz("1 meV", KIND_ENERGY), 241.7989242, 1e-7);
    assert_near(in_ghz("6 ueV", KIND_ENERGY), 1.450793545, 1e-9);
    assert_near(in_ghz("1000 neV", KIND_ENERGY), 0.2417989242, 1e-10);
    assert_near(in_ghz("1 K", KIND_ENERGY), 20.83661912, 1e-8);
    assert_near(in_ghz("50 mK", KIND_ENERGY), 1.041830956, 1e-9);
}

static void anything_else_is_refused(void **state) {
    (void)state;
    static const char *const texts[] = {"",      "GHz",   ".",       "nan",   "inf",   "0x10",     "1,5",
                                        "1 000", "1e999", "1e308 K", "1 mHz", "1 MeV", "1 ns",     "1 G Hz",
                                        "10²",   "1e",    "--1",     "1 deg", "\xFF",  "1 GHz GHz"};
    double value;
    Error error;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (quantity_parse(texts[i], UNITS_GHZ, KIND_ENERGY, &value, &error))
            fail_msg("\"%s\" was read as %g", texts[i], value);
}

static void natural_units_take_only_angles(void **state) {
    (void)state;
    double value;
    Error error;
    assert_true(quantity_parse("90 deg", UNITS_NATURAL, KIND_ANGLE, &value, &error));
    assert_false(quantity_parse("1 GHz", UNITS_NATURAL, KIND_ENERGY, &value, &error));
    assert_non_null(strstr(error.message, "\"units\": \"GHz\""));
}

static void a_rate_in_hertz_gets_both_readings(void **state) {
    (void)state;
    double value;
    Error error;
    assert_false(quantity_parse("5 MHz", UNITS_GHZ, KIND_RATE, &value, &error));
    assert_non_null(strstr(error.message, "\"5 /us\""));
    assert_non_null(strstr(error.message, "\"31.4159 /us\""));
}

static void lengths_are_inches_or_pixels(void **state) {
    (void)state;
    Length length;
    Error error;
    assert_true(length_parse("127 mm", &length, &error) && !length.in_pixels);
    assert_near(length.amount, 5, 1e-15);
    assert_true(length_parse("800", &length, &error) && length.in_pixels);
    assert_near(length.amount, 800, 0);
    assert_false(length_parse("0 mm", &length, &error));
    assert_false(length_parse("40000", &length, &error));
    assert_false(length_parse("3 ft", &length, &error));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powers_of_ten_are_exact),
        cmocka_unit_test(energies_follow_the_si),
        cmocka_unit_test(anything_else_is_refused),
        cmocka_unit_test(natural_units_take_only_angles),
        cmocka_unit_test(a_rate_in_hertz_gets_both_readings),
        cmocka_unit_test(lengths_are_inches_or_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
