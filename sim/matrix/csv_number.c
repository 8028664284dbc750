#include "sim/matrix/csv_number.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 511 };

static const char *after_digits(const char *at, const char *end) {
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at;
}

static const char *after_sign(const char *at, const char *end) {
    return at + (at < end && (*at == '-' || *at == '+'));
}

static bool is_special(TextSlice word) {
    static const char *const names[] = {"nan", "inf", "infinity"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_length(word) == strlen(names[i]) &&
            g_ascii_strncasecmp(word.start, names[i], span_length(word)) == 0)
            return true;
    return false;
}

static bool is_mark(const char *at, const char *end) {
    return at < end && (*at == '.' || *at == ',');
}

// Fortran writes D in place of E.
static bool is_exponent(const char *at, const char *end) {
    if (g_ascii_tolower(*at) != 'e' && g_ascii_tolower(*at) != 'd')
        return false;
    at = after_sign(at + 1, end);
    return at < end && after_digits(at, end) == end;
}

NumberForm number_form(TextSlice cell) {
    const char *end = cell.end, *first = after_sign(cell.start, end), *at = after_digits(first, end);
    if (at == end || span_length(cell) > LONGEST_NUMBER)
        return (NumberForm){.is_number = at > first && span_length(cell) <= LONGEST_NUMBER,
                            .is_integer = true};
    if (is_special((TextSlice){first, end}))
        return (NumberForm){.is_number = true};

    NumberForm form = {0};
    if (at > first && at - first <= 3 && *first != '0' && is_mark(at, end)) {
        char mark = *at;
        const char *grouped = at;
        while (grouped < end && *grouped == mark && after_digits(grouped + 1, end) == grouped + 4)
            grouped += 4;
        if (grouped == end && grouped == at + 4)
            return (NumberForm){.is_number = true, .doubtful_mark = mark};
        if (grouped == end || (grouped > at && is_mark(grouped, end) && *grouped != mark)) {
            form.decimal = mark == '.' ? ',' : '.';
            at = grouped;
        }
    }
    bool has_digits = at > first;
    if (is_mark(at, end)) {
        form.decimal = *at;
        has_digits = has_digits || after_digits(at + 1, end) > at + 1;
        at = after_digits(at + 1, end);
    }
    form.is_number = has_digits && (at == end || is_exponent(at, end));
    return form;
}

// As C writes it.
static const char *standard_text(TextSlice cell, char decimal, char text[LONGEST_NUMBER + 1]) {
    char *out = text;
    for (const char *c = cell.start; c < cell.end; c++)
        if (!is_mark(c, cell.end) || *c == decimal)
            *out++ = *c == decimal ? '.' : g_ascii_tolower(*c) == 'd' ? 'e' : *c;
    *out = 0;
    return text;
}

bool number_to_integer(TextSlice cell, int64_t *value) {
    char text[LONGEST_NUMBER + 1];
    errno = 0;
    *value = g_ascii_strtoll(standard_text(cell, '.', text), NULL, 10);
    return errno == 0;
}

bool number_to_double(TextSlice cell, char decimal, double *value) {
    char text[LONGEST_NUMBER + 1];
    *value = g_ascii_strtod(standard_text(cell, decimal, text), NULL);
    return errno != ERANGE || isfinite(*value);
}

bool marks_missing_number(TextSlice cell) {
    static const char *const marks[] = {"n/a",     "na", "n.a.", "<na>",  "nd",   "n.d.",     "null", "none",
                                        "missing", "?",  "err",  "error", "ovld", "overflow", NULL};
    g_autofree char *word = g_ascii_strdown(cell.start, (gssize)span_length(cell));
    return g_strv_contains(marks, word) || (word[0] == '#' && word[1]);
}
