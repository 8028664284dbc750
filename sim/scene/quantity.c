#include "sim/scene/quantity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/text/ascii.h"
#include "sim/text/decimal.h"
#include "sim/text/names.h"
#include "sim/text/unicode.h"

// e/h and k/h, from the constants that define the SI.
#define GHZ_PER_EV (1.602176634e-19 / 6.62607015e-34 / 1e9)
#define GHZ_PER_KELVIN (1.380649e-23 / 6.62607015e-34 / 1e9)

// One of these is factor · 10^decades in GHz, ns, 1/ns or radians.
typedef struct {
    const char *name;
    Kind kind;
    int decades;
    double factor;
} Unit;

static const Unit known_units[] = {
    {"Hz", KIND_ENERGY, -9, 1},
    {"kHz", KIND_ENERGY, -6, 1},
    {"MHz", KIND_ENERGY, -3, 1},
    {"GHz", KIND_ENERGY, 0, 1},
    {"neV", KIND_ENERGY, -9, GHZ_PER_EV},
    {"ueV", KIND_ENERGY, -6, GHZ_PER_EV},
    {"meV", KIND_ENERGY, -3, GHZ_PER_EV},
    {"mK", KIND_ENERGY, -3, GHZ_PER_KELVIN},
    {"K", KIND_ENERGY, 0, GHZ_PER_KELVIN},
    {"ps", KIND_TIME, -3, 1},
    {"ns", KIND_TIME, 0, 1},
    {"us", KIND_TIME, 3, 1},
    {"ms", KIND_TIME, 6, 1},
    {"s", KIND_TIME, 9, 1},
    {"/ns", KIND_RATE, 0, 1},
    {"/us", KIND_RATE, -3, 1},
    {"/ms", KIND_RATE, -6, 1},
    {"/s", KIND_RATE, -9, 1},
    {"rad", KIND_ANGLE, 0, 1},
    {"deg", KIND_ANGLE, 0, PI / 180},
};

static const struct {
    const char *name, *unit, *unit_in_text;
} kinds[] = {
    [KIND_NUMBER] = {"number", "", ""},     [KIND_ENERGY] = {"energy", "GHz", "GHz"},
    [KIND_TIME] = {"time", "ns", "ns"},     [KIND_RATE] = {"rate", "1/ns", "/ns"},
    [KIND_ANGLE] = {"angle", "rad", "rad"},
};

const char *kind_name(Kind kind) {
    return kinds[kind].name;
}

const char *unit_name(Units units, Kind kind) {
    return units == UNITS_GHZ || kind == KIND_ANGLE ? kinds[kind].unit : "";
}

// digits · 10^exponent, and what follows it.
typedef struct {
    char digits[128];
    long exponent;
    char unit[16];
} Written;

// Spells in ASCII what word processors and keyboards offer for a space, a minus, micro and degrees.
// False where the text is too long to be a quantity.
static bool to_plain_text(const char *text, Phrase *plain) {
    static const char *const respelt[][2] = {{"°", "deg"}, {"µ", "u"}, {"μ", "u"}};
    *plain = (Phrase){""};
    char *at = plain->text;
    while (*text && at + sizeof "deg" < plain->text + sizeof plain->text) {
        size_t i = 0;
        while (i < COUNT_OF(respelt) && !starts_with(text, respelt[i][0]))
            i++;
        if (i < COUNT_OF(respelt)) {
            at = stpcpy(at, respelt[i][1]);
            text += strlen(respelt[i][0]);
        } else {
            char next = utf8_take_plain(&text);
            *at++ = strchr(ASCII_BLANKS, next) ? ' ' : next;
        }
    }
    trim(plain->text);
    return !*text;
}

static const char *skip_sign(const char *text) {
    return text + (*text == '+' || *text == '-');
}

static bool take_apart(const char *text, Written *written) {

    enum { FAR_BEYOND_DOUBLES = 9999 };
    Phrase spelling;
    if (!to_plain_text(text, &spelling))
        return false;
    const char *plain = spelling.text, *c = skip_sign(plain);
    size_t whole = strspn(c, ASCII_DIGITS), point = c[whole] == '.',
           fraction = strspn(c + whole + point, ASCII_DIGITS);
    c += whole + point + fraction;
    if (whole + fraction == 0 || (size_t)(c - plain) >= sizeof written->digits)
        return false;
    *written = (Written){0};
    memcpy(written->digits, plain, (size_t)(c - plain));
    if ((*c == 'e' || *c == 'E') && is_digit(*skip_sign(c + 1))) {
        long exponent = strtol(c + 1, (char **)&c, 10);
        written->exponent = (long)fmin(fmax((double)exponent, -FAR_BEYOND_DOUBLES), FAR_BEYOND_DOUBLES);
    }
    if (starts_with(c + strspn(c, " "), "1/"))
        c += strspn(c, " ") + 1;
    for (size_t length = 0; *c; c++) {
        if (length == sizeof written->unit - 1)
            return false;
        if (*c != ' ' || (length && written->unit[length - 1] != '/'))
            written->unit[length++] = *c;
    }
    return true;
}

