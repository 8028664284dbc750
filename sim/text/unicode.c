#include "sim/text/unicode.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

#include "kernels/portable.h"
#include "sim/text/ascii.h"

#define NO_CONVERTER ((iconv_t)-1)

// UTF-16 has room for exactly the valid characters, so the conversion stops at the first fault.
size_t utf8_valid_length(const char *bytes, size_t size) {
    iconv_t converter = iconv_open("UTF-16LE", "UTF-8");
    if (converter == NO_CONVERTER)
        return 0;
    char *from = (char *)bytes, scratch[4096], *to;
    size_t left = strnlen(bytes, size), room;
    do {
        to = scratch;
        room = sizeof scratch;
    } while (iconv(converter, &from, &left, &to, &room) == (size_t)-1 && errno == E2BIG);
    iconv_close(converter);
    return (size_t)(from - bytes);
}

char *utf8_from_utf16(const char *bytes, size_t *size, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == NO_CONVERTER)
        return NULL;
    size_t left = *size, room = 2 * left;
    char *text = calloc(room + 1, 1), *from = (char *)bytes, *to = text;
    bool converted = text && iconv(converter, &from, &left, &to, &room) != (size_t)-1;
    iconv_close(converter);
    if (!converted)
        return free(text), NULL;
    *size = (size_t)(to - text);
    return text;
}

char utf8_take_plain(const char **text) {
    static const char *const spaces[] = {"\u00A0", "\u1680", "\u2000", "\u2001", "\u2002", "\u2003",
                                         "\u2004", "\u2005", "\u2006", "\u2007", "\u2008", "\u2009",
                                         "\u200A", "\u2028", "\u2029", "\u202F", "\u205F", "\u3000"};
    if (starts_with(*text, "−"))
        return *text += strlen("−"), '-';
    for (size_t i = 0; **text & 0x80 && i < COUNT_OF(spaces); i++)
        if (starts_with(*text, spaces[i]))
            return *text += strlen(spaces[i]), ' ';
    return *(*text)++;
}
