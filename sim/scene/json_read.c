#include <glib.h>
#include <string.h>

#include "sim/scene/json.h"

static const char blanks[] = " \t\r\n";
static const char word_ends[] = " \t\r\n{}[]:,\"";

static bool fail_at(const char *text, const char *at, const char *problem, Error *error) {
    int line = 1, column = 1;
    for (const char *c = text; c < at; c++) {
        if (*c == '\n' || (*c == '\r' && c[1] != '\n'))
            line++, column = 1;
        else if ((*c & 0xC0) != 0x80)
            column++;
    }
    return error_set(error, STATUS_BAD_INPUT, "line %d, column %d: %s", line, column, problem);
}

// JSON begins with an ASCII character, so UTF-16 shows itself even without a byte-order mark.
static const char *utf16_flavour(const char *bytes, size_t size) {
    if (size < 2)
        return NULL;
    if (memcmp(bytes, "\xFF\xFE", 2) == 0 || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return memcmp(bytes, "\xFE\xFF", 2) == 0 || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

// Valid UTF-8 with no byte-order mark, for g_free.
static char *decode(const char *bytes, size_t size, Error *error) {
    const char *flavour = utf16_flavour(bytes, size);
    g_autofree char *converted =
        flavour ? g_convert(bytes, (gssize)size, "UTF-8", flavour, NULL, &size, NULL) : NULL;
    if (flavour && !converted)
        return error_set(error, STATUS_BAD_INPUT, "this is not text; save the scene as UTF-8"), NULL;
    const char *start = flavour ? converted : bytes, *fault;
    for (; size >= 3 && memcmp(start, "\xEF\xBB\xBF", 3) == 0; size -= 3)
        start += 3;
    if (!g_utf8_validate_len(start, size, &fault)) {
        Phrase problem = phrase("the byte 0x%02X is not UTF-8 text; save the scene as UTF-8", *fault & 0xFF);
        return fail_at(start, fault, problem.text, error), NULL;
    }
    return g_strndup(start, size);
}

// Both return the last character of what starts at `at`, or NULL on failure.
static char *skip_string(const char *text, char *at, Error *error) {
    for (char *c = at + 1; *c && *c != '\n' && *c != '\r'; c++) {
        if (*c == '"')
            return c;
        if (*c != '\\')
            continue;
        if (strncmp(c, "\\u0000", 6) == 0) // cJSON would cut the text short there
            return fail_at(text, c, "text may not hold \\u0000", error), NULL;
        if (!c[1] || !strchr("\"\\/bfnrtu", c[1]) ||
            (c[1] == 'u' && strspn(c + 2, "0123456789abcdefABCDEF") < 4))
            return fail_at(text, c, "a backslash in text must be doubled, as in \"$\\\\Delta$\"", error),
                   NULL;
        c++;
    }
    return fail_at(text, at, "this text has no closing \" on its line", error), NULL;
}

static char *skip_comment(const char *text, char *at, Error *error) {
    if (at[1] == '/')
        return at + strcspn(at, "\r\n") - 1;
    char *end = strstr(at + 2, "*/");
    return end ? end + 1 : (fail_at(text, at, "this comment has no closing */", error), NULL);
}

// Blanks comments and trailing commas in a copy of the text, so that everything else keeps its place.
static bool make_strict(const char *text, char *copy, Error *error) {
    char *previous = NULL, *loose_comma = NULL;
    int depth = 0;
    for (char *c = copy; *c; c++) {
        if (strchr(blanks, *c))
            continue;
        char *original = (char *)text + (c - copy);
        bool comment = *c == '/' && (c[1] == '/' || c[1] == '*');
        if (comment || *c == '"') {
            char *last = (comment ? skip_comment : skip_string)(text, original, error);
            if (!last)
                return false;
            if (comment)
                memset(c, ' ', (size_t)(last - original) + 1);
            c += last - original;
            if (comment)
                continue;
        } else if ((*c == '{' || *c == '[') && ++depth > MAX_NESTING) {
            return fail_at(text, original, phrase("more than %d levels of nesting", MAX_NESTING).text, error);
        } else if (*c == '}' || *c == ']') {
            depth--;
            if (loose_comma)
                *loose_comma = ' ';
        }
        loose_comma = *c == ',' && previous && !strchr("{[,:", *previous) ? c : NULL;
        previous = c;
    }
    return true;
}

static const char *expected_after(char previous) {
    switch (previous) {
    case '\0': return "a scene, which begins with {";
    case '{': return "a key in double quotes";
    case ',': return "a key in double quotes, or the next item of a list";
    case ':':
    case '[':
        return "a value: a number such as 0.5, text in double quotes, true, false, null, [...] or {...}";
    case '"': return "a colon after a key, or a comma or closing bracket after a value";
    default: return "a comma or the matching bracket, and nothing after the last bracket";
    }
}

// cJSON says only where it stopped, which may be inside a word.
static bool explain_syntax(const char *text, const char *strict, const char *stop, Error *error) {
    while (stop > strict && !strchr(word_ends, stop[-1]))
        stop--;
    const char *before = stop;
    while (before > strict && strchr(blanks, before[-1]))
        before--;
    g_autofree char *word =
        g_strndup(stop, *stop == '"' ? strcspn(stop + 1, "\"") + 2 : MAX(strcspn(stop, word_ends), 1));
    Phrase found = !*stop         ? phrase("the end of the text")
                   : *stop == '"' ? quoted_phrase(g_strstrip(g_strdelimit(word, "\"", ' ')))
                                  : quoted_phrase(word);
    Phrase problem =
        phrase("found %s, but expected %s", found.text, expected_after(before > strict ? before[-1] : '\0'));
    return fail_at(text, text + (stop - strict), problem.text, error);
}

cJSON *json_parse(const char *bytes, size_t size, Error *error) {
    if (size > MAX_SCENE_BYTES)
        return error_set(error, STATUS_BAD_INPUT, "a scene may have at most 16 MiB, and this has more"), NULL;
    g_autofree char *text = decode(size ? bytes : "", size, error);
    g_autofree char *strict = g_strdup(text);
    if (!text || !make_strict(text, strict, error))
        return NULL;
    const char *stop = strict;
    cJSON *json = cJSON_ParseWithOpts(strict, &stop, true);
    if (!json)
        explain_syntax(text, strict, stop, error);
    return json;
}
