// The digits come from Raffaello Giulietti's Schubfach method: scale the interval of reals that round to the
// double by a power of ten, so that it holds at least one integer and at most one multiple of ten.
#include "sim/text/decimal.h"

#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/c_locale.h"

__extension__ typedef unsigned __int128 Wide;

enum { LEAST_POWER = -292, GREATEST_POWER = 324, LIMBS = 40 };

// The leading 128 bits of each power of ten, rounded up.
static Wide powers[GREATEST_POWER - LEAST_POWER + 1];
static pthread_once_t powers_once = PTHREAD_ONCE_INIT;

static bool bit_of(const uint32_t *limbs, int bit) {
    return bit >= 0 && (limbs[bit / 32] >> (bit % 32) & 1);
}

static Wide leading_bits(const uint32_t *limbs, bool inexact) {
    int bit = 32 * LIMBS - 1;
    while (!bit_of(limbs, bit))
        bit--;
    Wide leading = 0;
    for (int taken = 0; taken < 128; taken++)
        leading = leading << 1 | bit_of(limbs, bit--);
    while (bit >= 0 && !inexact)
        inexact = bit_of(limbs, bit--);
    return leading + inexact;
}

static void tabulate_powers(void) {
    uint32_t rising[LIMBS] = {1}, falling[LIMBS] = {[LIMBS - 1] = 1};
    for (int power = 0; power <= GREATEST_POWER; power++) {
        powers[power - LEAST_POWER] = leading_bits(rising, false);
        uint64_t carry = 0;
        for (int i = 0; i < LIMBS; i++, carry >>= 32)
            rising[i] = (uint32_t)(carry += (uint64_t)rising[i] * 10);
    }
    for (int power = -1; power >= LEAST_POWER; power--) {
        uint64_t rest = 0;
        for (int i = LIMBS - 1; i >= 0; i--, rest %= 10) {
            rest = rest << 32 | falling[i];
            falling[i] = (uint32_t)(rest / 10);
        }
        powers[power - LEAST_POWER] = leading_bits(falling, true);
    }
}

// power · factor / 2¹²⁸, made odd if it is not whole, so that comparisons with even numbers stay exact.
static uint64_t scale_to_odd(Wide power, uint64_t factor) {
    Wide product = (power >> 64) * factor + ((Wide)(uint64_t)power * factor >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

typedef struct {
    uint64_t digits;
    int exponent; // of ten
} Decimal;

static Decimal shortest(double positive) {
    uint64_t bits;
    memcpy(&bits, &positive, sizeof bits);
    uint64_t fraction = bits & ((1ULL << 52) - 1);
    int biased = (int)(bits >> 52);
    uint64_t significand = biased ? fraction | 1ULL << 52 : fraction;
    int binary = (biased ? biased : 1) - 1075;
    bool closer_below = fraction == 0 && biased > 1, open_ends = significand & 1;

    // In fixed point: floor(log10(2^binary)), of 3/4 of that at a power of two, and
    // floor(log2(10^-exponent)).
    int exponent = (binary * 1262611 - (closer_below ? 524031 : 0)) >> 22;
    int shift = binary + ((-exponent * 1741647) >> 19) + 1;
    Wide power = powers[-exponent - LEAST_POWER];

    // These three count quarters of the last digit.
    uint64_t low = scale_to_odd(power, (4 * significand - 2 + closer_below) << shift) + open_ends;
    uint64_t middle = scale_to_odd(power, 4 * significand << shift);
    uint64_t high = scale_to_odd(power, (4 * significand + 2) << shift) - open_ends;

    uint64_t units = middle / 4, tens = units / 10;
    bool below_fits = low <= 40 * tens, above_fits = 40 * tens + 40 <= high;
    if (tens && below_fits != above_fits)
        return (Decimal){tens + above_fits, exponent + 1};
    below_fits = low <= 4 * units;
    above_fits = 4 * units + 4 <= high;
    bool above_is_nearer = middle > 4 * units + 2 || (middle == 4 * units + 2 && (units & 1));
    return (Decimal){units + (below_fits != above_fits ? above_fits : above_is_nearer), exponent};
}

static char *put(char *at, const char *from, int count) {
    memcpy(at, from, (size_t)count);
    return at + count;
}

static char *put_exponent(char *at, int exponent) {
    int size = abs(exponent);
    *at++ = 'e';
    *at++ = exponent < 0 ? '-' : '+';
    if (size >= 100)
        *at++ = (char)('0' + size / 100);
    *at++ = (char)('0' + size / 10 % 10);
    *at++ = (char)('0' + size % 10);
    return at;
}

static char *put_decimal(char *at, Decimal decimal) {
    static const char zeros[] = "0000000000000000";
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    char buffer[20], *digits = buffer + sizeof buffer;
    for (; decimal.digits; decimal.digits /= 10)
        *--digits = (char)('0' + decimal.digits % 10);
    int count = (int)(buffer + sizeof buffer - digits), before_point = count + decimal.exponent;

    if (before_point < -3 || before_point > 16) {
        *at++ = digits[0];
        if (count > 1)
            at = put(put(at, ".", 1), digits + 1, count - 1);
        return put_exponent(at, before_point - 1);
    }
    if (before_point <= 0)
        return put(put(put(at, "0.", 2), zeros, -before_point), digits, count);
    if (before_point >= count)
        return put(put(at, digits, count), zeros, before_point - count);
    return put(put(put(at, digits, before_point), ".", 1), digits + before_point, count - before_point);
}

size_t decimal_format(double value, char text[DECIMAL_SIZE]) {
    pthread_once(&powers_once, tabulate_powers);
    char *at = text;
    if (signbit(value) && !isnan(value))
        *at++ = '-';
    if (!isfinite(value))
        at = put(at, isnan(value) ? "nan" : "inf", 3);
    else
        at = value == 0 ? put(at, "0", 1) : put_decimal(at, shortest(fabs(value)));
    *at = 0;
    return (size_t)(at - text);
}

double decimal_read(const char *text) {
    locale_t own = c_locale_enter();
    double value = strtod(text, NULL);
    uselocale(own);
    return value;
}