static double shifted(const Written *written, int decades) {
    return decimal_read(phrase("%se%ld", written->digits, written->exponent + decades).text);
}

// Letter case is free, but for the spellings that are other units: milli is not mega.
static const Unit *find_unit(const char *name) {
    static const char *const others[] = {"mHz", "MeV", "Ms", "/Ms", NULL};
    for (size_t i = 0; i < COUNT_OF(known_units) && !names_hold(others, name); i++)
        if (equal_any_case(name, known_units[i].name))
            return &known_units[i];
    return NULL;
}

bool number_parse(const char *text, double *value) {
    Written written;
    return take_apart(text, &written) && !*written.unit && isfinite(*value = shifted(&written, 0));
}

Kind quantity_kind(const char *text) {
    Written written;
    const Unit *unit = take_apart(text, &written) ? find_unit(written.unit) : NULL;
    return unit ? unit->kind : KIND_NUMBER;
}

bool quantity_in_hertz(const char *text) {
    Written written;
    const Unit *unit = take_apart(text, &written) ? find_unit(written.unit) : NULL;
    return unit && strstr(unit->name, "Hz");
}

Phrase quantity_phrase(double value, Kind kind) {
    return phrase("%s %s", number_phrase(value).text, kinds[kind].unit_in_text);
}

static bool say_what_is_allowed(const char *text, Units units, Kind kind, Error *error) {
    Phrase allowed = {"a number"};
    const char *separator = ", alone or with one of the units ";
    for (size_t i = 0; i < COUNT_OF(known_units) && *unit_name(units, kind); i++) {
        if (known_units[i].kind == kind) {
            phrase_add(&allowed, "%s%s", separator, known_units[i].name);
            separator = ", ";
        }
    }
    if (strchr(text, ','))
        phrase_add(&allowed, "; write it with a decimal point and no commas");
    return error_set(error, STATUS_BAD_INPUT, "%s", allowed.text);
}

static bool give_both_readings(const Written *written, const Unit *unit, Error *error) {
    double per_microsecond = shifted(written, unit->decades + 3);
    return error_set(
        error, STATUS_BAD_INPUT,
        "in /ns, /us, /ms or /s, since a rate in %s is ambiguous: write \"%.6g /us\" if it is 1/T, "
        "or \"%.6g /us\" if it is the rate over 2π",
        unit->name, per_microsecond, TWO_PI * per_microsecond);
}

bool quantity_parse(const char *text, Units units, Kind kind, double *value, Error *error) {
    const Unit none = {"", kind, 0, 1};
    Written written;
    const Unit *unit = !take_apart(text, &written) ? NULL : *written.unit ? find_unit(written.unit) : &none;
    if (unit && unit != &none && kind != KIND_NUMBER && unit->kind != KIND_ANGLE && !*unit_name(units, kind))
        return error_set(error, STATUS_BAD_INPUT,
                         "a plain number in natural units; to use %s, give the scene \"units\": \"GHz\"",
                         unit->name);
    if (unit && kind == KIND_RATE && strstr(unit->name, "Hz"))
        return give_both_readings(&written, unit, error);
    if (!unit || unit->kind != kind)
        return say_what_is_allowed(text, units, kind, error);
    *value = shifted(&written, unit->decades) * unit->factor;
    return isfinite(*value) || error_set(error, STATUS_BAD_INPUT, "a finite number");
}

bool length_parse(const char *text, Length *length, Error *error) {
    static const struct {
        const char *name;
        double per_inch; // 0 for pixels
    } rulers[] = {{"", 0}, {"px", 0}, {"mm", 25.4}, {"cm", 2.54}, {"in", 1}, {"pt", 72}};
    Written written;
    bool understood = take_apart(text, &written);
    for (size_t i = 0; understood && i < COUNT_OF(rulers); i++) {
        if (!equal_any_case(written.unit, rulers[i].name))
            continue;
        length->in_pixels = rulers[i].per_inch == 0;
        length->amount = shifted(&written, 0) / (length->in_pixels ? 1 : rulers[i].per_inch);
        if (length->in_pixels ? length->amount >= 1 && length->amount <= 32767
                              : length->amount >= 0.1 && length->amount <= 200)
            return true;
    }
    return error_set(
        error, STATUS_BAD_INPUT,
        "from 1 to 32767 pixels, or a length from 0.1 to 200 inches in mm, cm, in or pt, such as "
        "\"86 mm\"");
}
