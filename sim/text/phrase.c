#include "sim/text/phrase.h"

#include <stdarg.h>
#include <stdio.h>

#include "sim/text/ascii.h"
#include "sim/text/decimal.h"

Phrase phrase(const char *format, ...) {
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

void phrase_add(Phrase *start, const char *format, ...) {
    size_t length = strlen(start->text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(start->text + length, sizeof start->text - length, format, arguments);
    va_end(arguments);
}

Phrase trimmed_phrase(const char *text, size_t length) {
    size_t start = strspn(text, ASCII_BLANKS), end = length;
    while (end > start && strchr(ASCII_BLANKS, text[end - 1]))
        end--;
    return phrase("%.*s", end > start ? (int)(end - start) : 0, text + start);
}

Phrase number_phrase(double number) {
    Phrase result;
    decimal_format(number, result.text);
    return result;
}

Phrase duration_phrase(double seconds) {
    const double minute = 60, hour = 60 * minute, day = 24 * hour;
    if (seconds < 1)
        return phrase("%.*f ms", seconds < 0.01, 1e3 * seconds);
    if (seconds < 2 * minute)
        return phrase("%.*f s", seconds < 10 ? 2 : 1, seconds);
    if (seconds < 2 * hour)
        return phrase("%.1f min", seconds / minute);
    return seconds < 2 * day ? phrase("%.3g h", seconds / hour) : phrase("%.3g days", seconds / day);
}
