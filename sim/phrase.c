#include "sim/phrase.h"

#include <glib.h>

#include "sim/result/decimal.h"

Phrase phrase(const char *format, ...) {
    Phrase result;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

Phrase number_phrase(double number) {
    Phrase result;
    decimal_format(number, result.text);
    return result;
}
