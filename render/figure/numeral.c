#include "render/figure/numeral.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>

enum { LEAST_PLAIN_DECADE = -3, GREATEST_PLAIN_DECADE = 5, MAX_DECIMALS = 20 };

int decade_of(double value) {
    return value != 0 && isfinite(value) ? (int)floor(log10(fabs(value)) + 1e-12) : 0;
}

Numeral numeral_power(int exponent) {
    Numeral numeral;
    g_snprintf(numeral.text, sizeof numeral.text, "$10^{%d}$", exponent);
    return numeral;
}

Numeral numeral_in_row(double value, int last_digit, double magnitude) {
    int decade = decade_of(magnitude);
    int exponent = decade < LEAST_PLAIN_DECADE || decade > GREATEST_PLAIN_DECADE ? decade : 0;
    bool is_zero = fabs(value) < 0.5 * pow(10, last_digit);
    if (is_zero && exponent)
        return (Numeral){"0"};
    Numeral numeral;
    g_snprintf(numeral.text, sizeof numeral.text, "%s%.*f%s%s", value < 0 && !is_zero ? "−" : "",
               CLAMP(exponent - last_digit, 0, MAX_DECIMALS), fabs(value) / pow(10, exponent),
               exponent ? "×" : "", exponent ? numeral_power(exponent).text : "");
    return numeral;
}

Numeral numeral_of(double value, int digits) {
    int last_digit = decade_of(value) - digits + 1;
    double whole = round(value / pow(10, last_digit));
    for (int zeros = 0; zeros < digits && fmod(whole, 10) == 0; zeros++, last_digit++)
        whole /= 10;
    double rounded = whole * pow(10, last_digit);
    return numeral_in_row(rounded, last_digit, rounded);
}
